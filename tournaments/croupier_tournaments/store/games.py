"""Finding games in the store."""

import re
import zlib
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from google.protobuf.message import DecodeError
from sqlalchemy import ColumnElement, bindparam, select

from croupier.errors import CroupierError, InputError
from croupier.record import game_id
from croupier.text import keyword, not_one_of
from croupier.v1.match_pb2 import GameRecord
from croupier.wire import FAULT_KINDS
from croupier_tournaments.store.matches import MatchStore, StoredMatch
from croupier_tournaments.store.schema.results import games, matches, tournaments
from croupier_tournaments.store.tournaments import Entry, Tournament
from croupier_tournaments.sums.part import GameRow, unpack

_RESULTS = ("win", "tie", "loss")

_PAGE = 1000  # deals that are read at once
_ID = re.compile(r"([0-9a-f]{4,16})(?:-([0-9])(?:\.([0-9]{1,9}))?)?")
_ROW = [games.c[name] for name in GameRow._fields]
_DEAL = select(*_ROW).filter_by(match_id=bindparam("match"), number=bindparam("number"))


class StoredGame(NamedTuple):
    match: StoredMatch
    row: GameRow

    @property
    def record(self) -> GameRecord:
        return _unpacked(self.row)


class FoundGame(NamedTuple):
    id: str
    """The id by which `GameStore.game` finds exactly this game."""
    match: StoredMatch
    record: GameRecord


class GameStore(MatchStore):
    def find_games(
        self,
        tournament: Tournament,
        *,
        bot: str | None = None,
        opponent: str | None = None,
        result: str | None = None,
        fault: str | None = None,
        uncounted: bool = False,
    ) -> Iterator[FoundGame]:
        """The games that count, or all games with `uncounted`, by stage, table, deal and rotation.

        `result` is the result of `bot`, and a tie is a shared win. `fault` is a kind of fault or
        "any"; with `bot`, only that bot's faults match. Names are as a user typed them. The games
        of a bot that was put out do not count, but a search by its name or by fault finds them.
        """
        result, fault = (word and keyword(word).replace("-", "_") for word in (result, fault))
        if result and bot is None:
            raise InputError("a result is that of one bot: say which")
        if result not in (None, *_RESULTS):
            raise InputError(f"result {not_one_of(str(result), _RESULTS)}")
        if fault not in (None, "any", *FAULT_KINDS):
            raise InputError(f"fault {not_one_of(str(fault), ['any', *FAULT_KINDS])}")
        bot, opponent = (name and self.bot_name(tournament, name) for name in (bot, opponent))
        every = self.matches(tournament, bot)
        suffixes = id_suffixes(tournament, every)
        for match in every:
            out = [entry.name for entry in match.lineup if entry.out and entry.current]
            wanted = match.counts or uncounted or bot in out or (fault and out)
            if wanted and (opponent is None or opponent in match.names):
                mask = 1 << match.names.index(bot) if bot else (1 << len(match.names)) - 1
                own = match.lineup[match.names.index(bot)].names if bot else ()
                if fault and not any(match.tally.fault_kinds):
                    continue
                for game in self.games_of(match, *_conditions(mask, result, fault)):
                    record = game.record
                    if fault in (None, "any") or any(
                        each.kind == FAULT_KINDS[fault]
                        and (not bot or record.seats[each.seat] in own)
                        for each in record.faults
                    ):
                        yield FoundGame(game_id(record) + suffixes[match.id], match, record)

    def games_of(
        self, match: StoredMatch, *conditions: ColumnElement[bool]
    ) -> Iterator[StoredGame]:
        """The games of the deals in `match.kept`, without any stored since `match` was read."""
        query = select(*_ROW).where(games.c.match_id == match.id, *conditions)
        query = query.order_by(games.c.number, games.c.rotation)
        for span in match.kept:
            for first in span[::_PAGE]:
                page = games.c.number.between(first, min(first + _PAGE, span.stop) - 1)
                with self.reading() as connection:
                    rows = connection.execute(query.where(page)).all()
                yield from (StoredGame(match, GameRow._make(row)) for row in rows)

    def deals(self, wanted: Sequence[tuple[int, int]]) -> list[GameRecord]:
        """The games of a few deals, each given by its match's id and its number, in that order."""
        query = _DEAL.order_by(games.c.rotation)
        with self.reading() as connection:
            return [
                _unpacked(GameRow._make(row))
                for match, number in wanted
                for row in connection.execute(query, {"match": match, "number": number}).all()
            ]

    def game(self, id: str, tournament: Tournament | None = None) -> GameRecord:
        """Finds a game by its id, in which the deal may be shortened. Seeded tournaments can share
        ids, so without `tournament` the newest game that is not private is taken."""
        if not (found := _ID.fullmatch(id.strip().lower())):
            raise InputError(f'"{id[:100]}" is not a game id, such as 3f9a0c1b22d4e5f6-0')
        query = select(games.c.match_id, *_ROW).where(
            games.c.deal.between(found[1].ljust(16, "0"), found[1].ljust(16, "f")),
            games.c.rotation == int(found[2] or 0),
        )
        if found[3]:
            query = query.where(games.c.match_id == int(found[3]))
        # This is a subquery because SQLite would not use the index of deals in a join.
        wanted = tournaments.c.id == tournament.id if tournament else ~tournaments.c.private
        its = select(wanted).select_from(matches.join(tournaments))
        query = query.where(its.where(matches.c.id == games.c.match_id).scalar_subquery())
        with self.reading() as connection:
            rows = {m: GameRow._make(row) for m, *row in connection.execute(query.limit(_PAGE))}
            deals = set(connection.scalars(query.with_only_columns(games.c.deal).limit(_PAGE)))
        if len(deals) != 1:
            raise InputError(f"{self.where} has {len(deals) or 'no'} games that match {found[0]}")
        if tournament and len(rows) > 1:
            twins = [match for match in self.matches(tournament) if match.id in rows]
            return _unpacked(rows[max(twins, key=_precedence).id])
        return _unpacked(rows[max(rows)])


def under_present_names(records: list[GameRecord], entries: Iterable[Entry]) -> list[GameRecord]:
    """Renames the seats in place, to show the games. The records then no longer verify."""
    present = {name: entry.name for entry in entries for name in entry.former_names}
    for record in records if present else ():
        record.seats[:] = [present.get(name, name) for name in record.seats]
    return records


def id_suffixes(tournament: Tournament, matches: Iterable[StoredMatch]) -> dict[int, str]:
    """The suffix of each match's game ids.

    A table that is played again gets the same deals, and so the same ids. With a seed, so does
    every version of a bot. The latest match of the current versions has plain ids. Every other
    match appends its own id, as in 3f9a-0.12.
    """
    suffixes, tables = {}, set()
    for match in sorted(matches, key=_precedence, reverse=True):
        table = match.stage, match.lineup if tournament.seed is None else match.names
        suffixes[match.id] = f".{match.id}" if table in tables else ""
        tables.add(table)
    return suffixes


def _precedence(match: StoredMatch) -> tuple[bool, int]:
    return all(entry.current for entry in match.lineup), match.id


def _unpacked(row: GameRow) -> GameRecord:
    try:
        return unpack(row.record)
    except (DecodeError, zlib.error):
        raise CroupierError(f"game {row.deal}-{row.rotation}: its record is damaged") from None


def _conditions(mask: int, result: str | None, fault: str | None) -> Iterator[ColumnElement[bool]]:
    if result == "win":
        yield games.c.won == mask
    elif result == "tie":
        yield (games.c.won != mask) & (games.c.won.bitwise_and(mask) != 0)
    elif result == "loss":
        yield games.c.won.bitwise_and(mask) == 0
    if fault:
        yield games.c.faulted.bitwise_and(mask) != 0
