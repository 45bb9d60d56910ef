"""The Python API, which the commands also call. `croupier_tournaments` exports its public names."""
