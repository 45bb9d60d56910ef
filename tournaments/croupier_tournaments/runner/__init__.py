"""Plays matches on workers. A worker imports this package, so it stays clear of the store."""
