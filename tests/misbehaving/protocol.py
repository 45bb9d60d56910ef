"""Speaks the protocol without the SDK, and breaks it in the way that its argument names."""

import os
import sys
from queue import Queue

import grpc

from croupier.v1.play_pb2 import Hello, Moves, PlayRequest, PlayResponse, Ready

HOW = sys.argv[1] if sys.argv[1:] else "stray"
outbox = Queue(4)


def send(**kind):
    outbox.put(PlayRequest(**kind).SerializeToString())


def first_moves(turns, games):
    return Moves(
        games=games,
        faces=[turn.legal_faces[0] for turn in turns],
        counts=[turn.legal_counts[0] for turn in turns],
        stops=[False] * len(turns),
    )


def answer(turns):
    games = [turn.game for turn in turns]
    if HOW == "stray":  # the next ids are those of games that others have open
        send(moves=first_moves(turns, [max(games) + 1 + at for at in range(len(games))]))
    elif HOW == "twice":
        send(moves=first_moves(turns * 2, games * 2))
    elif HOW == "ragged":
        send(moves=Moves(games=games))
    elif HOW == "garbage":
        outbox.put(b"\xff\xff\xff")
    elif HOW == "huge":
        outbox.put(b"\0" * (2 << 20))
    elif HOW == "flood":
        send(moves=first_moves(turns, games))
        while True:
            send(moves=Moves(games=[1 << 30] * 100_000))
    else:
        send(ready=Ready())


token = "not mine" if HOW == "token" else os.environ["CROUPIER_TOKEN"]
send(hello=Hello(token=token, protocol=99 if HOW == "version" else 1))
channel = grpc.insecure_channel(os.environ["CROUPIER_ADDRESS"])
play = channel.stream_stream("/croupier.v1.PlayService/Play", None, PlayResponse.FromString)
for response in play(iter(outbox.get, None)):
    if response.HasField("welcome"):
        send(ready=Ready())
    elif response.batch.turns:
        answer(response.batch.turns[:])
