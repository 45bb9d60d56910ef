"""Who takes part, and how they prove it."""
