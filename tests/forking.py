"""Runs `croupier` in a fork of a process that has already imported its libraries.

Imports take most of a short command's time, and the tests run over a thousand commands. Each fork
is a real process, with pipes for its streams, that runs the installed script and exits as usual.
Run as a script, this file is the parent of those forks.
"""

import atexit
import gc
import os
import runpy
import signal
import socket
import subprocess
import sys
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from importlib import import_module
from multiprocessing.connection import Connection
from pathlib import Path

_READ_AFTER_IMPORTS = ("CROUPIER_", "DOCKER_", "PYTEST_")
_LIBRARIES = (
    "alembic.command",
    "croupier_app.cli",
    "jinja2",
    "rich.progress",
    "rich.table",
    "sqlalchemy.dialects.sqlite",
)
_idle_parents = defaultdict(list)


def run(command, cwd, env, input):
    """Like `subprocess.run`, with the output captured as text. Any thread may call it.

    Python and the libraries read some variables as they load, so parents are by environment.
    """
    settings = {key: value for key, value in env.items() if not key.startswith(_READ_AFTER_IMPORTS)}
    idle = _idle_parents[frozenset(settings.items())]
    try:
        parent = idle.pop()
    except IndexError:
        parent = _Parent(settings)
    done = parent.run(command, Path(cwd or ".").resolve(strict=True), env, input)
    idle.append(parent)
    return done


class _Parent:
    """The tests' end of a process that forks for one command at a time."""

    def __init__(self, env):
        self._socket, theirs = socket.socketpair()
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-P", __file__, str(theirs.fileno())],
                env=env,
                stdin=subprocess.PIPE,  # Python sets up its streams for the kind that it finds
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                pass_fds=[theirs.fileno()],
                process_group=0,
            )
        atexit.register(self._kill)
        assert self._socket.recv(1), self._process.communicate()[1].decode()
        self._connection = Connection(os.dup(self._socket.fileno()))

    def run(self, command, cwd, env, input):
        (stdin, feed), (out, stdout), (err, stderr) = os.pipe(), os.pipe(), os.pipe()
        socket.send_fds(self._socket, [b"."], [stdin, stdout, stderr])
        for end in (stdin, stdout, stderr):
            os.close(end)
        self._connection.send((command, cwd, env))
        with ThreadPoolExecutor(3) as threads:
            try:
                threads.submit(_write, feed, input)
                output = list(threads.map(_read, (out, err)))
                return subprocess.CompletedProcess(command, self._connection.recv(), *output)
            except BaseException:  # such as the test's timeout
                self._kill()
                raise

    def _kill(self):
        if self._process.poll() is None:
            os.killpg(self._process.pid, signal.SIGKILL)
            self._process.communicate()


def _write(descriptor, text):
    with suppress(BrokenPipeError), os.fdopen(descriptor, "w", encoding="utf-8") as pipe:
        pipe.write(text)


def _read(descriptor):
    with os.fdopen(descriptor, encoding="utf-8") as pipe:
        return pipe.read()


def _import_libraries():
    api = import_module("croupier_tournaments")
    for name in api.__all__:
        getattr(api, name)  # each is loaded when it is first used
    for name in _LIBRARIES:
        import_module(name)
    gc.freeze()  # a fork that collected garbage among these would copy all their memory


def _fork_for_each_command(channel):
    """Returns only in a fork, which then has the command's streams, folder and environment."""
    with socket.socket(fileno=channel) as tests, Connection(os.dup(channel)) as connection:
        tests.send(b".")
        while streams := socket.recv_fds(tests, 1, 3)[1]:
            command, cwd, env = connection.recv()
            fork = os.fork()
            for number, stream in enumerate(streams):
                if not fork:
                    os.dup2(stream, number)
                os.close(stream)
            if not fork:
                os.chdir(cwd)
                os.environ.update(env)
                return command
            connection.send(os.waitstatus_to_exitcode(os.waitpid(fork, 0)[1]))
    sys.exit()


if __name__ == "__main__":
    _import_libraries()
    sys.argv = _fork_for_each_command(int(sys.argv[1]))
    runpy.run_path(sys.argv[0], run_name="__main__")
