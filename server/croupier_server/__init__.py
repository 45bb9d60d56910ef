"""The referee: gRPC services, clocks and launchers. Internal to Croupier."""

import os
import sys

if sys.platform == "darwin":
    # Popen is a plain fork there, and gRPC's fork handlers can crash the child (grpc/grpc#43062).
    # Ours only ever exec, so they need none.
    os.environ.setdefault("GRPC_ENABLE_FORK_SUPPORT", "0")
