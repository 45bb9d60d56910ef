// A search bot: it tries each move, and plays the round out many times on the forward model.
// To use it, copy this file over src/main/java/Mine.java.

import croupier.Bot;
import croupier.Client;
import croupier.Clock;
import croupier.Move;
import croupier.Rules;
import croupier.State;
import croupier.Tools;
import croupier.Turn;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;

public final class Mine implements Bot {
  /** For each move. */
  private static int mostPlayouts;

  private final SplittableRandom rng;
  private final List<Move> legal = new ArrayList<>();

  static void setup(Rules rules, Clock clock) {
    mostPlayouts = Tools.param("playouts", 100);
  }

  Mine(long seed) {
    rng = new SplittableRandom(seed);
  }

  @Override
  public Move act(Turn turn) {
    List<Move> moves = turn.legal().stream().filter(move -> !move.stop()).toList();
    long[] leads = new long[moves.size()];
    State start = new State(turn);
    int playouts = 0;
    do {
      long seed = rng.nextLong(); // The same dice for every move, so that luck cancels.
      for (int i = 0; i < leads.length; i++) {
        leads[i] += playOut(start, moves.get(i), new SplittableRandom(seed));
      }
    } while (++playouts < mostPlayouts && Tools.elapsed() < turn.timeLeft() / 2);
    int best = 0;
    for (int i = 1; i < leads.length; i++) {
      best = leads[i] > leads[best] ? i : best;
    }
    Tools.note("lead " + leads[best] / playouts + " after " + playouts + " playouts");
    return moves.get(best);
  }

  /** The mover's lead over the average rival at the end of the round. */
  private long playOut(State start, Move first, SplittableRandom dice) {
    State state = start.copy();
    state.apply(first);
    while (state.round() == start.round() && !state.over()) {
      state.throwRandom(dice);
      state.apply(quickMove(state));
    }
    long lead = 0;
    for (int seat = 0; seat < state.rules().seats(); seat++) {
      lead += state.money(start.seat()) - state.money(seat);
    }
    return lead / (state.rules().seats() - 1);
  }

  /** Wins or ties the best prize for each die that it places. */
  private Move quickMove(State state) {
    Move best = null;
    long most = -1;
    for (Move move : state.legal(legal)) {
      int mine = state.board(move.face(), state.seat());
      int rival = 0;
      for (int seat = 0; seat < state.rules().seats(); seat++) {
        rival = seat == state.seat() ? rival : Math.max(rival, state.board(move.face(), seat));
      }
      int gain = Integer.signum(mine + move.count() - rival) - Integer.signum(mine - rival);
      long worth = gain * state.prize(move.face(), 0) / move.count();
      if (!move.stop() && worth > most) {
        best = move;
        most = worth;
      }
    }
    return best;
  }

  public static void main(String[] args) throws InterruptedException {
    Client.run(Mine::setup, Mine::new);
  }
}
