"""The files that users write, read and checked."""
