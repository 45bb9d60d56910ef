"""A server's matches in the store.

Each match is stored as a tournament of one stage and one table, so every command that reads
tournaments can read it. Its spec, state and error are kept as that stage's only heat.
"""

from collections.abc import Mapping
from typing import Any

from google.protobuf.json_format import MessageToDict, ParseDict
from sqlalchemy import Row, select

from croupier.errors import CroupierError
from croupier.v1 import match_service_pb2 as pb
from croupier.v1.match_pb2 import GameRecord
from croupier_server.log import Output
from croupier_server.match_service.archive import STAGE, Deals
from croupier_server.match_service.booking import Booking
from croupier_server.match_service.matches import INTERRUPTED
from croupier_server.match_service.served_match import OPEN_STATES
from croupier_tournaments.store import Stage, Store
from croupier_tournaments.store.recorder import Recorder
from croupier_tournaments.store.schema.results import games, matches, stages, tournaments
from croupier_tournaments.sums.part import unpack
from croupier_tournaments.sums.tally import WHOLE_WIN, Tally

FORMAT = "match"

_SERVED = tournaments.join(stages).outerjoin(matches, matches.c.tournament_id == tournaments.c.id)
_MATCHES = (
    select(tournaments.c.name, tournaments.c.commitment, stages.c.heats)
    .add_columns(matches.c.deals, matches.c.scores, matches.c.outcomes, matches.c.detail)
    .select_from(_SERVED)
    .where(stages.c.format == FORMAT)
)


class MatchArchive:
    """Keeps a server's matches in a store. Only one server at a time may use that store."""

    def __init__(self, store: Store) -> None:
        self._store = store
        # For each open match, by id: its recorder, and each bot's version by name.
        self._open: dict[str, tuple[Recorder, dict[str, str]]] = {}

    def mark_interrupted(self) -> None:
        """Marks as failed the matches that an earlier server left open when it was killed."""
        with self._store.reading() as connection:
            rows = connection.execute(_MATCHES.where(~stages.c.finished)).all()
        for match in map(_match, rows):
            match.state, match.error = pb.MATCH_STATE_FAILED, INTERRUPTED
            self._store.save_stage(self._store.tournament(f"{match.id}@1"), _stage(match))

    def create(self, id: str, booking: Booking) -> tuple[pb.Match, bytes]:
        versions = {program.name: program.version for program in booking.programs}
        stage = _stage(pb.Match(spec=booking.spec, state=pb.MATCH_STATE_WAITING))
        recorder = Recorder.begin(self._store, id, booking.terms, booking.seed, versions, stage)
        self._open[id] = recorder, versions
        return self._stored(id), recorder.tournament.secret

    def add(self, id: str, deals: Deals) -> pb.Match:
        recorder, versions = self._open[id]
        recorder.add([recorder.part(versions, deals)])
        return self._stored(id)

    def save(self, match: pb.Match, logs: Mapping[str, Output], out: Mapping[str, str]) -> None:
        recorder, versions = self._open[match.id]
        if match.state not in OPEN_STATES:
            del self._open[match.id]
        recorder.add(logs={(name, versions[name]): log for name, log in logs.items()})
        for name, reason in out.items():
            recorder.put_out((name, versions[name]), reason)
        recorder.stage = _stage(match)
        recorder.save_stage()

    def find(self, id: str) -> pb.Match | None:
        with self._store.reading() as connection:
            row = connection.execute(_MATCHES.where(tournaments.c.name == id)).first()
        return _match(row) if row else None

    def newest(self, most: int, before: str | None) -> list[pb.Match]:
        query = _MATCHES.order_by(tournaments.c.id.desc()).limit(most)
        with self._store.reading() as connection:
            if before:
                place = _MATCHES.with_only_columns(tournaments.c.id)
                place = place.where(tournaments.c.name == before)
                query = query.where(tournaments.c.id < connection.scalar(place))
            return list(map(_match, connection.execute(query)))

    def deals(self, id: str, first: int, most: int) -> Deals:
        table = _MATCHES.with_only_columns(matches.c.id, matches.c.lineup)
        found: dict[int, list[GameRecord]] = {}
        with self._store.reading() as connection:
            match, lineup = connection.execute(table.where(tournaments.c.name == id)).one()
            query = (
                select(games.c.number, games.c.record)
                .where(games.c.match_id == match, games.c.number >= first)
                .order_by(games.c.number, games.c.rotation)
                .limit(most * len(lineup.split()))
            )
            for number, record in connection.execute(query):
                found.setdefault(number, []).append(unpack(record))
        return found

    def _stored(self, id: str) -> pb.Match:
        if match := self.find(id):
            return match
        raise CroupierError(f"{id} is no longer in {self._store.where}")


def _stage(match: pb.Match) -> Stage:
    heat = MessageToDict(pb.Match(spec=match.spec, state=match.state, error=match.error))
    return Stage(STAGE, 0, FORMAT, heats=[heat], finished=match.state not in OPEN_STATES)


def _match(row: Row[Any]) -> pb.Match:
    match = ParseDict(row.heats[0], pb.Match(id=row.name, commitment=row.commitment))
    names = [bot.name for bot in match.spec.seats]
    tally = Tally.empty(len(names))
    if row.deals:
        tally = Tally.from_columns(row.scores, row.outcomes, row.detail)
        match.games_played = row.deals * len(names)
    for name in names:
        sums = {key: each[sorted(names).index(name)] for key, each in tally.sums.items()}
        money = min(sums["money"], (1 << 63) - 1)  # a deck of huge cards can overflow the field
        wins = sums["wins"] / WHOLE_WIN
        match.scores.add(name=name, wins=wins, money=money, faults=sums["faults"])
    return match
