"""A tournament, from its plan to its last game."""
