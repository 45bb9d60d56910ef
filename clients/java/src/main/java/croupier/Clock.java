package croupier;

/**
 * Time limits, in seconds.
 *
 * @param startup from launch until the set-up is done
 * @param move the allowance for each decision
 * @param bank the reserve for overruns in each game
 */
public record Clock(double startup, double move, double bank) {}
