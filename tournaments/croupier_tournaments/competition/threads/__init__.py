"""The background work that keeps a competition going."""
