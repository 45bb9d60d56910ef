"""Showing games and results in a terminal, and reading a person's moves."""
