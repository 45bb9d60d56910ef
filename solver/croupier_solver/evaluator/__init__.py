"""Each seat's chance of winning, under any rules. `search.evaluator` is the way in."""

VERSION = 1
"""Goes up with any change to a game's luck, such as a change to the weights that it uses."""
