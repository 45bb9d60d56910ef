"""Creates, plays and watches a match with only grpcio and stubs generated from proto/.

Usage: python plain_client.py ADDRESS, with the stubs on PYTHONPATH. Prints one JSON object.
It follows docs/protocol.md, and must use none of the project's code.
"""

import json
import queue
import sys

import grpc

from croupier.v1 import game_pb2, match_pb2, play_pb2, play_pb2_grpc
from croupier.v1 import match_service_pb2 as service_pb2
from croupier.v1 import match_service_pb2_grpc as service_grpc

NAME = "plain"
DEALS = 3
DEADLINE = 120  # Seconds, for each call.


def create(matches):
    spec = match_pb2.MatchSpec(
        seats=[match_pb2.Entrant(name=NAME), match_pb2.Entrant(name="greedy", house="greedy")],
        deals=DEALS,
        clock=game_pb2.Clock(startup=60, move=10, bank=30),
    )
    return matches.CreateMatch(service_pb2.CreateMatchRequest(spec=spec), timeout=DEADLINE)


def play(channel, token):
    """Makes the first legal move of every turn, and returns the results that the stream got."""
    outbox = queue.SimpleQueue()
    outbox.put(play_pb2.PlayRequest(hello=play_pb2.Hello(token=token, protocol=1)))
    stream = play_pb2_grpc.PlayServiceStub(channel).Play(iter(outbox.get, None), timeout=DEADLINE)
    seats, results = {}, []
    try:
        for response in stream:  # Raises unless the stream ends with OK.
            if response.HasField("welcome"):
                outbox.put(play_pb2.PlayRequest(ready=play_pb2.Ready()))
            if turns := response.batch.turns:
                seats.update((t.game, t.seat) for t in turns)
                moves = play_pb2.Moves(
                    games=[t.game for t in turns],
                    faces=[t.legal_faces[0] for t in turns],
                    counts=[t.legal_counts[0] for t in turns],
                    stops=[t.legal_stops[0] for t in turns],
                )
                outbox.put(play_pb2.PlayRequest(moves=moves))
            for r in response.batch.results:
                results.append({"seat": seats.pop(r.game, None), "fault": r.fault, **outcome(r)})
    finally:
        outbox.put(None)  # Our side stays open until the server has ended the stream.
    return results


def watch(matches, match_id):
    """Returns the match as it ended, and its games."""
    match, games = None, []
    for event in matches.WatchMatch(service_pb2.WatchMatchRequest(id=match_id), timeout=DEADLINE):
        if event.HasField("match"):
            match = event.match
        elif event.HasField("game"):
            game = event.game
            games.append({"seats": list(game.seats), "faults": len(game.faults), **outcome(game)})
    return match, games


def outcome(game):
    return {"money": list(game.money), "winners": list(game.winners)}


def main(address):
    with grpc.insecure_channel(address, options=[("grpc.enable_http_proxy", 0)]) as channel:
        matches = service_grpc.MatchServiceStub(channel)
        created = create(matches)
        results = play(channel, created.tokens[NAME])
        match, games = watch(matches, created.match.id)
    seen = {
        "state": service_pb2.MatchState.Name(match.state),
        "games_played": match.games_played,
        "scores": {
            s.name: {"wins": s.wins, "money": s.money, "faults": s.faults} for s in match.scores
        },
        "results_received": len(results),
        "results": results,
        "games_watched": len(games),
        "games": games,
        "modules": [m.__file__ for name, m in sys.modules.items() if name.startswith("croupier")],
    }
    print(json.dumps(seen))


if __name__ == "__main__":
    main(sys.argv[1])
