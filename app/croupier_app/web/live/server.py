"""The socket on which the site is served."""

import gc
import os
import socket
import sys
from ipaddress import ip_address, ip_network
from typing import Self

import uvicorn
from starlette.types import ASGIApp

from croupier.errors import CroupierError, InputError

_STOP_SECONDS = 3
_SWITCH_SECONDS = 0.0001


class Listener:
    """Binds its socket at once, so that a bad address is reported before anything is stored."""

    def __init__(self, address: str, insecure: bool, proxies: str) -> None:
        machine, _, port = address.rpartition(":")
        if not (machine and port.isdecimal() and len(port) < 6 and int(port) < 1 << 16):
            raise InputError(f'cannot listen on "{address}": write it as HOST:PORT')
        self._proxies = _networks(proxies)
        try:
            found = socket.getaddrinfo(machine.strip("[]"), int(port), type=socket.SOCK_STREAM)
            family, *_, where = min(found, key=lambda each: each[0])
        except (OSError, UnicodeError):
            raise InputError(f'cannot listen on "{address}": that name is not known') from None
        if not (insecure or ip_address(where[0]).is_loopback):
            raise InputError(
                f"{address} is not loopback, so secrets would cross the network in plain text. "
                "Put a TLS proxy in front (see docs/hosting.md), or give --insecure."
            )
        try:
            self.socket = socket.create_server(where, family=family)
        except OSError as error:
            cause = os.strerror(error.errno or 0)
            raise CroupierError(f"cannot listen on {address}: {cause}") from None
        # Without TCP_NODELAY, a page's body waits 40 ms for the acknowledgement of its headers.
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.url = f"http://{machine}:{self.socket.getsockname()[1]}"

    def serve(self, app: ASGIApp) -> None:
        """Serves until SIGINT or SIGTERM. Uvicorn raises the signal again after it has stopped."""
        config = uvicorn.Config(
            app,
            log_level="warning",
            access_log=False,
            server_header=False,
            lifespan="off",
            ws="none",
            forwarded_allow_ips=self._proxies,
            timeout_graceful_shutdown=_STOP_SECONDS,
        )
        # While another thread computes standings, a request waits one switch interval for the GIL
        # after each database query, so keep the interval short.
        sys.setswitchinterval(_SWITCH_SECONDS)
        # Garbage collection pauses every request, so skip the objects loaded so far, and collect
        # less often.
        gc.freeze()
        gc.set_threshold(20_000, 20, 20)
        uvicorn.Server(config).run([self.socket])

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.socket.close()


def _networks(written: str) -> list[str]:
    try:
        return [str(ip_network(each, strict=False)) for each in written.replace(",", " ").split()]
    except ValueError:
        raise InputError("--proxy takes IP addresses or networks, with commas between") from None
