"""Runs untrusted code in Docker containers."""
