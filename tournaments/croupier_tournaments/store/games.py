"""Finding games in the store."""

import re
import zlib
from collections.abc import Iterator
from typing import Literal, NamedTuple

from google.protobuf.message import DecodeError
from sqlalchemy import ColumnElement, select

from croupier.errors import CroupierError, InputError
from croupier.text import not_one_of
from croupier.v1.match_pb2 import GameRecord
from croupier.wire import FAULT_KINDS
from croupier_tournaments.store.matches import Matches, StoredMatch
from croupier_tournaments.store.schema.results import games, matches
from croupier_tournaments.store.tournaments import Tournament
from croupier_tournaments.sums.part import GameRow, unpack

Result = Literal["win", "tie", "loss"]

_PAGE = 1000  # deals that are read at once
_ROW = [games.c[name] for name in GameRow._fields]


class StoredGame(NamedTuple):
    match: StoredMatch
    row: GameRow

    @property
    def record(self) -> GameRecord:
        try:
            return unpack(self.row.record)
        except (DecodeError, zlib.error):
            id = f"{self.row.deal}-{self.row.rotation}"
            raise CroupierError(f"game {id}: its record is damaged") from None


class Games(Matches):
    def games(
        self,
        tournament: Tournament,
        *,
        bot: str | None = None,
        opponent: str | None = None,
        result: Result | None = None,
        fault: str | None = None,
        uncounted: bool = False,
    ) -> Iterator[GameRecord]:
        """The games that count, or with `uncounted` all, by stage, table, deal and rotation.

        `result` is the bot's, and a tie is a shared win. `fault` is a kind or "any": the bot's, if
        one is given. Names are as a user typed them.
        """
        if result and bot is None:
            raise InputError("a result is that of one bot: say which")
        if fault not in (None, "any", *FAULT_KINDS):
            raise InputError(f"fault {not_one_of(str(fault), ['any', *FAULT_KINDS])}")
        bot, opponent = (name and self.bot_name(tournament, name) for name in (bot, opponent))
        for match in self.matches(tournament, bot):
            if (match.counts or uncounted) and (opponent is None or opponent in match.names):
                mask = 1 << match.names.index(bot) if bot else (1 << len(match.names)) - 1
                if fault and not any(match.tally.fault_kinds):
                    continue
                for game in self.games_of(match, *_conditions(mask, result, fault)):
                    record = game.record
                    if fault in (None, "any") or any(
                        each.kind == FAULT_KINDS[fault] and bot in (None, record.seats[each.seat])
                        for each in record.faults
                    ):
                        yield record

    def games_of(
        self, match: StoredMatch, *conditions: ColumnElement[bool]
    ) -> Iterator[StoredGame]:
        """The games of the deals in `match.played`, whatever has been added since."""
        query = select(*_ROW).where(games.c.match_id == match.id, *conditions)
        query = query.order_by(games.c.number, games.c.rotation)
        for span in match.played:
            for first in span[::_PAGE]:
                page = games.c.number.between(first, min(first + _PAGE, span.stop) - 1)
                with self.reading() as connection:
                    rows = connection.execute(query.where(page)).all()
                yield from (StoredGame(match, GameRow._make(row)) for row in rows)

    def game(self, id: str, tournament: Tournament | None = None) -> GameRecord:
        """By its id, whose deal may be cut short. Seeded tournaments can share ids: without
        `tournament`, the newest game is taken."""
        if not (found := re.fullmatch(r"([0-9a-f]{4,16})(?:-([0-9]))?", id.strip().lower())):
            raise InputError(f'"{id[:100]}" is not a game id, such as 3f9a0c1b22d4e5f6-0')
        query = select(games.c.deal, games.c.record).where(
            games.c.deal.between(found[1].ljust(16, "0"), found[1].ljust(16, "f")),
            games.c.rotation == int(found[2] or 0),
        )
        if tournament:
            query = query.join(matches).where(matches.c.tournament_id == tournament.id)
        with self.reading() as connection:
            records = {
                row.deal: row.record for row in connection.execute(query.order_by(games.c.id))
            }
        if len(records) != 1:
            raise InputError(f"{self.where} has {len(records) or 'no'} games that match {found[0]}")
        return unpack(*records.values())


def _conditions(
    mask: int, result: Result | None, fault: str | None
) -> Iterator[ColumnElement[bool]]:
    if result == "win":
        yield games.c.won == mask
    elif result == "tie":
        yield (games.c.won != mask) & (games.c.won.bitwise_and(mask) != 0)
    elif result == "loss":
        yield games.c.won.bitwise_and(mask) == 0
    if fault:
        yield games.c.faulted.bitwise_and(mask) != 0
