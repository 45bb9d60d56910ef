package croupier;

/** Place {@code count} dice that show {@code face} on that casino, then end the turn if told to. */
public record Move(int face, int count, boolean stop) {}
