import croupier.Bot;
import croupier.Client;
import croupier.Clock;
import croupier.Move;
import croupier.Result;
import croupier.Rules;
import croupier.Tools;
import croupier.Turn;
import java.util.concurrent.locks.LockSupport;

public final class Mine implements Bot {
  private static final long PAUSE_NANOS =
      1_000_000 * Long.parseLong(System.getenv().getOrDefault("PROBE_PAUSE_MS", "0"));
  private static Rules rules;

  private final long seed;
  private int turns;
  private long total;

  static void setup(Rules given, Clock clock) {
    LockSupport.parkNanos(50 * PAUSE_NANOS);
    rules = given;
    System.err.println("set up " + Math.round(1000 * clock.move()));
  }

  Mine(long seed) {
    this.seed = seed;
    lag();
    System.err.println("new " + seed);
  }

  private static void lag() {
    long until = System.nanoTime() + 1_000_000L * Tools.param("lag", 0);
    while (System.nanoTime() < until) {}
  }

  private Mine mix(long... numbers) {
    for (long number : numbers) {
      total = (31 * total + number) % 1_000_003;
    }
    return this;
  }

  private Mine mixDice(int[] numbers) {
    return mix(java.util.Arrays.stream(numbers).asLongStream().toArray());
  }

  @Override
  public Move act(Turn turn) {
    LockSupport.parkNanos(PAUSE_NANOS);
    double spend = Tools.param("spend", 0.0);
    while (spend > 0 && Tools.elapsed() < spend * turn.timeLeft()) {}
    if (Tools.param("noting", false)) {
      Tools.note("replaced");
      // Not with +, whose first use takes the JVM tens of milliseconds.
      StringBuilder note = new StringBuilder().append(Math.round(1000 * turn.timeLeft()));
      note.append(' ').append(Math.round(1000 * Tools.elapsed()));
      Tools.note(note.append(' ').append(Tools.param("text", "")));
    }
    if (++turns == 3 && seed % 4 == 0 && PAUSE_NANOS == 0) {
      throw new IllegalStateException("third turn");
    }
    total = 0;
    mix(seed, rules.name().length(), rules.seats(), rules.rounds());
    rules.deck().forEach(card -> mix(card));
    mix(rules.passLeftovers() ? 1 : 0, rules.neutralDice() ? 1 : 0, turn.seat(), turn.round());
    mixDice(turn.roll());
    for (int casino = 0; casino < 6; casino++) {
      mixDice(turn.board()[casino]).mix(turn.prizes()[casino]).mix(0);
    }
    mixDice(turn.held()).mix(turn.money()).mixDice(turn.cardsWon());
    mix(turn.unseen()).mix(turn.returned()).mixDice(turn.neutralRoll()).mixDice(turn.neutralHeld());
    return turn.legal().get((int) total % turn.legal().size());
  }

  @Override
  public void end(Result result) {
    lag();
    System.err.printf(
        "end %d %d %d %d%n",
        seed, result.money().get(0), result.winners().size(), result.fault().isEmpty() ? 0 : 1);
  }

  public static void main(String[] args) throws InterruptedException {
    Client.run(Mine::setup, Mine::new);
  }
}
