// Random games on the Java kit's model. benchmarks/models.py says what it takes and prints.

import croupier.Move;
import croupier.Rules;
import croupier.State;
import croupier.Turn;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;

public final class Playouts {
  private static final SplittableRandom RNG = new SplittableRandom(1);
  private static final List<Move> LEGAL = new ArrayList<>();
  private static long moves, faces, money;

  public static void main(String[] words) {
    int games = Integer.parseInt(words[1]), seats = Integer.parseInt(words[2]);
    long[] cards = Arrays.stream(words).skip(3).mapToLong(Long::parseLong).toArray();
    long[][] prizes = new long[6][];
    Arrays.setAll(prizes, casino -> new long[] {cards[casino]});
    int[] roll = {2, 2, 1, 1, 1, 1}, held = new int[seats], none = new int[seats];
    Arrays.fill(held, 8);
    Rules rules = new Rules(words[0], seats, 4, List.of(), false, false);
    long[] unseen = Arrays.copyOfRange(cards, 6, cards.length);
    State start =
        new State(
            new Turn(
                rules, 0, 1, roll, List.of(), new int[6][seats], prizes, held, new long[seats],
                none, unseen, new long[0], new int[6], none));
    for (int game = 0; game < games; game++) {
      play(start.copy());
    }
    System.out.println(moves + " " + faces + " " + money);
  }

  private static void play(State state) {
    for (state.shuffle(RNG); ; state.throwRandom(RNG)) {
      Move move = state.legal(LEGAL).get(RNG.nextInt(LEGAL.size()));
      moves++;
      faces += move.face();
      state.apply(move);
      if (state.over()) {
        break;
      }
    }
    money += state.money(0);
  }
}
