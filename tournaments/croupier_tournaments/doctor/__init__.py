"""The checks of what this machine can do. This package must be importable on Windows too."""
