"""Many games at once, in NumPy arrays whose first axis runs over the games.

`State` says what the rules are, and tests hold this engine equal to it. Nothing here is public.
"""
