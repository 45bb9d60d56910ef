"""The standalone server, on a store."""
