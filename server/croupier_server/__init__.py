"""The referee: gRPC services, clocks and launchers. Internal to Croupier."""
