package croupier;

import java.util.List;

/**
 * What holds for every game that a process plays.
 *
 * @param name "standard", "single-throw" or "classic"
 * @param seats 2 to 5
 * @param rounds 1 to 20
 * @param deck every card in the game, lowest first
 * @param passLeftovers whether a seat gets only the dice that the one before it did not place
 * @param neutralDice whether each seat also holds neutral dice
 */
public record Rules(
    String name,
    int seats,
    int rounds,
    List<Long> deck,
    boolean passLeftovers,
    boolean neutralDice) {

  static Rules of(croupier.v1.Rules rules) {
    return new Rules(
        rules.getName(),
        rules.getSeats(),
        rules.getRounds(),
        rules.getDeckList(),
        rules.getPassLeftovers(),
        rules.getNeutralDice());
  }
}
