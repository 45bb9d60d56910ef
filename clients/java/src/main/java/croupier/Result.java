package croupier;

import java.util.List;

/**
 * How a game ended.
 *
 * @param money by seat
 * @param winners the seats that won
 * @param fault the reason if this bot forfeited, and otherwise empty
 */
public record Result(List<Long> money, List<Integer> winners, String fault) {}
