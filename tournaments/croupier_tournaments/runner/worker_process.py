"""The runner's end of a worker process."""

import shutil
import socket
import subprocess
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from multiprocessing.connection import Connection

from croupier_server.launchers.base import MachineError
from croupier_tournaments.runner.task import Logs, Report, Task

_MAIN = "croupier_tournaments.runner.worker_main"

OnNews = Callable[[Report], None]


class WorkerProcess:
    """Any thread may use it. If the process dies, the next task gets a new one."""

    def __init__(self, niceness: int = 0) -> None:
        self._niceness = niceness
        self._life: _Life | None = None
        self._lock = threading.Lock()

    def start(self) -> "_Life":
        with self._lock:
            if self._life is None or self._life.failure:
                try:
                    self._life = _Life(self._niceness)
                except OSError as error:
                    raise MachineError(f"cannot start a worker: {error}") from error
            return self._life

    def submit(self, task: Task, on_news: OnNews) -> Future[Report]:
        """The future fails with MachineError if the process dies."""
        future: Future[Report] = Future()
        try:
            self.start().submit(task, on_news, future)
        except MachineError as error:
            future.set_exception(error)
        return future

    def finish(self) -> None:
        """With no task in play: lets the bots exit by themselves. Call `wait` afterwards."""
        if life := self._life:
            life.send(None)

    def abandon(self) -> None:
        """Makes the worker drop its tasks and end its bots. Call `wait` afterwards."""
        if life := self._life:
            life.hang_up()

    def wait(self) -> Logs:
        """Returns the last of the bots' output, when nothing of the worker is left."""
        if (life := self._life) is None:
            return {}
        life.listener.join()
        self._life = None
        return life.last_logs


class _Life:
    def __init__(self, niceness: int) -> None:
        self._socket, theirs = socket.socketpair()
        with theirs:
            # Its own session keeps Ctrl-C for the runner. The secret comes by the socket alone.
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", _MAIN, str(theirs.fileno()), str(niceness)],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                start_new_session=True,
            )
        self.failure = ""
        self.last_logs: Logs = {}
        self._connection = Connection(self._socket.dup().detach())
        self._tasks: dict[str, tuple[OnNews, Future[Report]]] = {}
        self._sending = threading.RLock()
        self.listener = threading.Thread(target=self._listen, name="croupier-worker", daemon=True)
        self.listener.start()

    def submit(self, task: Task, on_news: OnNews, future: Future[Report]) -> None:
        with self._sending:
            if self.failure:
                raise MachineError(self.failure)
            self._tasks[task.id] = on_news, future
            self.send(task)

    def send(self, order: Task | None) -> None:
        with self._sending, suppress(OSError):  # the listener learns of it too
            self._connection.send(order)

    def hang_up(self) -> None:
        with suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)

    def _listen(self) -> None:
        folder = None
        try:
            with suppress(EOFError, OSError):
                folder = self._connection.recv()
                while isinstance(message := self._connection.recv(), tuple):
                    self._deliver(*message)
                self.last_logs = message
        finally:
            self.hang_up()
            status = self._process.wait()
            if folder:
                shutil.rmtree(folder, ignore_errors=True)
            with self._sending:
                self.failure = f"a worker process ended with status {status}"
                self._connection.close()
                self._socket.close()
            for _, future in self._tasks.values():
                future.set_exception(MachineError(self.failure))

    def _deliver(self, id: str, answer: Report | Exception, last: bool) -> None:
        on_news, future = self._tasks.pop(id) if last else self._tasks[id]
        if isinstance(answer, Exception):
            future.set_exception(answer)
        elif last:
            future.set_result(answer)
        else:
            on_news(answer)
