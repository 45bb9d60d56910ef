package croupier;

import static croupier.Throws.HAND;

import java.util.Arrays;
import java.util.List;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;

/**
 * A game in progress: the forward model. Alternate {@link #apply} and a throw until {@link #over}.
 *
 * <p>Its readers mean what those of {@link Turn} do. A call that the rules do not allow throws an
 * unchecked exception.
 */
public final class State {
  // Where each list begins in `dice`. They share one array, so that a copy is quick.
  private static final int OWN_ROLL = 0;
  private static final int NEUTRAL_ROLL = 6;
  private static final int HELD = 12;
  private static final int NEUTRAL_HELD = 17;
  private static final int BOARD = 22;
  private static final int COLOURS = 5;

  /** By face, count and stop. */
  private static final Move[] MOVES = new Move[6 * 32];

  static {
    Arrays.setAll(MOVES, i -> new Move(i / 32 + 1, i % 32 / 2, i % 2 == 1));
  }

  private final Rules rules;
  private final boolean standard;
  private final boolean classic;
  private final boolean sharedPool;
  private final int[] dice;
  private Cards cards;
  private int seat;
  private int round;
  private boolean over;
  private boolean thrown;

  /** Neutral dice to throw for no seat. */
  private int spare;

  /** The turn's position. It deals the unseen cards in the turn's order, until {@link #shuffle}. */
  public State(Turn turn) {
    rules = turn.rules();
    standard = rules.name().equals("standard");
    classic = rules.name().equals("classic");
    sharedPool = rules.name().equals("single-throw") || rules.passLeftovers();
    dice = new int[BOARD + 6 * COLOURS];
    cards = new Cards(turn);
    seat = turn.seat();
    round = turn.round();
    thrown = true;
    for (int casino = 0; casino < 6; casino++) {
      dice[OWN_ROLL + casino] = turn.roll()[casino] - turn.neutralRoll()[casino];
      dice[NEUTRAL_ROLL + casino] = turn.neutralRoll()[casino];
      int[] placed = turn.board()[casino];
      System.arraycopy(placed, 0, dice, BOARD + casino * COLOURS, placed.length);
    }
    System.arraycopy(turn.held(), 0, dice, HELD, rules.seats());
    System.arraycopy(turn.neutralHeld(), 0, dice, NEUTRAL_HELD, rules.seats());
  }

  private State(State other) {
    rules = other.rules;
    standard = other.standard;
    classic = other.classic;
    sharedPool = other.sharedPool;
    dice = other.dice.clone();
    cards = other.cards;
    seat = other.seat;
    round = other.round;
    over = other.over;
    thrown = other.thrown;
    spare = other.spare;
  }

  public State copy() {
    return new State(this);
  }

  public Rules rules() {
    return rules;
  }

  public int seat() {
    return seat;
  }

  public int round() {
    return round;
  }

  public boolean over() {
    return over;
  }

  /** 0 when a throw is due. */
  public int roll(int face) {
    return dice[OWN_ROLL + face - 1] + neutralRoll(face);
  }

  public int neutralRoll(int face) {
    return dice[NEUTRAL_ROLL + face - 1];
  }

  /** A colour is a seat, or for neutral dice the number of seats. */
  public int board(int face, int colour) {
    return dice[BOARD + (face - 1) * COLOURS + colour];
  }

  /** Rank 0 is the casino's highest card. Past its last, it is 0. */
  public long prize(int face, int rank) {
    return cards.prize(face - 1, rank);
  }

  public int held(int seat) {
    return dice[HELD + seat];
  }

  public int neutralHeld(int seat) {
    return dice[NEUTRAL_HELD + seat];
  }

  public long money(int seat) {
    return cards.money[seat];
  }

  public int cardsWon(int seat) {
    return cards.won[seat];
  }

  /** Puts the unseen cards in a random order. */
  public void shuffle(RandomGenerator rng) {
    cards = new Cards(cards);
    cards.shuffle(rng);
  }

  /**
   * Fills a list with the legal moves, sorted, and returns it. One list can serve a whole search.
   */
  public List<Move> legal(List<Move> moves) {
    moves.clear();
    for (int face = 1; face <= 6; face++) {
      int shown = roll(face);
      for (int count = classic ? Math.max(shown, 1) : 1; count <= shown; count++) {
        int index = (face - 1) * 32 + count * 2;
        moves.add(MOVES[index]);
        if (mayStop(count)) {
          moves.add(MOVES[index + 1]);
        }
      }
    }
    return moves;
  }

  /** A round's last move also pays out and deals. */
  public void apply(Move move) {
    int face = move.face();
    int count = move.count();
    int shown = face >= 1 && face <= 6 ? roll(face) : 0;
    if (count < 1 || (classic ? count != shown : count > shown) || move.stop() && !mayStop(count)) {
      throw new IllegalArgumentException("illegal move: " + move);
    }
    int casino = BOARD + (face - 1) * COLOURS;
    int neutral = neutralRoll(face);
    if (neutral > 0) {
      dice[casino + rules.seats()] += neutral;
      dice[NEUTRAL_HELD + seat] -= neutral;
    }
    dice[casino + seat] += count - neutral;
    dice[HELD + seat] -= count;
    Arrays.fill(dice, OWN_ROLL, HELD, 0);
    thrown = false;
    if (move.stop() || held(seat) == 0 || !standard) {
      endTurn();
    }
  }

  /** How many of the seat's own dice the next throw has. */
  public int ownToThrow() {
    return spare > 0 ? 0 : held(seat) - neutralHeld(seat);
  }

  /** How many neutral dice the next throw has. */
  public int neutralToThrow() {
    return spare > 0 ? spare : neutralHeld(seat);
  }

  /**
   * Supplies the throw that is due. Spare neutral dice (three seats) go straight to the board, and
   * another throw is due.
   */
  public void throwDice(int[] own, int[] neutral) {
    requireThrowDue();
    if (sum(own) != ownToThrow() || sum(neutral) != neutralToThrow()) {
      throw new IllegalArgumentException(
          "the throw must have %d own and %d neutral dice"
              .formatted(ownToThrow(), neutralToThrow()));
    }
    System.arraycopy(own, 0, dice, OWN_ROLL, 6);
    System.arraycopy(neutral, 0, dice, NEUTRAL_ROLL, 6);
    land();
  }

  /** Throws with {@code rng}, so that a move is due. */
  public void throwRandom(RandomGenerator rng) {
    requireThrowDue();
    while (!thrown) {
      Throws.addRandom(ownToThrow(), rng, dice, OWN_ROLL);
      Throws.addRandom(neutralToThrow(), rng, dice, NEUTRAL_ROLL);
      land();
    }
  }

  /** The seats that win, once the game is over. */
  public int[] winners() {
    if (!over) {
      throw new IllegalStateException("the game is not over");
    }
    long best = IntStream.range(0, rules.seats()).mapToLong(this::score).max().orElseThrow();
    return IntStream.range(0, rules.seats()).filter(each -> score(each) == best).toArray();
  }

  /** Money, with the tie-break in its last three digits. */
  private long score(int seat) {
    int placed = IntStream.rangeClosed(1, 6).map(face -> board(face, seat)).sum();
    return money(seat) * 1000 + (classic ? cardsWon(seat) : placed);
  }

  private static int sum(int[] roll) {
    return roll[0] + roll[1] + roll[2] + roll[3] + roll[4] + roll[5];
  }

  private boolean mayStop(int count) {
    return standard && count < held(seat);
  }

  private int after(int seat) {
    return seat + 1 == rules.seats() ? 0 : seat + 1;
  }

  private void requireThrowDue() {
    if (over || thrown) {
      throw new IllegalStateException("no throw is due");
    }
  }

  private void land() {
    thrown = spare == 0;
    for (int casino = 0; !thrown && casino < 6; casino++) {
      dice[BOARD + casino * COLOURS + rules.seats()] = dice[NEUTRAL_ROLL + casino];
      dice[NEUTRAL_ROLL + casino] = 0;
    }
    spare = 0;
  }

  private void endTurn() {
    int next = after(seat);
    if (!classic) { // Each seat has one turn a round.
      if (sharedPool && next != (round - 1) % rules.seats()) {
        dice[HELD + next] = held(seat);
      }
      dice[HELD + seat] = 0;
    }
    for (int asked = 0; asked < rules.seats(); asked++, next = after(next)) {
      if (held(next) > 0) {
        seat = next;
        return;
      }
    }
    cards = new Cards(cards);
    for (int casino = 0; casino < 6; casino++) {
      cards.payOut(casino, dice, BOARD + casino * COLOURS, classic);
    }
    over = round == rules.rounds() || !cards.deal(classic);
    if (!over) {
      startRound();
    }
  }

  private void startRound() {
    seat = round++ % rules.seats();
    Arrays.fill(dice, 0);
    int neutral = rules.neutralDice() ? HAND : 0;
    spare = neutral % rules.seats();
    for (int each = 0; each < rules.seats(); each++) {
      dice[NEUTRAL_HELD + each] = neutral / rules.seats();
      dice[HELD + each] = each == seat || !sharedPool ? HAND + neutralHeld(each) : 0;
    }
  }
}
