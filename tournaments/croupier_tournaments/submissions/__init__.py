"""Bots that come as files: reading, freezing, building and registering them."""
