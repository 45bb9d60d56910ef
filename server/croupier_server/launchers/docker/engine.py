"""The connection to the Docker engine. Every call on it blocks."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any, TypeAlias

from docker.context.api import ContextAPI
from docker.errors import APIError, DockerException, InvalidConfigFile
from docker.utils.config import find_config_file
from urllib3.exceptions import HTTPError

from croupier_server.launchers.base import MachineError
from croupier_server.launchers.docker.client import Client

Engine: TypeAlias = Any
"""A `Client`, most of whose methods have no types."""

CALLS_AT_ONCE = 16
CONTROLLERS_REMEDY = (
    "Enable the cgroup controllers cpu, memory and pids. If the engine does not run as root, "
    "delegate them to its user."
)
_CALL_SECONDS = 120
_NEEDED = {
    "MemoryLimit": "memory",
    "PidsLimit": "processes",
    "CpuCfsQuota": "CPU",
}
_SETTINGS = ("DOCKER_HOST", "DOCKER_CONTEXT", "DOCKER_CONFIG")

_lock = threading.Lock()
_clients: dict[tuple[str | None, ...], Engine] = {}


class SandboxError(MachineError):
    """This machine has no engine that is fit to be a sandbox. The message has the remedy."""


def engine() -> Engine:
    """The shared client. Raises SandboxError if no engine answers, or it cannot enforce a limit."""
    settings = tuple(map(os.environ.get, _SETTINGS))
    with _lock:
        if settings not in _clients:
            _clients[settings] = _connect(engine_address())
        return _clients[settings]


def engine_address() -> str:
    """The address that the docker command would use: DOCKER_HOST, or else the current context's."""
    address, chooser = os.environ.get("DOCKER_HOST"), "DOCKER_HOST"
    if not address:
        try:
            context = ContextAPI.get_context(os.environ.get("DOCKER_CONTEXT"))
        except Exception as error:  # The library raises a bare Exception for a damaged file.
            raise SandboxError(f"cannot read the current Docker context: {error}") from error
        if not (context and context.Host):
            raise SandboxError("the current Docker context does not exist: see docker context ls")
        address, chooser = context.Host, f'the Docker context "{context.Name}"'
    if not address.startswith("unix://"):
        raise SandboxError(
            f"{chooser} is {address}, but the sandbox needs an engine on this machine, at a "
            "unix:// address: bots reach the referee through a mounted socket"
        )
    return address


def ping_afresh() -> None:
    """Pings over a new connection, as an engine that is shutting down still answers on old ones."""
    with Client(engine_address(), engine().api_version, timeout=10) as api:
        api.ping()


@cache
def is_podman(api: Engine) -> bool:
    return any("Podman" in part["Name"] for part in api.version().get("Components") or ())


def _connect(address: str) -> Engine:
    try:
        api = _client(address)
        # On control groups version 2, Podman always reports that it can limit memory and cannot
        # limit CPU, so its report is ignored. The image probe tests the limits in a real container.
        abilities = dict.fromkeys(_NEEDED, True) if is_podman(api) else api.info()
    except (DockerException, OSError, HTTPError) as error:
        raise SandboxError(
            f"the sandbox needs a Docker engine, and none answers at {address} ({_cause(error)}). "
            "Start one (sudo systemctl start docker), check that you may use it (docker info), "
            "or set DOCKER_HOST."
        ) from error
    if lacking := [limit for key, limit in _NEEDED.items() if not abilities.get(key)]:
        raise cannot_limit(api, lacking)
    return api


def _client(address: str) -> Engine:
    try:
        return Client(address, timeout=_CALL_SECONDS, max_pool_size=CALLS_AT_ONCE)
    except (InvalidConfigFile, ValueError, AttributeError, TypeError) as error:
        raise SandboxError(
            f"Docker's settings in {find_config_file()!s} are damaged ({error}): mend that file"
        ) from error


def cannot_limit(api: Engine, lacking: list[str]) -> SandboxError:
    name = "Podman" if is_podman(api) else "the Docker engine"
    return SandboxError(
        f"{name} cannot limit {' or '.join(lacking)}, so it is no sandbox. {CONTROLLERS_REMEDY}"
    )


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
