"""The standalone server: matches that clients create, and bots that dial in to play them."""
