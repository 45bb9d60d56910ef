"""Drawing games in a terminal, and reading a person's moves."""
