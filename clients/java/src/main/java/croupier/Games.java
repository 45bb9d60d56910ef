package croupier;

import com.google.common.base.Throwables;
import croupier.v1.Moves;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.LongFunction;

/** Turns a batch of many games' turns into calls of one {@code act} at a time. */
final class Games {
  // These keep a reply under the server's limit on the size of a message.
  private static final int MAX_FAILURES = 50;
  private static final int MAX_MESSAGE = 2000;

  private final LongFunction<Bot> newBot;
  private final Rules rules;
  private final long replyEveryNanos;
  private final Map<Integer, Bot> bots = new HashMap<>();

  Games(LongFunction<Bot> newBot, Rules rules, Clock clock) {
    this.newBot = newBot;
    this.rules = rules;
    this.replyEveryNanos = (long) (Math.min(0.01, clock.move() / 2) * 1e9);
  }

  /** Passes on each reply as soon as it is due. */
  void answer(List<croupier.v1.Turn> turns, Consumer<Moves> send) {
    Moves.Builder reply = Moves.newBuilder();
    long since = System.nanoTime();
    int left = turns.size();
    for (croupier.v1.Turn turn : turns) {
      try {
        Move move = act(turn);
        reply.addGames(turn.getGame());
        reply.addFaces(move.face()).addCounts(move.count()).addStops(move.stop());
      } catch (Throwable error) {
        String trace = Throwables.getStackTraceAsString(error);
        System.err.print(trace);
        String message = trace.substring(0, Math.min(trace.length(), MAX_MESSAGE));
        reply.addFailuresBuilder().setGame(turn.getGame()).setMessage(message);
      }
      boolean due = System.nanoTime() - since >= replyEveryNanos;
      if (--left == 0 || due || reply.getFailuresCount() >= MAX_FAILURES) {
        send.accept(reply.build());
        reply = Moves.newBuilder();
        since = System.nanoTime();
      }
    }
  }

  void finish(List<croupier.v1.Result> results) {
    for (croupier.v1.Result result : results) {
      Bot bot = bots.remove(result.getGame());
      try {
        if (bot != null) {
          bot.end(
              new Result(result.getMoneyList(), result.getWinnersList(), result.getFaultMessage()));
        }
      } catch (Throwable error) {
        error.printStackTrace();
      }
    }
  }

  private Move act(croupier.v1.Turn turn) throws Exception {
    long seed = Integer.toUnsignedLong(turn.getSeed());
    Bot bot = bots.computeIfAbsent(turn.getGame(), game -> newBot.apply(seed));
    return Objects.requireNonNull(bot.act(Turn.of(rules, turn)), "act returned null");
  }
}
