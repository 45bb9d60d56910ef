"""One container, from its start to its removal."""

import asyncio
import os
import re
import secrets
import select
import signal
import socket
import struct
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any, TypeVar

from croupier_server.launchers.base import Exit, MachineError, Sink, feed
from croupier_server.launchers.docker.cgroup import Cgroup
from croupier_server.launchers.docker.cleanup import owner
from croupier_server.launchers.docker.confinement import Box
from croupier_server.launchers.docker.engine import (
    CALLS_AT_ONCE,
    engine,
    engine_errors,
    ping_afresh,
)
from croupier_server.launchers.local import exit_of
from croupier_server.launchers.usage import any_runnable

T = TypeVar("T")

_FRESH = 0.05  # Seconds for which a reading of the limits is reused.
_FRAME = struct.Struct(">BxxxL")  # The header of each piece of output: stream number and length.
# What the init process of Docker or Podman prints when it cannot run the command.
_NOT_RUN = re.compile(rb"(?:FATAL tini \(\d+\)\] exec .* failed|failed to exec pid1): (.*)")
_NO_TASK = re.compile(rb"(?i)resource temporarily unavailable|can(no|')t (fork|start new thread)")

_calls = ThreadPoolExecutor(CALLS_AT_ONCE, "croupier-docker")


async def start_container(box: Box, stdout: Sink, stderr: Sink) -> "Container":
    """Raises MachineError. A command that cannot be run shows as the container's exit."""
    container = Container(box, stdout, stderr)
    starting = asyncio.create_task(container.start())
    try:
        await asyncio.shield(starting)
    except BaseException:
        # A call to the engine cannot be cancelled, so wait for it before removing the container.
        await asyncio.gather(starting, return_exceptions=True)
        with suppress(MachineError):
            await container.kill()
        raise
    return container


async def _call(doing: str, function: Callable[[], T]) -> T:
    with engine_errors(doing):
        return await asyncio.get_running_loop().run_in_executor(_calls, function)


class Container:
    """A running container. It implements `Process`."""

    def __init__(self, box: Box, stdout: Sink, stderr: Sink) -> None:
        self._box = box
        self._sinks = {1: stdout, 2: stderr}
        self._name, self._owner = f"croupier-{secrets.token_hex(8)}", owner()
        self._loop = asyncio.get_running_loop()
        self._cgroup: Cgroup | None = None
        self._alarm: select.epoll | None = None
        self._stream: asyncio.StreamWriter | None = None
        self._relay: asyncio.Task[None] | None = None
        self._removal: asyncio.Task[None] | None = None
        self._stdin_open = box.stdin
        self._last_words = b""
        self._looked = 0.0
        self._excess: str | None = None
        self._exit: Exit | None = None

    async def start(self) -> None:
        attached = await _call("make a container", self._create)
        reader, self._stream = await asyncio.open_unix_connection(sock=attached)
        self._relay = asyncio.create_task(self._relay_output(reader))
        self._cgroup = await _call("start a container", self._start)
        if self._cgroup:
            # A bot that hits a limit often exits at once, and its control group's counters vanish
            # with it. So ask the kernel to notify us as soon as these counters change.
            self._alarm = select.epoll()
            for counter in self._cgroup.refused_tasks, self._cgroup.oom_kills:
                if counter.fd is not None:
                    self._alarm.register(counter.fd, select.EPOLLPRI | select.EPOLLET)
            self._loop.add_reader(self._alarm, self._on_alarm, self._alarm)

    def _create(self) -> socket.socket:
        api, box = engine(), self._box
        volumes = (api.inspect_image(box.image).get("Config") or {}).get("Volumes") or ()
        labels = self._owner.claim(self._name)
        api.create_container_from_config(box.config(labels, volumes), self._name)
        streams = {"stdin": int(box.stdin), "stdout": 1, "stderr": 1, "stream": 1}
        held: Any = api.attach_socket(self._name, streams)
        try:
            return socket.socket(fileno=os.dup(held.fileno()))
        finally:
            held._response.close()  # Closes the Docker library's copy of the connection.

    def _start(self) -> Cgroup | None:
        engine().start(self._name)
        facts = engine().inspect_container(self._name)
        return Cgroup.of(facts["State"]["Pid"], facts["Id"])

    async def _relay_output(self, reader: asyncio.StreamReader) -> None:
        with suppress(asyncio.IncompleteReadError, ConnectionError):
            while True:
                stream, length = _FRAME.unpack(await reader.readexactly(_FRAME.size))
                data = await reader.readexactly(length)
                if stream == 2:
                    self._last_words = (self._last_words + data)[-1024:]
                if sink := self._sinks.get(stream):
                    sink(data)
        # Podman does not record out-of-memory kills, so read them before the control group goes.
        self._look()

    def _on_alarm(self, alarm: "select.epoll") -> None:
        alarm.poll(0)
        self._look()
        if self._excess:
            self._loop.remove_reader(alarm)

    def cpu_seconds(self) -> float | None:
        return self._cgroup.cpu_seconds() if self._cgroup else None

    def unlimited(self) -> list[str]:
        return self._cgroup.unlimited() if self._cgroup else []

    def runnable(self, or_on_disk: bool = False) -> bool:
        pids = self._cgroup.pids() if self._cgroup else []
        # If no bot process is visible, the delay is the engine's, so the bot counts as runnable.
        return any_runnable(pids, or_on_disk) if len(pids) > 1 else self._exit is None

    def memory(self) -> int:
        return self._cgroup.memory.read() if self._cgroup else 0

    def over_limit(self) -> str | None:
        if time.monotonic() > self._looked + _FRESH:
            self._look()
        return self._excess

    def _look(self) -> None:
        self._looked = time.monotonic()
        if self._cgroup and not self._excess:
            if self._cgroup.oom_kills.read():
                self._excess = self._out_of_memory()
            elif self._cgroup.refused_tasks.read():
                self._excess = f"tried to go past {self._process_limit()}"

    def _out_of_memory(self) -> str:
        return f"ran out of memory; the limit is {self._box.limits.memory_mb} MB"

    def _process_limit(self) -> str:
        return f"the limit of {self._box.tasks - 1} processes and threads"

    async def write(self, data: bytes) -> None:
        await feed(self._stream if self._stdin_open else None, data)

    def close_stdin(self) -> None:
        if self._stream and self._stdin_open:
            self._stdin_open = False
            with suppress(OSError):
                self._stream.write_eof()

    async def wait(self) -> Exit:
        if self._relay:
            await asyncio.shield(self._relay)
        pause = 0.01
        while self._exit is None:
            state = await self._state()
            if state["Running"]:  # the engine ends the output before it records the exit
                await asyncio.sleep(pause := min(2 * pause, 0.5))
                continue
            if state["ExitCode"] == 128 + signal.SIGKILL and not state["OOMKilled"]:
                await asyncio.sleep(0.25)  # The engine may report an out-of-memory kill late.
                state = await self._state()
            if state["ExitCode"] - 128 in (signal.SIGTERM, signal.SIGKILL):
                # An engine that is shutting down sends these signals too, and no bot is to blame.
                await _call("keep running", ping_afresh)
            self._exit = self._exit or self._explained(state)
        return self._exit

    async def _state(self) -> dict[str, Any]:
        facts = await _call("watch a container", lambda: engine().inspect_container(self._name))
        state: dict[str, Any] = facts["State"]
        if state["Error"] or state["Status"] in ("removing", "dead"):
            raise MachineError(f"the Docker engine lost a container: {state['Error'] or 'removed'}")
        return state

    def _explained(self, state: dict[str, Any]) -> Exit:
        status = state["ExitCode"]
        self._look()
        if excess := self._out_of_memory() if state["OOMKilled"] else self._excess:
            return Exit(excess, over_limit=True)
        if status in (1, 126, 127) and (found := _NOT_RUN.search(self._last_words)):
            command = self._box.command[0] if self._box.command else "its command"
            reason = found[1].decode(errors="replace")
            return Exit(f"could not run {command} in its image ({reason})")
        # The init process reports death by signal N as status 128 + N, as a shell does.
        ended = exit_of(128 - status if 128 < status < 128 + signal.NSIG else status)
        if status and _NO_TASK.search(self._last_words):
            return Exit(f"{ended.reason}, it seems at {self._process_limit()}", over_limit=True)
        return ended

    async def kill(self) -> None:
        self._removal = self._removal or asyncio.create_task(self._remove())
        await asyncio.shield(self._removal)

    async def _remove(self) -> None:
        self._exit = self._exit or exit_of(-signal.SIGKILL)
        if self._alarm:
            self._loop.remove_reader(self._alarm)
            self._alarm.close()
        if self._cgroup:
            self._cgroup.close()
        try:
            await _call("remove a container", lambda: self._owner.remove(self._name))
            if self._relay:
                await asyncio.wait([self._relay], timeout=0.2)
        finally:
            if self._stream:
                self._stream.transport.abort()
