"""The bridge to a bot that reads one JSON turn a line and writes one JSON move a line.

The bridge runs in the referee, so none of its work is charged to the bot.
"""

import asyncio
import json
from collections import deque
from collections.abc import Sequence
from dataclasses import asdict

from croupier.dice import Deal, new_secret
from croupier.game import Game
from croupier.moves import Move
from croupier.turn import Turn
from croupier.v1.game_pb2 import FAULT_KIND_EXCEPTION, FAULT_KIND_ILLEGAL_MOVE
from croupier.v1.play_pb2 import Batch, Result
from croupier_server.games.link import Link
from croupier_server.games.offence import MAX_FAILURE, Answer, Offence
from croupier_server.games.seams import SentMoves
from croupier_server.launchers.base import Process

MAX_LINE = 1 << 16  # bytes
_PRACTICE = 0  # The game id of the practice turn, whose answer shows that the bot has started.


class Bridge:
    def __init__(self, link: Link) -> None:
        self._link = link
        self._rules = asdict(link.lane.terms.rules)
        self._partial = b""
        self._asked: deque[int] = deque([_PRACTICE])
        self._answered = asyncio.Event()
        self._begun: set[int] = set()
        self._results: deque[Result] = deque()

    async def converse(self, process: Process) -> None:
        link = self._link
        terms = link.lane.terms
        practice = Game(terms.rules, Deal(new_secret()))
        turn = practice.state.turn(terms.clock.silence)
        await process.write(self._line(_PRACTICE, turn, practice.deal.seed(turn.seat)))
        await self._answered.wait()
        link.begin()
        while batch := await link.next_batch():
            self._keep(batch.results)
            if ids := batch.ids:
                self._answered.clear()
                self._begun.update(ids)
                self._asked.extend(ids)
                turns = zip(ids, batch.games.turns(ids), strict=True)
                lines = [self._line(id, turn, seed) for id, (turn, seed) in turns]
                await process.write(b"".join(lines))
                await self._answered.wait()
        process.close_stdin()

    def hear(self, data: bytes) -> None:
        """Takes what the bot wrote to its stdout."""
        link = self._link
        if link.failure.done() or link.lane.closing:
            return
        *lines, self._partial = (self._partial + data).split(b"\n")
        answers: dict[int, tuple[Answer, str]] = {}
        breach = None
        for line in filter(bytes.strip, lines):
            if not self._asked:
                breach = f"wrote a line when no turn was open: {line[:80]!r}"
            elif (answer := _parse(line)) is None:
                breach = f'wrote {line[:80]!r}, not a move like {{"face": 3, "count": 2}}'
            else:
                answers[self._asked.popleft()] = answer
                continue
            break
        if answers and link.ready:
            _deliver(link, answers)
        if breach:
            link.breach(f"{breach} (anything but moves must go to stderr)")
        elif len(self._partial) > MAX_LINE:
            link.breach(f"wrote a line of more than {MAX_LINE:,} bytes")
        elif not self._asked:
            self._answered.set()

    def _keep(self, entries: Sequence[bytes]) -> None:
        """Queues the results of the games in which this process has had a turn."""
        for result in Batch.FromString(b"".join(entries)).results:
            if result.game in self._begun:
                self._begun.remove(result.game)
                self._results.append(result)

    def _line(self, id: int, turn: Turn, seed: int) -> bytes:
        """A turn as a line of JSON, with at most one finished game's result, to keep lines short.

        Results cannot pile up, because every game with a result was sent at least one line.
        """
        line = {"game": id, "seed": seed, "rules": self._rules} | turn.to_json()
        if self._results:
            over = self._results.popleft()
            line["result"] = {"game": over.game, "money": [*over.money], "winners": [*over.winners]}
        return json.dumps(line).encode() + b"\n"


def _deliver(link: Link, answers: dict[int, tuple[Answer, str]]) -> None:
    moves = [(id, *answer) for id, (answer, _) in answers.items() if isinstance(answer, Move)]
    link.receive(
        SentMoves(*zip(*moves, strict=True)) if moves else SentMoves((), (), (), ()),
        [(id, answer) for id, (answer, _) in answers.items() if isinstance(answer, Offence)],
        [(id, note) for id, (_, note) in answers.items() if note],
    )


def _parse(line: bytes) -> tuple[Answer, str] | None:
    """The answer and the note in a bot's line, or None if the line is not a valid reply."""
    try:
        reply = json.loads(line)
    except (ValueError, RecursionError):
        return None
    answer: Answer
    match reply:
        case {"face": int(face), "count": int(count)} if reply.get("stop", False) in (False, True):
            answer = Move(int(face), int(count), bool(reply.get("stop")))
            if max(abs(face), abs(count)) >= 1 << 31:  # more than the protocol can carry
                answer = Offence(FAULT_KIND_ILLEGAL_MOVE, f"{answer!r:.200} is not a move")
        case {"error": str(error)}:
            answer = Offence(FAULT_KIND_EXCEPTION, _text(error)[-MAX_FAILURE:])
        case _:
            return None
    note = reply.get("note")
    return answer, "" if note is None else _text(str(note))


def _text(said: str) -> str:
    """Replaces lone surrogates, which JSON can encode but a game record cannot hold."""
    return said.encode(errors="replace").decode()
