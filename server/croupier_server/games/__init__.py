"""Games in play, their clocks and their faults. Nothing here knows gRPC or starts a process."""
