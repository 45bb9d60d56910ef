"""Which bots meet. A table is a sorted tuple of names."""
