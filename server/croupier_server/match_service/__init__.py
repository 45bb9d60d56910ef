"""The gRPC service of `croupier serve`, which plays matches on request."""
