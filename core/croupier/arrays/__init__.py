"""Many games at once, in NumPy arrays whose first axis runs over the games.

`State` defines the rules, and tests check that this engine agrees. Nothing here is public.
"""
