"""The server's end of the play stream."""

import asyncio
import hmac
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import grpc
from google.protobuf.message import DecodeError

from croupier.v1 import play_pb2
from croupier.v1.game_pb2 import FAULT_KIND_CRASH, FAULT_KIND_EXCEPTION, FAULT_KIND_PROTOCOL_ERROR
from croupier.v1.play_pb2 import Hello, PlayRequest, PlayResponse, Welcome
from croupier.wire import PROTOCOL, clock_to_proto, rules_to_proto
from croupier_server.games import packing
from croupier_server.games.link import Link
from croupier_server.games.offence import MAX_FAILURE, BreachError, Offence
from croupier_server.games.seams import SentMoves

Admit = Callable[[Hello], tuple[Link, Welcome]]
Context = grpc.aio.ServicerContext[bytes, bytes]

_ROW = 16  # bytes for a move in Moves.rows
HUNG_UP = Offence(FAULT_KIND_CRASH, "lost its connection")


class RefusalError(Exception):
    """A Hello's token is not accepted. The message never holds the token."""


def same_token(offered: str, expected: str) -> bool:
    return hmac.compare_digest(offered.encode(), expected.encode())


def play_service(admit: Admit, hello_seconds: float | None = None) -> grpc.GenericRpcHandler:
    async def play(_requests: object, context: Context) -> None:
        try:
            async with asyncio.timeout(hello_seconds):
                hello = (await _read(context, "hello")).hello
            link, welcome = admit(hello)
        except EOFError:
            return
        except TimeoutError:
            await context.abort(
                grpc.StatusCode.DEADLINE_EXCEEDED, f"no Hello came within {hello_seconds:g} s"
            )
        except BreachError as error:
            await context.abort(grpc.StatusCode.INVALID_ARGUMENT, f"the bot {error}")
        except RefusalError as error:
            await context.abort(grpc.StatusCode.UNAUTHENTICATED, str(error))
        link.greeted = True
        if hello.protocol != PROTOCOL:
            message = f"sent Hello.protocol = {hello.protocol}; this server speaks {PROTOCOL}"
            link.breach(message)
            await context.abort(grpc.StatusCode.FAILED_PRECONDITION, f"the bot {message}")
        link.max_batch = min(link.max_batch, hello.max_batch or link.max_batch)
        await _serve(link, welcome, hello.columns, context)

    handler: Any = grpc.stream_stream_rpc_method_handler(play)
    return grpc.method_handlers_generic_handler("croupier.v1.PlayService", {"Play": handler})


async def _serve(link: Link, welcome: Welcome, columns: bool, context: Context) -> None:
    conversation = asyncio.create_task(_converse(link, welcome, columns, context))
    try:
        events: list[asyncio.Future[Any]] = [conversation, link.failure]
        await asyncio.wait(events, return_when="FIRST_COMPLETED")
        if conversation.done() and (error := conversation.exception()):
            link.lane.abort(error)
    finally:
        conversation.cancel()
        link.fail(HUNG_UP)
    offence = link.failure.result()
    if offence.kind == FAULT_KIND_PROTOCOL_ERROR:
        await context.abort(grpc.StatusCode.INVALID_ARGUMENT, f"the bot {offence.message}")
    if not link.lane.closing:
        await context.abort(grpc.StatusCode.ABORTED, f"the bot {offence.message}")


async def _converse(link: Link, welcome: Welcome, columns: bool, context: Context) -> None:
    """Reads only while turns are open, so flow control holds back a bot that floods."""
    terms, welcome.rows, welcome.concurrency = link.lane.terms, True, link.lane.concurrency
    welcome.rules.CopyFrom(rules_to_proto(terms.rules))
    welcome.clock.CopyFrom(clock_to_proto(terms.clock))
    with suppress(EOFError, grpc.aio.BaseError, asyncio.InvalidStateError):
        try:
            await context.write(PlayResponse(welcome=welcome).SerializeToString())
            await _read(context, "ready")
            link.begin()
            while batch := await link.next_batch():
                turns = batch.games.packed(batch.ids, columns) if batch.ids else b""
                await context.write(packing.batch_response([turns, *batch.results]))
                while link.open and not link.failure.done():
                    _deliver(link, (await _read(context, "moves")).moves)
        except BreachError as error:
            link.breach(str(error))


async def _read(context: Context, expected: str) -> PlayRequest:
    data = await context.read()
    if not isinstance(data, bytes):
        raise EOFError
    try:
        request = PlayRequest.FromString(data)
    except DecodeError:
        raise BreachError("sent bytes that are not a PlayRequest") from None
    if (kind := request.WhichOneof("kind")) != expected:
        sent = kind.title() if kind else "an empty PlayRequest"
        raise BreachError(f"sent {sent} where {expected.title()} was due")
    return request


def _moves(sent: play_pb2.Moves) -> SentMoves:
    ids, faces, counts, stops = sent.games[:], sent.faces[:], sent.counts[:], sent.stops[:]
    if not len(ids) == len(faces) == len(counts) == len(stops):
        raise BreachError("sent Moves whose games, faces, counts and stops differ in length")
    if rows := sent.rows:
        if len(rows) % _ROW:
            raise BreachError(f"sent Moves whose rows are not a multiple of {_ROW} bytes")
        numbers = memoryview(rows).cast("i")  # every supported machine is little-endian
        if not ids:  # NumPy reads these views directly, without making a Python int of each value.
            return SentMoves(numbers[0::4].tolist(), numbers[1::4], numbers[2::4], numbers[3::4])
        ids += numbers[0::4]
        faces += numbers[1::4]
        counts += numbers[2::4]
        stops += map(bool, numbers[3::4])
    return SentMoves(ids, faces, counts, stops)


def _deliver(link: Link, sent: play_pb2.Moves) -> None:
    most = link.max_batch + 1  # One entry beyond the limit is enough to detect a breach.
    failures = [
        (failure.game, Offence(FAULT_KIND_EXCEPTION, failure.message[-MAX_FAILURE:]))
        for failure in sent.failures[:most]
    ]
    link.receive(_moves(sent), failures, [(note.game, note.text) for note in sent.notes[:most]])
