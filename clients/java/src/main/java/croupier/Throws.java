package croupier;

import java.util.ArrayList;
import java.util.List;
import java.util.random.RandomGenerator;

/** Throws of dice, drawn at random or listed. A roll is how many dice show each face. */
public final class Throws {
  static final int HAND = 8;
  private static final int SIX_TO_THE_HAND = 1_679_616;
  private static final List<List<Throw>> ALL = listAll();

  /** A roll, {@code roll[face - 1]}, with its probability. It is shared: do not change it. */
  public record Throw(int[] roll, double chance) {}

  private Throws() {}

  /** Every roll of 0 to 8 dice. */
  public static List<Throw> of(int dice) {
    return ALL.get(dice);
  }

  /** Throws 0 to 8 dice, and adds them to {@code roll} from index {@code at}. */
  static void addRandom(int dice, RandomGenerator rng, int[] roll, int at) {
    // One draw serves: each digit in base 6 is a die.
    for (int faces = dice == 0 ? 0 : rng.nextInt(SIX_TO_THE_HAND); dice > 0; dice--) {
      roll[at + faces % 6]++;
      faces /= 6;
    }
  }

  private static List<List<Throw>> listAll() {
    List<List<Throw>> all = new ArrayList<>();
    all.add(List.of(new Throw(new int[6], 1)));
    for (int dice = 1; dice <= HAND; dice++) {
      List<Throw> rolls = new ArrayList<>();
      for (Throw fewer : all.get(dice - 1)) {
        // Each roll arises once, as the new die is never below the highest face so far.
        int face = 5;
        while (face > 0 && fewer.roll[face] == 0) {
          face--;
        }
        for (; face < 6; face++) {
          int[] roll = fewer.roll.clone();
          roll[face]++;
          rolls.add(new Throw(roll, fewer.chance * dice / (6 * roll[face])));
        }
      }
      all.add(List.copyOf(rolls));
    }
    return all;
  }
}
