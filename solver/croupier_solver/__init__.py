"""The exact solution of a round of two-seat "standard". Internal: `round.Solver` is the way in."""
