"""Which bots meet, and in what order. A table is a sorted tuple of names.

`resident` is how many bots a worker keeps alive, dropping the least recently used first.
"""
