"""A blocking client of the match service, with errors in a user's terms."""

import ssl
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Self, TypeVar

import grpc
from google.protobuf.message import Message

from croupier.errors import CroupierError, InputError, option
from croupier.v1 import match_service_pb2 as pb
from croupier.v1.match_pb2 import MatchSpec
from croupier.wire import DIAL_OPTIONS
from croupier_server.match_service import admin
from croupier_server.match_service.words import SERVICE
from croupier_server.transport.listen import Endpoint

_CALL_SECONDS = 90  # longer than a server waits for a busy database
_MISTAKES = (grpc.StatusCode.INVALID_ARGUMENT, grpc.StatusCode.NOT_FOUND)

R = TypeVar("R", bound=Message)


class MatchClient:
    """Use as `with`. `insecure` lets the admin token go beyond loopback in plain text."""

    def __init__(
        self, address: str, ca: Path | None, admin_token: str | None, insecure: bool = False
    ) -> None:
        self._address = address = address.strip()
        target = address.removeprefix("tls://")
        try:
            endpoint = Endpoint(target, insecure=True)
        except InputError:
            endpoint = None
        if endpoint is None or "/" in target:
            forms = "HOST:PORT or tls://HOST:PORT"
            raise InputError(f'{option("server")} is {forms}, not "{address[:100]}"')
        self._metadata = (("authorization", f"Bearer {admin_token}"),) if admin_token else ()
        if target != address:
            credentials = grpc.ssl_channel_credentials(_roots(ca) if ca else None)
            self._channel = grpc.secure_channel(target, credentials, DIAL_OPTIONS)
        elif admin_token and not (endpoint.loopback or insecure):
            raise InputError(
                f"{address} is not loopback, so the admin token would cross the network in plain "
                f"text. Dial tls://{address}, or give {option('insecure')}."
            )
        else:
            self._channel = grpc.insecure_channel(target, DIAL_OPTIONS)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._channel.close()

    def create(self, spec: MatchSpec) -> pb.CreateMatchResponse:
        return self._call("CreateMatch", pb.CreateMatchRequest(spec=spec), pb.CreateMatchResponse)

    def get(self, id: str) -> pb.Match:
        return self._call("GetMatch", pb.GetMatchRequest(id=_id(id)), pb.GetMatchResponse).match

    def cancel(self, id: str) -> pb.Match:
        request = pb.CancelMatchRequest(id=_id(id))
        return self._call("CancelMatch", request, pb.CancelMatchResponse).match

    def matches(self) -> Iterator[pb.Match]:
        """Newest first."""
        request = pb.ListMatchesRequest()
        while True:
            page = self._call("ListMatches", request, pb.ListMatchesResponse)
            yield from page.matches
            if not page.next_page_token:
                return
            request.page_token = page.next_page_token

    def watch(self, id: str) -> Iterator[pb.WatchMatchResponse]:
        method = self._channel.unary_stream(
            f"/{SERVICE}/WatchMatch",
            pb.WatchMatchRequest.SerializeToString,
            pb.WatchMatchResponse.FromString,
        )
        with self._errors():
            yield from method(pb.WatchMatchRequest(id=_id(id)), metadata=self._metadata)

    def _call(self, name: str, request: Message, kind: type[R]) -> R:
        method = self._channel.unary_unary(
            f"/{SERVICE}/{name}", type(request).SerializeToString, kind.FromString
        )
        with self._errors():
            return method(request, timeout=_CALL_SECONDS, metadata=self._metadata)

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except grpc.RpcError as error:
            code, details = error.code(), error.details() or ""
            if code in _MISTAKES:
                raise InputError(details) from None
            if code == grpc.StatusCode.UNAUTHENTICATED:
                problem = "refuses this admin token" if self._metadata else "wants its admin token"
                raise InputError(
                    f"{self._address} {problem}. Give {option('admin_token_file')}, "
                    f"or set {admin.VARIABLE}."
                ) from None
            if code == grpc.StatusCode.UNIMPLEMENTED or "failed to connect" in details:
                details += (
                    "\nIs `croupier serve` listening there? With TLS, the address starts with "
                    f"tls:// and {option('ca')} names the certificate to trust."
                )
            raise CroupierError(f"{self._address}: {code.name}: {details}") from None


def _id(typed: str) -> str:
    return typed.strip().lower().encode(errors="replace").decode()


def _roots(ca: Path) -> bytes:
    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_verify_locations(ca)
        return ca.read_bytes()
    except OSError as error:
        raise InputError(f"{ca} is not a PEM file of certificates: {error.strerror}") from None
