"""The referee: gRPC services, clocks and launchers. Internal to Croupier."""

import os
import sys

if sys.platform == "darwin":
    # On macOS Popen is a plain fork, and gRPC's fork handlers can crash the child
    # (grpc/grpc#43062). Croupier's children always exec, so they need no fork handlers.
    os.environ.setdefault("GRPC_ENABLE_FORK_SUPPORT", "0")
