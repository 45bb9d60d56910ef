"""Matches in the store: adding played deals, and reading what they sum to."""

import json
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import compress
from typing import NamedTuple, Self

from sqlalchemy import ColumnElement, Connection, bindparam, func, insert, select, update

from croupier.errors import CroupierError
from croupier_tournaments.store.schema.results import match_entries, matches, tournaments
from croupier_tournaments.store.tournaments import (
    Entry,
    Stage,
    Tournament,
    TournamentStore,
    entry_ids,
    new_id,
    read_entries,
    read_stages,
)
from croupier_tournaments.sums import spans
from croupier_tournaments.sums.luck import Luck
from croupier_tournaments.sums.part import GameRow, Part
from croupier_tournaments.sums.spans import Spans
from croupier_tournaments.sums.tally import Detail, Tally, outcomes_from_text

SET_ASIDE = "\n"
"""A match is set aside by appending this separator and the match's id to its stage's name. No real
stage name contains the separator."""

_FIND = select(matches).where(
    *(matches.c[key] == bindparam(key) for key in ("tournament_id", "stage", "lineup"))
)
_CHANGE = update(matches).where(matches.c.id == bindparam("match"))

_tally_of = lru_cache(maxsize=256)(Tally.from_columns)


class Dropped(NamedTuple):
    """The deals of a match whose games have been deleted, and the sums of those games."""

    played: Spans
    columns: tuple[str, ...]

    @classmethod
    def from_text(cls, text: str) -> Self:
        played, *columns = json.loads(text)
        return cls(spans.from_text(played), tuple(columns))

    @property
    def deals(self) -> int:
        return sum(map(len, self.played))

    @property
    def tally(self) -> Tally:
        return Tally.from_columns(*self.columns)


class StoredMatch(NamedTuple):
    """A match's row. Text columns are parsed on demand, since a ladder has thousands of matches."""

    id: int
    stage: str
    lineup: tuple[Entry, ...]
    """The entries, sorted by the names under which they played, as a Tally's positions are. Those
    names differ from the entries' names only if a bot has been renamed since."""
    counts: bool
    """Whether the standings include this match."""
    deals: int
    played_text: str
    columns: tuple[str, str, str]
    """The match's Tally, as the columns `scores`, `outcomes` and `detail`."""
    set_aside: bool = False
    """Whether the match never counts, for example because its stage was drawn again or a bot
    faulted in it under other limits. The same table may have played the same deals in a newer
    match."""
    dropped: Dropped | None = None

    @property
    def played(self) -> Spans:
        return spans.from_text(self.played_text)

    @property
    def tally(self) -> Tally:
        """The Tally is cached and shared between callers, so they must not change it."""
        return _tally_of(*self.columns)

    @property
    def outcomes(self) -> Counter[tuple[int, ...]]:
        return outcomes_from_text(self.columns[1], len(self.lineup))

    @property
    def detail(self) -> Detail:
        return Detail.from_text(self.columns[2])

    @property
    def kept(self) -> Spans:
        """The deals whose games are still stored."""
        gone = self.dropped.played if self.dropped else ()
        return tuple(gap for span in self.played for gap in spans.missing(gone, span))

    @property
    def names(self) -> tuple[str, ...]:
        return tuple([entry.name for entry in self.lineup])

    @property
    def at_fault(self) -> list[Entry]:
        """The entries that faulted in any of the match's games."""
        return list(compress(self.lineup, self.detail.fault_kinds))


class Sums(NamedTuple):
    """All that standings are made from, as of one moment."""

    entries: list[Entry]
    stages: list[Stage]
    matches: Sequence[tuple[str, str, int, str, str]]
    """The columns stage, lineup, deals, scores and outcomes."""


class MatchStore(TournamentStore):
    def add(self, tournament: Tournament, parts: Iterable[Part]) -> int:
        """Stores each part that is not stored yet, and returns the number of games added."""
        marks = ", ".join(["?" if self.file else "%s"] * (1 + len(GameRow._fields)))
        statement = f"INSERT INTO games (match_id, {', '.join(GameRow._fields)}) VALUES ({marks})"
        rows: list[tuple[object, ...]] = []
        with self.writing() as connection:
            revealed = select(tournaments.c.revealed).where(tournaments.c.id == tournament.id)
            if connection.scalar(revealed):
                raise CroupierError(f'"{tournament.name}" is closed: its secret was revealed')
            ids = entry_ids(read_entries(connection, tournament))
            for part in parts:
                lineup = " ".join([str(ids[bot]) for bot in part.lineup])
                if match := _extend_match(connection, tournament, lineup, part):
                    rows += [(match, *game) for game in sorted(part.games)]
            if rows:
                connection.exec_driver_sql(statement, rows)  # SQLAlchemy's insert is half as fast.
        return len(rows)

    def set_luck(self, match: StoredMatch, luck: Luck) -> None:
        """Does nothing if deals have been added since the match was read."""
        scores = replace(match.tally, luck=luck).to_columns()["scores"]
        unchanged = _CHANGE.where(matches.c.deals == match.deals)
        with self.writing() as connection:
            connection.execute(unchanged, {"scores": scores, "match": match.id})

    def stored_games(self, tournament: Tournament) -> int:
        query = select(func.sum(matches.c.deals)).where(matches.c.tournament_id == tournament.id)
        with self.reading() as connection:
            return int(connection.scalar(query) or 0) * tournament.rules.seats

    def played(self, tournament: Tournament, stage: str) -> dict[tuple[str, ...], Spans]:
        """The deal numbers that each table of current versions has played."""
        query = select(matches.c.lineup, matches.c.played)
        with self.reading() as connection:
            entries = read_entries(connection, tournament)
            rows = connection.execute(query.filter_by(tournament_id=tournament.id, stage=stage))
            names = {str(entry.id): entry.name for entry in entries if entry.current}
            return {
                tuple([names[id] for id in ids]): spans.from_text(played)
                for lineup, played in rows
                if names.keys() >= set(ids := lineup.split())
            }

    def matches(self, tournament: Tournament, bot: str | None = None) -> list[StoredMatch]:
        """All matches, or one bot's matches. Their order does not depend on the order of play."""
        with self.reading() as connection:
            entries = read_entries(connection, tournament)
            own = [] if bot is None else [seating(e for e in entries if e.name == bot)]
            found = read_matches(connection, tournament, entries, *own)
            order = {stage.name: at for at, stage in enumerate(read_stages(connection, tournament))}
        return sorted(found, key=lambda m: (order.get(m.stage, len(order)), m.names, m.id))

    def sums(self, tournament: Tournament) -> Sums:
        columns = [matches.c[name] for name in ("stage", "lineup", "deals", "scores", "outcomes")]
        with self.reading() as connection:
            rows = connection.execute(
                select(*columns).where(matches.c.tournament_id == tournament.id)
            )
            found = list(map(tuple, rows.all()))
            return Sums(
                read_entries(connection, tournament), read_stages(connection, tournament), found
            )


def seating(entries: Iterable[Entry]) -> ColumnElement[bool]:
    """A condition that selects the matches in which any of `entries` sat. Do not combine it with a
    condition on the tournament, or SQLite would scan all of the tournament's matches."""
    theirs = match_entries.c.entry_id.in_([entry.id for entry in entries])
    return matches.c.id.in_(select(match_entries.c.match_id).where(theirs))


def read_matches(
    connection: Connection,
    tournament: Tournament,
    entries: Sequence[Entry],
    *conditions: ColumnElement[bool],
) -> list[StoredMatch]:
    """The matches that meet all the `conditions`, or else all the tournament's, in no order.

    `entries` must be all of the tournament's entries. A match with a newer entry is left out.
    """
    by_id = {str(entry.id): entry for entry in entries}
    counted = {
        stage.name: {str(entry.id) for entry in counted_in(stage, entries)}
        for stage in read_stages(connection, tournament)
    }
    query = select(matches).where(*conditions or [matches.c.tournament_id == tournament.id])
    found = []
    for row in connection.execute(query).all():
        id, _, place, written, played, deals, scores, outcomes, detail, dropped = row
        ids, (stage, aside, _) = written.split(), place.partition(SET_ASIDE)
        try:
            lineup, sums = tuple([by_id[each] for each in ids]), (scores, outcomes, detail)
        except KeyError:
            continue
        counts = place in counted and counted[place].issuperset(ids)
        gone = Dropped.from_text(dropped) if dropped else None
        found.append(StoredMatch(id, stage, lineup, counts, deals, played, sums, bool(aside), gone))
    return found


def counted_in(stage: Stage, entries: Iterable[Entry]) -> list[Entry]:
    """The entries whose games against each other count in the stage, in order of name."""
    entrants = None if stage.entrants is None else set(stage.entrants)
    inside = [e for e in entries if e.counts and (entrants is None or e.name in entrants)]
    return sorted(inside, key=lambda entry: entry.name) if stage.position is not None else []


def _extend_match(
    connection: Connection, tournament: Tournament, lineup: str, part: Part
) -> int | None:
    """Adds the part to its match's sums, and returns the match's id, or None for a duplicate."""
    key = {"tournament_id": tournament.id, "stage": part.stage, "lineup": lineup}
    tally, played = part.tally, spans.of(part.numbers)
    if row := connection.execute(_FIND, key).first():
        before = spans.from_text(row.played)
        apart, played = sum(map(len, [*before, *played])), spans.joined([*before, *played])
        if sum(map(len, played)) < apart:
            return None
        tally = Tally.from_columns(row.scores, row.outcomes, row.detail)
        tally.merge(part.tally)
    values = {"played": spans.to_text(played), "deals": sum(map(len, played)), **tally.to_columns()}
    if row is None:
        id = new_id(connection.execute(insert(matches), key | values))
        seated = [{"entry_id": int(entry), "match_id": id} for entry in lineup.split()]
        connection.execute(insert(match_entries), seated)
        return id
    connection.execute(_CHANGE, values | {"match": row.id})
    return int(row.id)
