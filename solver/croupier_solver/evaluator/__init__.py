"""Each seat's chance of winning, under any rules. `search.evaluator` is the way in."""

VERSION = 1
"""Goes up when the weights change, or anything else that changes a game's luck."""
