"""The runner's end of a worker process."""

import shutil
import socket
import subprocess
import sys
import threading
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from croupier_server.launchers.base import MachineError
from croupier_tournaments.runner.task import Logs, Report, Task

_MAIN = "croupier_tournaments.runner.worker_main"


class WorkerProcess:
    """One thread at a time calls `perform` or `close`; any may call `abandon`."""

    def __init__(self, max_processes: int) -> None:
        self._max_processes = max_processes
        self._life: _Life | None = None
        self._abandoned = False
        self._lock = threading.Lock()

    def start(self) -> "_Life":
        with self._lock:
            if self._abandoned:
                raise MachineError("the worker was stopped")
            try:
                self._life = self._life or _Life(self._max_processes)
            except OSError as error:
                raise MachineError(f"cannot start a worker: {error}") from error
            return self._life

    def perform(self, task: Task) -> Report:
        """Raises MachineError if the process dies. The next task then gets a new one."""
        life = self.start()
        try:
            answer: Report | Exception = life.ask(task)
        except (EOFError, OSError):
            self._life = None
            raise MachineError(f"a worker process ended with status {life.end()}") from None
        if isinstance(answer, Exception):
            raise answer
        return answer

    def close(self) -> Logs:
        """Lets the bots exit by themselves, and returns the last of their output."""
        logs: Logs = {}
        if life := self._life:
            with suppress(EOFError, OSError):
                logs = life.ask(None)
            self._life = None
            life.end()
        return logs

    def abandon(self) -> None:
        """Makes the worker drop its task and end its bots. Call `close` afterwards."""
        with self._lock:
            self._abandoned = True
            if life := self._life:
                life.hang_up()


class _Life:
    def __init__(self, max_processes: int) -> None:
        self._socket, theirs = socket.socketpair()
        with theirs:
            # Its own session keeps Ctrl-C for the runner. The secret comes by the socket alone.
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", _MAIN, str(theirs.fileno()), str(max_processes)],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                start_new_session=True,
            )
        self._connection = Connection(self._socket.dup().detach())
        self._folder: Path | None = None

    def ask(self, order: Task | None) -> Any:
        self._folder = self._folder or self._connection.recv()
        self._connection.send(order)
        return self._connection.recv()

    def hang_up(self) -> None:
        with suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)

    def end(self) -> int:
        self.hang_up()
        status = self._process.wait()
        self._connection.close()
        self._socket.close()
        if self._folder:
            shutil.rmtree(self._folder, ignore_errors=True)
        return status
