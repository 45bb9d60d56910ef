"""The bridge to a bot that reads one JSON turn a line and writes one JSON move a line.

It runs in the referee, so none of its work is charged to the bot.
"""

import asyncio
import json
from collections import deque
from dataclasses import asdict

from croupier.dice import Deal, new_secret
from croupier.game import Game
from croupier.moves import Move
from croupier.v1.game_pb2 import FAULT_KIND_EXCEPTION
from croupier_server.games.link import Link
from croupier_server.games.offence import Answer, Offence
from croupier_server.launchers.base import Process

MAX_LINE = 1 << 16  # bytes
_PRACTICE = 0  # the id of the game that is played to learn that the bot has started


class Bridge:
    def __init__(self, link: Link) -> None:
        self._link = link
        self._rules = asdict(link.lane.terms.rules)
        self._partial = b""
        self._asked: deque[int] = deque([_PRACTICE])
        self._answered = asyncio.Event()

    async def converse(self, process: Process) -> None:
        link = self._link
        await process.write(self._line(_PRACTICE, Game(link.lane.terms.rules, Deal(new_secret()))))
        await self._answered.wait()
        link.begin()
        while batch := await link.next_batch():
            if games := batch[0]:
                self._answered.clear()
                self._asked.extend(game.id for game in games)
                await process.write(b"".join([self._line(game.id, game) for game in games]))
                await self._answered.wait()
        process.close_stdin()

    def hear(self, data: bytes) -> None:
        """Takes what the bot wrote to its stdout."""
        link = self._link
        if link.failure.done() or link.lane.closing:
            return
        *lines, self._partial = (self._partial + data).split(b"\n")
        ids, moves, breach = [], [], None
        for line in filter(bytes.strip, lines):
            if not self._asked:
                breach = f"wrote a line when no turn was open: {line[:80]!r}"
            elif (move := _parse(line)) is None:
                breach = f'wrote {line[:80]!r}, not a move like {{"face": 3, "count": 2}}'
            else:
                ids.append(self._asked.popleft())
                moves.append(move)
                continue
            break
        if ids and link.ready:
            link.receive(ids, moves)
        if breach:
            link.breach(f"{breach} (anything but moves must go to stderr)")
        elif len(self._partial) > MAX_LINE:
            link.breach(f"wrote a line of more than {MAX_LINE:,} bytes")
        elif not self._asked:
            self._answered.set()

    def _line(self, id: int, game: Game) -> bytes:
        head = {"game": id, "seed": game.deal.seed(game.state.seat), "rules": self._rules}
        return json.dumps(head | game.state.turn().to_json()).encode() + b"\n"


def _parse(line: bytes) -> Answer | None:
    try:
        reply = json.loads(line)
    except (ValueError, RecursionError):
        return None
    match reply:
        case {"face": int(face), "count": int(count)} if reply.get("stop", False) in (False, True):
            return Move(int(face), int(count), bool(reply.get("stop")))
        case {"error": str(error)}:
            # JSON can spell a lone surrogate, which a record cannot hold.
            return Offence(FAULT_KIND_EXCEPTION, error.encode(errors="replace").decode()[-2000:])
    return None
