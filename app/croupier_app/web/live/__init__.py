"""A competition's site. It needs the `web` extra."""
