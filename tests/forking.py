"""Runs `croupier` in a fork of a process that has already imported its libraries.

Imports take most of a short command's time, and the tests run a great many commands. Each fork is
a real process that runs the installed script, waits for its threads and runs its exit handlers. Run
as a script, this file is the parent of those forks.
"""

import atexit
import gc
import os
import runpy
import socket
import subprocess
import sys
import threading
import time
from functools import cache
from importlib import import_module
from multiprocessing.connection import Connection
from pathlib import Path

_READ_AFTER_IMPORTS = ("CROUPIER_", "DOCKER_", "PYTEST_")
_LIBRARIES = (
    "alembic.command",
    "croupier_app.cli",
    "croupier_app.web.live.server",
    "croupier_app.web.live.site",
    "docker",
    "httpx",
    "rich.progress",
    "rich.table",
    "sqlalchemy.dialects.sqlite",
)


class Fork(subprocess.Popen):
    """A `Popen` of a Python script, which needs `env` and all three streams to be given."""

    def __init__(self, args, *, cwd, env, start_new_session=False, **streams):
        # Python and the libraries read some variables as they load, so each such set has a parent.
        self._parent = _parent_with(
            frozenset(pair for pair in env.items() if not pair[0].startswith(_READ_AFTER_IMPORTS))
        )
        self._order = args, Path(cwd or ".").resolve(strict=True), env, start_new_session
        super().__init__(args, **streams)

    def _execute_child(self, *arguments):
        ends = arguments[10:16]  # the reading and writing ends of stdin, stdout and stderr
        self.pid = self._parent.ask(self._order, [ends[0], ends[3], ends[5]])
        self._close_pipe_fds(*ends)

    def poll(self):
        with self._parent.lock:
            if self.returncode is None:
                self.returncode = self._parent.ask(self.pid)
        return self.returncode

    def wait(self, timeout=None):
        began = time.monotonic()
        while self.poll() is None:
            if timeout is not None and time.monotonic() - began > timeout:
                raise subprocess.TimeoutExpired(self.args, timeout)
            time.sleep(0.02)
        return self.returncode


class _Parent:
    """The tests' end of the process that forks. That ends when this one does."""

    def __init__(self, settings):
        self.lock = threading.RLock()
        self._socket, theirs = socket.socketpair()
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-P", __file__, str(theirs.fileno())],
                env=dict(settings),
                stdin=subprocess.PIPE,  # a fork keeps Python's streams, which must not try to seek
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                pass_fds=[theirs.fileno()],
            )
        assert self._socket.recv(1), self._process.communicate()[1].decode()
        self._connection = Connection(os.dup(self._socket.fileno()))

    def ask(self, order, streams=()):
        with self.lock:
            socket.send_fds(self._socket, [b"."], streams)
            self._connection.send(order)
            return self._connection.recv()


_parent_with = cache(_Parent)


def _import_libraries():
    api = import_module("croupier_tournaments")
    for name in api.__all__:
        getattr(api, name)  # each is loaded when it is first used
    for name in _LIBRARIES:
        import_module(name)
    gc.freeze()  # a fork that collected garbage among these would copy all their memory


def _serve(channel):
    """Answers a command with its fork's id, and an id with that fork's exit status or None.

    It returns only in a fork, with the command.
    """
    with socket.socket(fileno=channel) as tests, Connection(os.dup(channel)) as connection:
        tests.send(b".")
        while (message := socket.recv_fds(tests, 1, 3))[0]:
            order, streams = connection.recv(), message[1]
            if not streams:
                ended, status = os.waitpid(order, os.WNOHANG)
                connection.send(os.waitstatus_to_exitcode(status) if ended else None)
            elif os.fork() == 0:
                command = _settle_in(streams, *order)
                connection.send(os.getpid())  # only now, so that a signal finds it in its session
                return command
            for stream in streams:
                os.close(stream)
    sys.exit()


def _settle_in(streams, command, cwd, env, new_session):
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
        os.close(stream)
    if new_session:
        os.setsid()
    os.chdir(cwd)
    os.environ.update(env)
    return command


def _exit_early(ending):
    """Python would go on to take every module apart, which is half of a short command's time."""
    if isinstance(ending.code, int):
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(ending.code)


if __name__ == "__main__":
    ending = SystemExit()
    atexit.register(_exit_early, ending)  # The first handler to be registered is the last to run.
    _import_libraries()
    sys.argv = _serve(int(sys.argv[1]))
    try:
        runpy.run_path(sys.argv[0], run_name="__main__")
    except SystemExit as raised:
        ending.code = raised.code
        raise
