"""Puts the match and play services on one port, with health checks and reflection."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing
from dataclasses import dataclass, field

from grpc_health.v1 import health, health_pb2, health_pb2_grpc

from croupier.errors import InputError, option
from croupier.v1 import play_pb2
from croupier_server.match_service import admin
from croupier_server.match_service.archive import Archive, Clerks
from croupier_server.match_service.discovery import reflection_services
from croupier_server.match_service.matches import Matches
from croupier_server.match_service.quotas import Quotas
from croupier_server.match_service.service import match_service
from croupier_server.match_service.words import SERVICE
from croupier_server.referee.referee import Referee
from croupier_server.transport.listen import Endpoint, public_server
from croupier_server.transport.play_service import play_service

_SERVICES = (SERVICE, play_pb2.DESCRIPTOR.services_by_name["PlayService"].full_name)
_GOODBYE_SECONDS = 2.0  # Time at shutdown for watchers to receive their last messages.


@dataclass(frozen=True)
class ServerSettings:
    endpoint: Endpoint
    quotas: Quotas
    admin_token: str | None = field(repr=False)

    def __post_init__(self) -> None:
        if not (self.endpoint.loopback or self.admin_token):
            raise InputError(
                f"{self.endpoint.address} is not loopback, so the server needs an admin token. "
                f"Give {option('admin_token_file')}, or set {admin.VARIABLE}."
            )


@asynccontextmanager
async def serving(setup: ServerSettings, archive: Archive) -> AsyncIterator[str]:
    """Runs the server, and yields the address to dial. On exit, open matches are interrupted."""
    quotas = setup.quotas
    with closing(Clerks(archive)) as clerks:
        async with Referee() as referee:
            matches = Matches(referee, clerks, quotas)
            services = [
                match_service(matches, setup.admin_token),
                play_service(referee.door.admit, quotas.hello_seconds),
                *reflection_services([*_SERVICES, health.SERVICE_NAME]),
            ]
            server, address = public_server(setup.endpoint, services, quotas.max_streams)
            checks = health.aio.HealthServicer()
            for name in _SERVICES:
                await checks.set(name, health_pb2.HealthCheckResponse.SERVING)
            health_pb2_grpc.add_HealthServicer_to_server(checks, server)
            await server.start()
            try:
                yield address
            finally:
                await checks.enter_graceful_shutdown()
                await matches.stop()
                await server.stop(_GOODBYE_SECONDS)
