"""Finds a bot's games, a page at a time. The matches' sums give the number of games in each match,
so only the games on the requested page are read."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from sqlalchemy import ColumnElement, Connection, select

from croupier.v1.match_pb2 import GameRecord
from croupier.wire import FAULT_KINDS
from croupier_tournaments.store import Entry, Store, Tournament
from croupier_tournaments.store.games import under_present_names
from croupier_tournaments.store.matches import StoredMatch, read_matches, seating
from croupier_tournaments.store.schema.results import games
from croupier_tournaments.sums.part import unpack

PAGE = 30
RESULTS = "win", "tie", "loss"
EVERY_VERSION = "all"


@dataclass(frozen=True)
class Search:
    bot: str
    opponent: str = ""
    result: str = ""
    """The bot's result: one of RESULTS, or "" for any. A tie is a shared win."""
    fault: str = ""
    """The kind of fault that the bot must have had, or "any" for every kind."""
    version: str = ""
    """If empty, the search finds the games that count for the version that plays now."""


class Found(NamedTuple):
    total: int
    games: list[GameRecord]
    """The games of one page, sorted by opponent and then newest first."""
    dropped: int = 0
    """The games at the same tables, whatever their results, whose replays have been dropped."""


class _BotMatch(NamedTuple):
    """A match from the side of the bot at `position` in its lineup. Counts omit dropped games."""

    match: StoredMatch
    position: int

    @property
    def opponents(self) -> list[Entry]:
        return [entry for at, entry in enumerate(self.match.lineup) if at != self.position]

    @property
    def dropped(self) -> int:
        return self.match.dropped.deals * len(self.match.lineup) if self.match.dropped else 0

    @property
    def faults(self) -> dict[str, int]:
        """The number of the bot's faults, by kind."""
        kinds, gone = self.match.detail.fault_kinds[self.position], self.match.dropped
        return Counter(kinds) - gone.tally.fault_kinds[self.position] if gone else kinds

    def count(self, search: Search) -> int:
        match, bit = self.match, 1 << self.position
        if search.fault:
            if search.result not in ("", "loss"):  # A fault forfeits the game.
                return 0
            faults = self.faults
            return sum(faults.values()) if search.fault == "any" else faults.get(search.fault, 0)
        if not search.result:
            return match.deals * len(match.lineup) - self.dropped
        kept = match.outcomes - match.dropped.tally.outcomes if match.dropped else match.outcomes
        return sum(
            deals
            for masks, deals in kept.items()
            for won in masks
            if search.result == ("win" if won == bit else "tie" if won & bit else "loss")
        )


def find(
    store: Store, tournament: Tournament, entries: Sequence[Entry], search: Search, page: int
) -> Found:
    """Pages count from 1."""
    total, dropped, skip = 0, 0, (page - 1) * PAGE
    records: list[GameRecord] = []
    with store.reading() as connection:
        for each in _matches(connection, tournament, entries, search):
            count = each.count(search)
            if total + count > skip and count and len(records) < PAGE:
                first = max(0, skip - total)
                records += _read(connection, each, search, first, PAGE - len(records))
            total, dropped = total + count, dropped + each.dropped
    return Found(total, under_present_names(records, entries), dropped)


def _matches(
    connection: Connection, tournament: Tournament, entries: Sequence[Entry], search: Search
) -> list[_BotMatch]:
    """The matches that the search covers, sorted by opponent and then newest first."""

    def wanted(entry: Entry) -> bool:
        return search.version in (EVERY_VERSION, entry.version) if search.version else entry.current

    seatings = [seating(entry for entry in entries if entry.name == search.bot and wanted(entry))]
    if search.opponent:
        seatings.append(seating(entry for entry in entries if entry.name == search.opponent))
    found = [
        _BotMatch(match, match.names.index(search.bot))
        for match in read_matches(connection, tournament, entries, *seatings)
    ]
    if not search.version:  # A bot that is out keeps its games, though they count for nobody.
        found = [each for each in found if all(entry.counts for entry in each.opponents)]
    return sorted(found, key=lambda m: ([e.name.casefold() for e in m.opponents], -m.match.id))


def _read(
    connection: Connection, seen: _BotMatch, search: Search, first: int, most: int
) -> list[GameRecord]:
    match, position = seen
    query = (
        select(games.c.record).filter_by(match_id=match.id).where(*_conditions(position, search))
    )
    query = query.order_by(games.c.number.desc(), games.c.rotation.desc())
    if search.fault in ("", "any") or len(seen.faults) == 1:
        return list(map(unpack, connection.scalars(query.offset(first).limit(most))))
    own = {(name, FAULT_KINDS[search.fault]) for name in match.lineup[position].names}
    with connection.execute(query) as rows:
        records = map(unpack, rows.scalars())
        faulty = (r for r in records if own & {(r.seats[f.seat], f.kind) for f in r.faults})
        return list(islice(faulty, first, first + most))


def _conditions(position: int, search: Search) -> Iterator[ColumnElement[bool]]:
    bit = 1 << position
    if search.result == "win":
        yield games.c.won == bit
    elif search.result == "tie":
        yield (games.c.won != bit) & (games.c.won.bitwise_and(bit) != 0)
    elif search.result == "loss":
        yield games.c.won.bitwise_and(bit) == 0
    if search.fault:
        yield games.c.faulted.bitwise_and(bit) != 0
