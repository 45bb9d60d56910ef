"""A process of our own, with which pickled messages are exchanged over a socket."""

import shutil
import socket
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from croupier_server.launchers.base import MachineError

WORKER = "croupier_tournaments.runner.worker_main"


class EndedError(MachineError):
    """The process has ended, which shows nothing wrong with its machine."""


class Child:
    """Runs a module, which gets the socket's number as its first argument.

    Another thread passes each message to `hear`, and at last an EndedError to say that the process
    has ended. A message that is a Path names a folder to be removed then.
    """

    def __init__(self, module: str, hear: Callable[[Any], object], *args: str) -> None:
        self._socket, theirs = socket.socketpair()
        with theirs:
            try:  # its own session keeps Ctrl-C for the runner
                self._process = subprocess.Popen(
                    [sys.executable, "-P", "-m", module, str(theirs.fileno()), *args],
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.DEVNULL,
                    pass_fds=[theirs.fileno()],
                    start_new_session=True,
                )
            except OSError as error:
                raise MachineError(f"cannot start a worker: {error}") from error
        self._connection, self._sending = Connection(self._socket.dup().detach()), threading.Lock()
        self._listener = threading.Thread(target=self._listen, args=[hear], daemon=True)
        self._listener.start()

    def send(self, message: object) -> None:
        with self._sending, suppress(OSError):  # the listener learns of the end too
            self._connection.send(message)

    def hang_up(self) -> None:
        """Makes the process drop its work, clean up and end."""
        with suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)

    def wait(self) -> None:
        self._listener.join()

    def _listen(self, hear: Callable[[Any], object]) -> None:
        folder = None
        with suppress(EOFError, OSError):
            while True:
                if isinstance(message := self._connection.recv(), Path):
                    folder = message
                else:
                    hear(message)
        self.hang_up()
        status = self._process.wait()
        if folder:
            shutil.rmtree(folder, ignore_errors=True)
        with self._sending:
            self._connection.close()
            self._socket.close()
        hear(EndedError(f"a worker process ended with status {status}"))
