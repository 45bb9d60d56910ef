"""The Python API, which the commands call too. The package above lists its public names."""
