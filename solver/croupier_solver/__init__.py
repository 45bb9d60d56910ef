"""The exact solver of a round of two-seat "standard", and the evaluator. Both are internal.

Start at `round.Solver`, or at `evaluator.search.evaluator`.
"""
