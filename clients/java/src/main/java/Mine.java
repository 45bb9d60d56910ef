import croupier.Bot;
import croupier.Client;
import croupier.Clock;
import croupier.Move;
import croupier.Rules;
import croupier.Turn;

/** One object plays one game, so its fields belong to that game. */
public final class Mine implements Bot {
  /** Runs once, before any game and on the start-up clock: load models here. */
  static void setup(Rules rules, Clock clock) {}

  /** Draw random numbers from the seed to play repeatably. */
  Mine(long seed) {}

  /** Chooses one of the legal moves: here, the most dice on the best prize. */
  @Override
  public Move act(Turn turn) {
    Move best = null;
    long most = -1;
    for (Move move : turn.legal()) {
      long[] prizes = turn.prizes()[move.face() - 1];
      long worth = prizes.length == 0 ? 0 : move.count() * prizes[0];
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
