"""How turns reach a bot: gRPC, or lines of JSON."""
