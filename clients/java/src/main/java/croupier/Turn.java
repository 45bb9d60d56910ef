package croupier;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * A position with a throw to place: everything public, and nothing else.
 *
 * @param rules the same for every game
 * @param seat from 0
 * @param round from 1
 * @param roll how many dice show each face: {@code roll[face - 1]}
 * @param legal sorted by face, then count, then stop; there is at least one
 * @param board dice placed: {@code board[face - 1][seat]}; neutral dice follow the last seat
 * @param prizes the cards on each casino, highest first: {@code prizes[face - 1]}
 * @param held by seat: the dice that it may still place this round, those just thrown included
 * @param money by seat
 * @param cardsWon by seat
 * @param unseen the cards that have not been dealt yet, lowest first
 * @param returned the cards under the pile, in the order in which they follow {@code unseen}
 * @param neutralRoll how many of {@code roll} are neutral
 * @param neutralHeld how many of {@code held} are neutral
 * @param timeLeft the seconds that this move may take, bank included: see {@link Tools#elapsed}
 */
public record Turn(
    Rules rules,
    int seat,
    int round,
    int[] roll,
    List<Move> legal,
    int[][] board,
    long[][] prizes,
    int[] held,
    long[] money,
    int[] cardsWon,
    long[] unseen,
    long[] returned,
    int[] neutralRoll,
    int[] neutralHeld,
    double timeLeft) {

  private static final int CASINOS = 6;

  /** A turn with no limit on its time. */
  public Turn(
      Rules rules,
      int seat,
      int round,
      int[] roll,
      List<Move> legal,
      int[][] board,
      long[][] prizes,
      int[] held,
      long[] money,
      int[] cardsWon,
      long[] unseen,
      long[] returned,
      int[] neutralRoll,
      int[] neutralHeld) {
    this(
        rules,
        seat,
        round,
        roll,
        legal,
        board,
        prizes,
        held,
        money,
        cardsWon,
        unseen,
        returned,
        neutralRoll,
        neutralHeld,
        Double.POSITIVE_INFINITY);
  }

  static Turn of(Rules rules, croupier.v1.Turn turn) {
    List<Move> legal = new ArrayList<>(turn.getLegalFacesCount());
    for (int i = 0; i < turn.getLegalFacesCount(); i++) {
      legal.add(new Move(turn.getLegalFaces(i), turn.getLegalCounts(i), turn.getLegalStops(i)));
    }
    int colours = turn.getBoardCount() / CASINOS;
    int[][] board = new int[CASINOS][];
    long[][] prizes = new long[CASINOS][];
    for (int casino = 0, card = 0; casino < CASINOS; casino++) {
      board[casino] = ints(turn.getBoardList().subList(casino * colours, (casino + 1) * colours));
      prizes[casino] =
          longs(turn.getPrizesList().subList(card, card + turn.getPrizeCounts(casino)));
      card += prizes[casino].length;
    }
    return new Turn(
        rules,
        turn.getSeat(),
        turn.getRound(),
        ints(turn.getRollList()),
        legal,
        board,
        prizes,
        ints(turn.getHeldList()),
        longs(turn.getMoneyList()),
        ints(turn.getCardsWonList()),
        longs(turn.getUnseenList()),
        longs(turn.getReturnedList()),
        Arrays.copyOf(ints(turn.getNeutralRollList()), CASINOS),
        Arrays.copyOf(ints(turn.getNeutralHeldList()), rules.seats()),
        turn.getTimeLeft());
  }

  private static int[] ints(List<Integer> numbers) {
    int[] array = new int[numbers.size()];
    Arrays.setAll(array, numbers::get);
    return array;
  }

  private static long[] longs(List<Long> numbers) {
    long[] array = new long[numbers.size()];
    Arrays.setAll(array, numbers::get);
    return array;
  }
}
