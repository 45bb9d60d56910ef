package croupier;

import java.util.Arrays;
import java.util.random.RandomGenerator;

/** Where a {@link State}'s cards are. Its copies share them, so it changes only a new copy. */
final class Cards {
  /** "classic" deals to a casino until it holds this much, which takes at most five notes. */
  private static final int CLASSIC_MINIMUM = 50_000;

  private static final int RANKS = 5;
  private static final int COLOURS = 5;

  final long[] money;
  final int[] won;
  private final long[] prizes;

  // A ring of the cards to be dealt: `left` of them, from `top`. Nobody has seen the first
  // `unseen`.
  private long[] pile;
  private int top;
  private int left;
  private int unseen;
  private boolean ownsPile;

  Cards(Turn turn) {
    money = turn.money().clone();
    won = turn.cardsWon().clone();
    prizes = new long[6 * RANKS];
    unseen = turn.unseen().length;
    left = unseen + turn.returned().length;
    pile = Arrays.copyOf(turn.unseen(), left + prizes.length);
    System.arraycopy(turn.returned(), 0, pile, unseen, turn.returned().length);
    for (int casino = 0; casino < 6; casino++) {
      long[] lying = turn.prizes()[casino];
      System.arraycopy(lying, 0, prizes, casino * RANKS, lying.length);
    }
  }

  Cards(Cards other) {
    money = other.money.clone();
    won = other.won.clone();
    prizes = other.prizes.clone();
    pile = other.pile;
    top = other.top;
    left = other.left;
    unseen = other.unseen;
  }

  long prize(int casino, int rank) {
    return rank < RANKS ? prizes[casino * RANKS + rank] : 0;
  }

  void shuffle(RandomGenerator rng) {
    ownPile();
    for (int card = top, end = top + unseen; card < end; card++) {
      int other = rng.nextInt(card, end);
      long drawn = pile[other];
      pile[other] = pile[card];
      pile[card] = drawn;
    }
  }

  /** The casino's dice, by colour, begin at {@code dice[at]}. */
  void payOut(int casino, int[] dice, int at, boolean classic) {
    int limit = Integer.MAX_VALUE;
    for (int rank = 0; prize(casino, rank) > 0; ) {
      int most = 0;
      int taker = -1;
      for (int colour = 0; colour < COLOURS; colour++) {
        int count = dice[at + colour];
        if (count >= most && count < limit) {
          taker = count > most ? colour : -1;
          most = count;
        }
      }
      limit = most;
      if (taker >= 0 && taker < money.length) {
        money[taker] += take(casino, rank++);
        won[taker]++;
      } else if (!classic) {
        return; // The card stays.
      } else if (taker >= 0 || most == 0) { // Otherwise equal counts have cancelled.
        ownPile();
        pile[(top + left++) % pile.length] = take(casino, rank++);
      }
    }
  }

  /** Fills the casinos while the pile lasts, and says whether any of them has a card. */
  boolean deal(boolean classic) {
    boolean anyCard = false;
    for (int first = 0; first < prizes.length; first += RANKS) {
      long total = prizes[first];
      for (int end = first; total < (classic ? CLASSIC_MINIMUM : 1) && left > 0; end++) {
        long card = draw();
        total += card;
        int place = end;
        for (; place > first && prizes[place - 1] < card; place--) {
          prizes[place] = prizes[place - 1];
        }
        prizes[place] = card;
      }
      anyCard |= total > 0;
    }
    return anyCard;
  }

  private long draw() {
    long card = pile[top];
    top = top + 1 == pile.length ? 0 : top + 1;
    left--;
    unseen = Math.max(unseen - 1, 0);
    return card;
  }

  private long take(int casino, int rank) {
    long card = prize(casino, rank);
    prizes[casino * RANKS + rank] = 0;
    return card;
  }

  private void ownPile() {
    if (!ownsPile) {
      pile = pile.clone();
      ownsPile = true;
    }
  }
}
