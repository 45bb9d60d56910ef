"""The floor: the play stream with no rules, dice, clock, bot or store.

    python benchmarks/echo.py BATCH SECONDS

One server sends the same packed batch of real turns, again and again, to each of four client
processes, as a worker does to two bots in two seats. A client answers each turn with a fixed move.
The server prints "ready", starts on a line from stdin, and prints its decisions a second.
"""

import asyncio
import subprocess
import sys
import time
from contextlib import ExitStack
from queue import SimpleQueue
from tempfile import TemporaryDirectory
from typing import Any

import grpc

from croupier import Rules
from croupier.dice import Deal, new_secret
from croupier.game import Game
from croupier.v1.play_pb2 import Moves, PlayRequest, PlayResponse
from croupier.wire import PLAY_METHOD
from croupier_server.games import packing

CLIENTS = 4


def answer(address: str) -> None:
    outbox: SimpleQueue[PlayRequest | None] = SimpleQueue()
    with grpc.insecure_channel(address, [("grpc.enable_http_proxy", 0)]) as channel:
        stream = channel.stream_stream(
            PLAY_METHOD, PlayRequest.SerializeToString, PlayResponse.FromString
        )
        for response in stream(iter(outbox.get, None)):
            games = [turn.game for turn in response.batch.turns]
            ones = [1] * len(games)
            outbox.put(PlayRequest(moves=Moves(games=games, faces=ones, counts=ones, stops=ones)))
        outbox.put(None)


def packed_batch(size: int) -> bytes:
    state = Game(Rules(), Deal(new_secret(1))).state
    packer = packing.TurnWriter(state.rules)
    of_round = packer.round_piece(state)
    of_seats = (packing.seat_piece(game, 0, 1 << 31) for game in range(size))
    return packing.batch_response(packer.turn_entry(state, each, of_round) for each in of_seats)


async def serve(size: int, seconds: float) -> None:
    batch, gate, decisions = packed_batch(size), asyncio.Barrier(CLIENTS + 1), 0

    async def play(_requests: object, context: "grpc.aio.ServicerContext[bytes, bytes]") -> None:
        nonlocal decisions
        await gate.wait()
        await gate.wait()
        end = time.perf_counter() + seconds
        while time.perf_counter() < end:
            await context.write(batch)
            reply: Any = await context.read()
            decisions += len(PlayRequest.FromString(reply).moves.games)
        await gate.wait()

    service, method = PLAY_METHOD.strip("/").split("/")
    handlers: Any = {method: grpc.stream_stream_rpc_method_handler(play)}
    server = grpc.aio.server(handlers=[grpc.method_handlers_generic_handler(service, handlers)])
    with TemporaryDirectory() as folder, ExitStack() as clients:
        server.add_insecure_port(address := f"unix:{folder}/play")
        await server.start()
        for _ in range(CLIENTS):
            clients.enter_context(subprocess.Popen([sys.executable, __file__, address]))
        await gate.wait()
        print("ready", flush=True)
        await asyncio.to_thread(sys.stdin.readline)
        began = time.perf_counter()
        await gate.wait()
        await gate.wait()
        print(decisions / (time.perf_counter() - began), flush=True)
        await server.stop(10)


if __name__ == "__main__":
    if len(sys.argv) == 2:
        answer(sys.argv[1])
    else:
        asyncio.run(serve(int(sys.argv[1]), float(sys.argv[2])))
