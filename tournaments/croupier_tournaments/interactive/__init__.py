"""One game at a time, with a person watching."""
