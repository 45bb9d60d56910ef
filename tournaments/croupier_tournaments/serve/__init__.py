"""The standalone server of `croupier serve`, which keeps its matches in a store."""
