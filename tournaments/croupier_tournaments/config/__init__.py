"""The files that users write, read and checked."""

DEFAULT_DB = "croupier.db"
