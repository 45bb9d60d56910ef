"""Reports of a bot's faults for its author, each with the position and the bot's output."""

from collections import Counter
from collections.abc import Collection, Iterator
from itertools import islice
from textwrap import indent
from typing import NamedTuple

from croupier.record import game_id
from croupier.replay import positions
from croupier.turn import Turn
from croupier.v1.match_pb2 import Fault, GameRecord
from croupier.wire import fault_name
from croupier_tournaments.store import Entry, Store, Tournament
from croupier_tournaments.store.games import id_suffixes

_GAMES_SEARCHED = 2000  # in each match


class FaultReport(NamedTuple):
    game: str
    kind: str
    move: int
    """The move's number, from 1."""
    message: str
    turn: Turn
    log_tail: str

    def text(self) -> str:
        lines = [
            f"{self.kind} in game {self.game}, move {self.move}:",
            indent(self.message.strip(), "    "),
            f"  Position: {self.turn}",
        ]
        if self.log_tail.strip():
            lines += ["  The end of its output then:", indent(self.log_tail.rstrip(), "    ")]
        return "\n".join(lines)


def fault_reports(
    store: Store, tournament: Tournament, entry: Entry, of_each_kind: int
) -> Iterator[FaultReport]:
    """Within a match, the faults that have a log come first, since they show a cause."""
    if not store.may_have_faulted(entry):
        return
    shown: Counter[str] = Counter()
    matches = store.matches(tournament, entry.name)
    suffixes = id_suffixes(tournament, matches)
    for match in matches:
        if entry not in match.lineup or match.set_aside:
            continue
        position = match.lineup.index(entry)
        kinds = match.tally.fault_kinds[position]
        if all(shown[kind] >= of_each_kind for kind in kinds):
            continue
        faulted = store.faulted_games(match, position)
        found = [
            (record, fault)
            for record in (game.record for game in islice(faulted, _GAMES_SEARCHED))
            for fault in record.faults
            if record.seats[fault.seat] in entry.names
        ]
        for record, fault in sorted(found, key=lambda each: not each[1].log_tail):
            if shown[kind := fault_name(fault.kind)] < of_each_kind:
                shown[kind] += 1
                yield _report(game_id(record) + suffixes[match.id], record, fault)


def faults_in(record: GameRecord, seats: Collection[int]) -> list[FaultReport]:
    """The faults of the given seats in one game."""
    return [_report(game_id(record), record, each) for each in record.faults if each.seat in seats]


def _report(id: str, record: GameRecord, fault: Fault) -> FaultReport:
    turn, _ = next(islice(positions(record), fault.move, None))
    kind = fault_name(fault.kind)
    return FaultReport(id, kind, fault.move + 1, fault.message, turn, fault.log_tail)
