"""The server's end of the match service: who may call, and which status each error gets."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from typing import Any, TypeVar

import grpc
from google.protobuf.message import DecodeError, Message

from croupier.errors import CroupierError, InputError
from croupier.v1 import match_service_pb2 as pb
from croupier_server.match_service.matches import Matches, UnknownMatchError
from croupier_server.match_service.quotas import FullError
from croupier_server.match_service.words import SERVICE
from croupier_server.transport.play_service import Context, same_token

_STATUSES = (  # An error gets the status of the first class that it matches.
    (UnknownMatchError, grpc.StatusCode.NOT_FOUND),
    (InputError, grpc.StatusCode.INVALID_ARGUMENT),
    (FullError, grpc.StatusCode.RESOURCE_EXHAUSTED),
    (CroupierError, grpc.StatusCode.UNAVAILABLE),
)

_log = logging.getLogger(__name__)
R = TypeVar("R", bound=Message)


def match_service(matches: Matches, admin_token: str | None) -> grpc.GenericRpcHandler:
    def unary(kind: type[R], answer: Callable[[R], Awaitable[Message]]) -> Any:
        async def handle(data: bytes, context: Context) -> bytes:
            async with _call(context, admin_token):
                return (await answer(_parsed(kind, data))).SerializeToString()

        return grpc.unary_unary_rpc_method_handler(handle)

    async def create(request: pb.CreateMatchRequest) -> Message:
        return await matches.create(request.spec)

    async def get(request: pb.GetMatchRequest) -> Message:
        return pb.GetMatchResponse(match=await matches.get(request.id))

    async def page(request: pb.ListMatchesRequest) -> Message:
        return await matches.page(request.page_size, request.page_token)

    async def cancel(request: pb.CancelMatchRequest) -> Message:
        return pb.CancelMatchResponse(match=await matches.cancel(request.id))

    async def watch(data: bytes, context: Context) -> None:
        async with _call(context, admin_token):
            async for response in matches.watch(_parsed(pb.WatchMatchRequest, data).id):
                try:
                    await context.write(response.SerializeToString())
                except (grpc.aio.BaseError, asyncio.InvalidStateError):
                    return  # the watcher has gone

    handlers = {
        "CreateMatch": unary(pb.CreateMatchRequest, create),
        "GetMatch": unary(pb.GetMatchRequest, get),
        "ListMatches": unary(pb.ListMatchesRequest, page),
        "CancelMatch": unary(pb.CancelMatchRequest, cancel),
        "WatchMatch": grpc.unary_stream_rpc_method_handler(watch),
    }
    return grpc.method_handlers_generic_handler(SERVICE, handlers)


@asynccontextmanager
async def _call(context: Context, admin_token: str | None) -> AsyncIterator[None]:
    if admin_token and not _authorized(context, admin_token):
        await context.abort(
            grpc.StatusCode.UNAUTHENTICATED,
            'the admin token is missing or wrong: send "authorization: Bearer TOKEN"',
        )
    try:
        yield
    except CroupierError as error:
        status = next(status for kind, status in _STATUSES if isinstance(error, kind))
        await context.abort(status, str(error))
    except Exception:
        _log.exception("a call failed")
        await context.abort(grpc.StatusCode.INTERNAL, "the server failed: see its log")


def _authorized(context: Context, admin_token: str) -> bool:
    metadata: Any = context.invocation_metadata() or ()
    scheme, _, token = dict(metadata).get("authorization", "").partition(" ")
    return scheme.lower() == "bearer" and same_token(token.strip(), admin_token)


def _parsed(kind: type[R], data: bytes) -> R:
    try:
        return kind.FromString(data)
    except DecodeError:
        raise InputError(f"the bytes sent are not a {kind.__name__}") from None
