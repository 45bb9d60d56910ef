"""A hosted competition: teams, their uploads, a ladder until the deadline, and then a final."""
