"""The connection to the Docker engine. Every call on it blocks."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TypeAlias

import docker
from docker.errors import APIError, DockerException
from urllib3.exceptions import HTTPError

from croupier_server.launchers.base import MachineError

Engine: TypeAlias = Any
"""A `docker.APIClient`, most of whose methods have no types."""

CALLS_AT_ONCE = 16
_CALL_SECONDS = 120
_NEEDED = {
    "MemoryLimit": "memory",
    "PidsLimit": "processes",
    "CpuCfsQuota": "CPU",
}
_WAYS_OUT = (
    "Start one (sudo systemctl start docker), check that you may use it (docker info), or set "
    'DOCKER_HOST. For code that you trust, go without: sandbox = "none" in the tournament file, '
    "or --sandbox none."
)

_lock = threading.Lock()
_clients: dict[str | None, Engine] = {}


def engine() -> Engine:
    """Raises MachineError unless this machine has an engine that can enforce every limit."""
    address = os.environ.get("DOCKER_HOST")
    with _lock:
        if address not in _clients:
            _clients[address] = _connect(address)
        return _clients[address]


def _connect(address: str | None) -> Engine:
    if address and not address.startswith("unix://"):
        raise MachineError(
            f"DOCKER_HOST is {address}, but the sandbox needs an engine on this machine, at a "
            "unix:// address: bots reach the referee through a mounted socket"
        )
    try:
        api = docker.from_env(timeout=_CALL_SECONDS, max_pool_size=CALLS_AT_ONCE).api
        abilities = api.info()
    except (DockerException, OSError, HTTPError) as error:
        where = f" at {address}" if address else ""
        raise MachineError(
            f"the sandbox needs a Docker engine, and none answers{where} ({_cause(error)}). "
            + _WAYS_OUT
        ) from error
    if lacking := [limit for key, limit in _NEEDED.items() if not abilities.get(key)]:
        raise MachineError(
            f"the Docker engine cannot limit {' or '.join(lacking)}, so it is no sandbox. "
            "Enable those cgroup controllers; `docker info` says which are missing."
        )
    return api


@contextmanager
def engine_errors(doing: str) -> Iterator[None]:
    try:
        yield
    except (DockerException, OSError, HTTPError) as error:
        raise MachineError(f"the Docker engine failed to {doing}: {_cause(error)}") from error


def _cause(error: BaseException) -> str:
    if isinstance(error, APIError):
        return str(error.explanation or error)
    while deeper := error.__cause__ or error.__context__:
        error = deeper
    return getattr(error, "strerror", None) or str(error)
