"""Estimates each seat's chance of winning, under any rules. Start at `search.evaluator`."""

VERSION = 1
"""Raise this when the weights change, or anything else that alters a game's computed luck."""
