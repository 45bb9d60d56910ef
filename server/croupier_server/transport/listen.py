"""gRPC servers: a private one for each launched bot, and a public one for those that dial in."""

import ipaddress
import re
import socket
import ssl
import tempfile
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

import grpc

from croupier.errors import CroupierError, InputError, option
from croupier.wire import MAX_MESSAGE
from croupier_server.launchers.base import MachineError

HELLO_SECONDS = 10.0
MAX_STREAMS = 4096
"""The most calls in progress on a public server, and also the most connections to it."""

_OPTIONS = [
    ("grpc.so_reuseport", 0),  # Two servers could otherwise share a port unnoticed.
    ("grpc.max_receive_message_length", MAX_MESSAGE),
    ("grpc.http2.bdp_probe", 0),  # A small window limits what a flooding bot can buffer.
]
_PRIVATE = [
    ("grpc.max_allowed_incoming_connections", 8),
    ("grpc.max_concurrent_streams", 8),
    ("grpc.enable_channelz", 0),
    # No keepalive pings: a bot that is thinking may not read, so it could not answer them.
    ("grpc.keepalive_time_ms", 2**31 - 1),
]
_PUBLIC = [
    ("grpc.max_allowed_incoming_connections", MAX_STREAMS),
    ("grpc.server_handshake_timeout_ms", int(HELLO_SECONDS * 1000)),
    ("grpc.max_connection_idle_ms", 60_000),
    ("grpc.keepalive_time_ms", 10_000),
    ("grpc.http2.ping_timeout_ms", 10_000),
    ("grpc.http2.max_pings_without_data", 0),
    ("grpc.http2.min_ping_interval_without_data_ms", 5_000),
    ("grpc.keepalive_permit_without_calls", 1),
]


def socket_folder() -> Path:
    """A new private folder whose path suits a socket: 107 bytes at most, and nothing to escape."""
    usual = tempfile.gettempdir()
    suits = re.fullmatch(r"[\w/.-]{1,60}", usual, re.ASCII)
    return Path(tempfile.mkdtemp(prefix="croupier-", dir=usual if suits else "/tmp"))


@asynccontextmanager
async def private_server(path: Path, service: grpc.GenericRpcHandler) -> AsyncIterator[None]:
    """Each process gets its own server, so nothing that a bot sends can affect another."""
    server = grpc.aio.server(handlers=[service], options=_OPTIONS + _PRIVATE)
    try:
        server.add_insecure_port(f"unix:{path}")
    except RuntimeError as error:
        raise MachineError(f"cannot listen on {path}") from error
    path.chmod(0o666)  # A container runs as another user. The parent folders keep others out.
    await server.start()
    try:
        yield
    finally:
        await server.stop(None)


@dataclass(frozen=True)
class Endpoint:
    """Where and how to listen for bots and clients that dial in."""

    address: str = "127.0.0.1:0"
    certificate: Path | None = None
    key: Path | None = None
    insecure: bool = False
    """Allows plain text beyond loopback."""

    def __post_init__(self) -> None:
        host, _, port = self.address.rpartition(":")
        if not (host and port.isdecimal() and len(port) < 6 and int(port) < 1 << 16):
            raise InputError(f'cannot listen on "{self.address}": write it as HOST:PORT')
        tls = f"{option('tls_cert')} and {option('tls_key')}"
        if (self.certificate is None) != (self.key is None):
            raise InputError(f"{tls} go together")
        if not (self.loopback or self.certificate or self.insecure):
            raise InputError(
                f"{self.address} is not loopback, so tokens would cross the network in plain text. "
                f"Give {tls}, or {option('insecure')} to go without."
            )
        if self.certificate:
            try:
                context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
                context.load_cert_chain(self.certificate, self.key, password="")
            except OSError as error:
                raise InputError(
                    f"{self.certificate} and {self.key} are not a PEM certificate and its "
                    f"unencrypted key: {error.strerror}"
                ) from error

    @property
    def host(self) -> str:
        return self.address.rpartition(":")[0]

    @property
    def loopback(self) -> bool:
        try:
            return ipaddress.ip_address(self.host.strip("[]")).is_loopback
        except ValueError:
            return self.host.lower() == "localhost"


def public_server(
    endpoint: Endpoint, services: Sequence[grpc.GenericRpcHandler], max_streams: int = MAX_STREAMS
) -> tuple[grpc.aio.Server, str]:
    """A server that is bound and not yet started, and the address for bots to dial."""
    server = grpc.aio.server(
        handlers=services, options=_OPTIONS + _PUBLIC, maximum_concurrent_rpcs=max_streams
    )
    try:
        if endpoint.certificate and endpoint.key:
            pair = endpoint.key.read_bytes(), endpoint.certificate.read_bytes()
            port = server.add_secure_port(endpoint.address, grpc.ssl_server_credentials([pair]))
        else:
            port = server.add_insecure_port(endpoint.address)
    except RuntimeError as error:
        raise CroupierError(
            f"cannot listen on {endpoint.address}: it is in use, or not an address of this machine"
        ) from error
    host = socket.gethostname() if endpoint.host in ("0.0.0.0", "[::]") else endpoint.host
    return server, f"{'tls://' if endpoint.certificate else ''}{host}:{port}"
