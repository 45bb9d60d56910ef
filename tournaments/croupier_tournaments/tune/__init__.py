"""Searches for a bot's best parameters."""
