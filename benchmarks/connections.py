"""Many bots on one `croupier serve` at once, under the default clock.

    python benchmarks/connections.py [--bots N] [--deals N]

Each bot has a TCP connection of its own on loopback and makes random moves. All live in this
process, which is as busy as the server. A turn's latency runs from the sending of a game's move to
the arrival of that game's next turn, at whichever bot it is for.
"""

import argparse
import asyncio
import resource
import time
from random import Random

import grpc
import psutil

from common import judge, percentile, print_machine, print_table, running, scratch
from croupier.v1.match_pb2 import Entrant, MatchSpec
from croupier.v1.play_pb2 import Hello, Moves, PlayRequest, PlayResponse, Ready
from croupier.wire import PLAY_METHOD, PROTOCOL
from croupier_server.match_service.client import MatchClient

OPTIONS = [("grpc.enable_http_proxy", 0), ("grpc.use_local_subchannel_pool", 1)]


class Crowd:
    def __init__(self, address: str, tokens: list[str], server: psutil.Process) -> None:
        self._address, self._tokens, self._server = address, tokens, server
        self._gate = asyncio.Barrier(len(tokens))
        self._moved: dict[int, float] = {}
        self._rng = Random(1)
        self._playing = self.most_playing = self.decisions = self.memory = 0
        self.latencies: list[float] = []

    async def play(self) -> None:
        bots = asyncio.gather(*map(self._bot, self._tokens))
        while not bots.done():
            self.memory = max(self.memory, self._server.memory_info().rss)
            await asyncio.wait([bots], timeout=0.1)
        await bots

    async def _bot(self, token: str) -> None:
        async with grpc.aio.insecure_channel(self._address, OPTIONS) as channel:
            call = channel.stream_stream(
                PLAY_METHOD, PlayRequest.SerializeToString, PlayResponse.FromString
            )()
            await call.write(PlayRequest(hello=Hello(token=token, protocol=PROTOCOL)))
            await call.read()
            await self._gate.wait()
            await call.write(PlayRequest(ready=Ready()))
            response = await call.read()
            self._playing += 1
            self.most_playing = max(self.most_playing, self._playing)
            while isinstance(response, PlayResponse):
                if response.batch.turns:
                    await call.write(PlayRequest(moves=self._answer(response)))
                response = await call.read()
            self._playing -= 1

    def _answer(self, response: PlayResponse) -> Moves:
        moves, arrived = Moves(), time.perf_counter()
        for turn in response.batch.turns:
            if turn.game in self._moved:
                self.latencies.append(arrived - self._moved[turn.game])
            choice = self._rng.randrange(len(turn.legal_faces))
            moves.games.append(turn.game)
            moves.faces.append(turn.legal_faces[choice])
            moves.counts.append(turn.legal_counts[choice])
            moves.stops.append(turn.legal_stops[choice])
        self._moved.update(dict.fromkeys(moves.games, time.perf_counter()))
        self.decisions += len(moves.games)
        return moves


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure a server under many connected bots.")
    parser.add_argument("--bots", type=int, default=500)
    parser.add_argument("--deals", type=int, default=10)
    options = parser.parse_args()
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, options.bots + 256), hard))
    print_machine()
    spec = MatchSpec(seats=[Entrant(name="a"), Entrant(name="b")], deals=options.deals)
    with scratch() as folder, running(folder, "serve", "--listen", "127.0.0.1:0") as command:
        assert command.stdout
        address, server = command.stdout.readline().split()[-1], psutil.Process(command.pid)
        idle = server.memory_info().rss
        with MatchClient(address, None, None) as client:
            created = [client.create(spec) for _ in range(options.bots // 2)]
            crowd = Crowd(address, [t for each in created for t in each.tokens.values()], server)
            began = time.perf_counter()
            asyncio.run(crowd.play())
            seconds, matches = time.perf_counter() - began, list(client.matches())
    games = sum(match.games_played for match in matches)
    faults = sum(score.faults for match in matches for score in match.scores)
    figures = {
        "Bots playing at once": crowd.most_playing,
        "Games": f"{games:,}",
        "Faults": faults,
        "Decisions a second": f"{crowd.decisions / seconds:,.0f}",
        "Server's memory": f"{crowd.memory / 1e6:.0f} MB ({idle / 1e6:.0f} idle)",
        **{
            f"Turn latency, p{p}": f"{1e3 * percentile(crowd.latencies, p):.0f} ms"
            for p in (50, 99)
        },
    }
    print_table("One server", list(figures), [list(figures.values())])
    judge(
        {
            "all bots playing at once": crowd.most_playing == options.bots,
            "every game, with no fault": (games, faults) == (options.bots * options.deals, 0),
        }
    )


if __name__ == "__main__":
    main()
