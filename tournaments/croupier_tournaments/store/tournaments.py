"""Tournaments in the store: their terms, who is entered, and their stages."""

import time
import unicodedata
from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, Literal, NamedTuple

from sqlalchemy import ColumnElement, Connection, CursorResult, Row, func, insert, select, update

from croupier.clock import Clock
from croupier.dice import commitment, new_secret
from croupier.errors import InputError
from croupier.rules import Rules
from croupier.text import not_one_of
from croupier_tournaments.store.database import Database
from croupier_tournaments.store.schema.competition import competitions
from croupier_tournaments.store.schema.results import entries, matches, stages, tournaments
from croupier_tournaments.store.schema.seasons import past_seasons


@dataclass(frozen=True)
class Tournament:
    id: int
    name: str
    edition: int
    rules: Rules
    clock: Clock
    seed: int | None = field(repr=False)
    secret: bytes = field(repr=False)
    commitment: str
    revealed: bool
    """The secret is public, so no more games may be played."""
    runs: int
    last_run: float
    luck: bool = False
    """Whether the standings also have luck-adjusted results."""
    rank_by: Literal["real", "adjusted"] = "real"
    private: bool = False
    """A private tournament holds one team's games, and is never listed or taken as the latest."""


class Entry(NamedTuple):
    """One version of a bot in a tournament."""

    id: int
    name: str
    version: str
    current: bool
    disqualified: bool
    no_start: str
    out: str
    """Why the bot was put out, in words that anyone may see, or "" if it is not out."""
    former_names: tuple[str, ...] = ()
    """The bot's earlier names. Stored games keep them, since the dice are derived from names."""

    @property
    def names(self) -> tuple[str, ...]:
        return *self.former_names, self.name

    @property
    def counts(self) -> bool:
        return self.current and not (self.disqualified or self.no_start or self.out)


@dataclass(frozen=True)
class Stage:
    name: str
    position: int | None
    """The order of play, from 0. None if the stage was not reached, or is no longer in the file."""
    format: str
    entrants: list[str] | None = None
    """The names of the bots in the stage, or None if every entry is in it."""
    heats: list[dict[str, Any]] = field(default_factory=list)
    finished: bool = False


class TournamentStore(Database):
    def tournaments(self, private: bool = False) -> list[Tournament]:
        """The public tournaments, or with `private` the private ones. The latest run comes last."""
        query = select(tournaments).filter_by(private=private).order_by("last_run", "id")
        with self.reading() as connection:
            return list(map(_tournament, connection.execute(query)))

    def tournament_by_id(self, id: int) -> Tournament:
        with self.reading() as connection:
            return _read(connection, id)

    def find_tournament(self, name: str) -> Tournament | None:
        """The newest edition of that name that is not private."""
        query = select(tournaments).filter_by(name=name, private=False)
        with self.reading() as connection:
            row = connection.execute(query.order_by(tournaments.c.edition.desc())).first()
        return _tournament(row) if row else None

    def tournament(self, name: str | None = None) -> Tournament:
        """The tournament that a user means by NAME or NAME@EDITION. None means the latest."""
        if not (every := self.tournaments()):
            raise InputError(f"{self.where} holds no tournament: `croupier run` plays one")
        if name is None:
            return every[-1]
        if found := _named(name, every) or _named(name, self.tournaments(private=True)):
            return found
        raise InputError(f"tournament {not_one_of(name, dict.fromkeys(e.name for e in every))}")

    def create_tournament(
        self, name: str, rules: Rules, clock: Clock, seed: int | None = None, private: bool = False
    ) -> Tournament:
        with self.writing() as connection:
            return insert_tournament(connection, name, rules, clock, seed, private)

    def begin_run(self, tournament: Tournament) -> Tournament:
        """Counts a run of the tournament, which makes it the latest."""
        return self._change(tournament, runs=tournaments.c.runs + 1, last_run=time.time())

    def set_scoring(
        self, tournament: Tournament, luck: bool | None, rank_by: str | None
    ) -> Tournament:
        """Sets whether luck is computed, and which results decide the ranks.

        If `luck` is None, the stored setting is kept. Ranking by "adjusted" always turns luck on.
        If `rank_by` is None and luck is on, a tournament with games keeps its ranking, and a
        tournament without games ranks by adjusted results.
        """
        query = select(tournaments.c.settings).where(tournaments.c.id == tournament.id)
        with self.reading() as connection:
            settings = connection.execute(query).scalar_one()
        luck = rank_by == "adjusted" or (settings.get("luck", False) if luck is None else luck)
        if rank_by is None:
            usual = settings.get("rank_by", "real") if self.has_games(tournament) else "adjusted"
            rank_by = usual if luck else "real"
        if not (luck or "luck" in settings):
            return tournament
        return self._change(tournament, settings=settings | {"luck": luck, "rank_by": rank_by})

    def reveal(self, tournament: Tournament) -> Tournament:
        """The caller must hold the tournament's claim, so that no game is in play."""
        self.refuse_open_competition(tournament)
        return self._change(tournament, revealed=True)

    def competition_of(self, tournament: Tournament) -> tuple[str, bool] | None:
        """For a hosted tournament, the competition's name and whether its season has finished."""
        held, past = competitions.c, past_seasons.c
        over = select(past.number).where(
            (past.ladder_id == tournament.id) | (past.final_id == tournament.id)
        )
        its = select(held.name, held.finished)
        if not tournament.private:
            its = its.where((held.ladder_id == tournament.id) | (held.final_id == tournament.id))
        with self.reading() as connection:
            if connection.scalar(over):
                return connection.execute(select(held.name)).scalar_one(), True
            row = connection.execute(its).first()
        return (row.name, bool(row.finished)) if row else None

    def refuse_open_competition(self, tournament: Tournament) -> None:
        """Raises InputError for a private tournament, or for one of an unfinished season."""
        if tournament.private:
            raise InputError(
                f'"{tournament.name}" is a trial, a milestone or a challenge, whose dice may still '
                "be needed. Its page on the site gives the secret once that is safe."
            )
        name, finished = self.competition_of(tournament) or ("", True)
        if not finished:
            raise InputError(
                f'"{tournament.name}" belongs to the competition "{name}", which could not go '
                "on if the secret were known. It reveals its secrets when it has finished."
            )

    def has_games(self, tournament: Tournament, stage: str | None = None) -> bool:
        query = select(matches.c.id).where(matches.c.tournament_id == tournament.id)
        if stage is not None:
            query = query.where(matches.c.stage == stage)
        with self.reading() as connection:
            return connection.scalar(query.limit(1)) is not None

    def entries(self, tournament: Tournament, version: str | None = None) -> list[Entry]:
        """Every entry that was ever made, oldest first, or only the entries with `version`."""
        its = [] if version is None else [entries.c.version == version]
        with self.reading() as connection:
            return read_entries(connection, tournament, *its)

    def bot_name(self, tournament: Tournament, name: str) -> str:
        """The stored name that a user means."""
        known = dict.fromkeys(entry.name for entry in self.entries(tournament))
        if found := _look_up(name, known):
            return found
        raise InputError(f"bot {not_one_of(name, known)}")

    def enter(self, tournament: Tournament, versions: Mapping[str, str]) -> None:
        """Makes these versions, by bot name, the only current ones."""
        with self.writing() as connection:
            known = read_entries(connection, tournament)
            for entry in known:
                if entry.current != (current := versions.get(entry.name) == entry.version):
                    change = update(entries).where(entries.c.id == entry.id)
                    connection.execute(change.values(current=current))
            barred = {entry.name for entry in known if entry.disqualified}
            common = {"tournament_id": tournament.id, "current": True, "no_start": ""}
            if new := sorted(versions.items() - {(entry.name, entry.version) for entry in known}):
                rows = [
                    common | {"name": n, "version": v, "disqualified": n in barred} for n, v in new
                ]
                connection.execute(insert(entries), rows)

    def set_no_start(self, tournament: Tournament, name: str, reason: str) -> None:
        """Records why the bot did not start, which bars it from the standings. "" lifts the bar."""
        which = entries.c.tournament_id == tournament.id, entries.c.name == name, entries.c.current
        with self.writing() as connection:
            connection.execute(update(entries).where(*which).values(no_start=reason))

    def disqualify(self, tournament: Tournament, name: str, disqualified: bool = True) -> None:
        """Applies to every version of the bot, including versions that are entered later."""
        which = entries.c.tournament_id == tournament.id, entries.c.name == name
        with self.writing() as connection:
            connection.execute(update(entries).where(*which).values(disqualified=disqualified))

    def stages(self, tournament: Tournament) -> list[Stage]:
        with self.reading() as connection:
            return read_stages(connection, tournament)

    def save_stage(self, tournament: Tournament, stage: Stage) -> None:
        which = stages.c.tournament_id == tournament.id, stages.c.name == stage.name
        with self.writing() as connection:
            if not connection.execute(update(stages).where(*which).values(vars(stage))).rowcount:
                connection.execute(
                    insert(stages).values(tournament_id=tournament.id, **vars(stage))
                )

    def count_only_stages(self, tournament: Tournament, names: Collection[str]) -> None:
        which = stages.c.tournament_id == tournament.id, stages.c.name.not_in(names)
        with self.writing() as connection:
            connection.execute(update(stages).where(*which).values(position=None))

    def _change(self, tournament: Tournament, **values: object) -> Tournament:
        change = update(tournaments).where(tournaments.c.id == tournament.id).values(values)
        with self.writing() as connection:
            connection.execute(change)
            return _read(connection, tournament.id)


def insert_tournament(
    connection: Connection,
    name: str,
    rules: Rules,
    clock: Clock,
    seed: int | None = None,
    private: bool = False,
) -> Tournament:
    """Creates the next edition of tournament `name`, with a new secret."""
    secret = new_secret(seed)
    newest = select(func.max(tournaments.c.edition)).where(tournaments.c.name == name)
    values = insert(tournaments).values(
        name=name,
        edition=(connection.scalar(newest) or 0) + 1,
        settings={"rules": asdict(rules), "clock": asdict(clock), "seed": seed},
        secret=secret,
        commitment=commitment(secret),
        revealed=False,
        private=private,
        runs=0,
        last_run=time.time(),
    )
    return _read(connection, new_id(connection.execute(values)))


def new_id(inserted: CursorResult[Any]) -> int:
    """The id of the inserted row. RETURNING is avoided, because SQLite lacks it before 3.35."""
    assert inserted.inserted_primary_key
    return int(inserted.inserted_primary_key[0])


def read_entries(
    connection: Connection, tournament: Tournament, *conditions: ColumnElement[bool]
) -> list[Entry]:
    columns = [entries.c[name] for name in Entry._fields]
    query = select(*columns).where(entries.c.tournament_id == tournament.id, *conditions)
    rows = connection.execute(query.order_by(entries.c.id))
    return [Entry._make((*row, tuple(former or ()))) for *row, former in rows.all()]


def entry_ids(known: Sequence[Entry]) -> dict[tuple[str, str], int]:
    """Entry ids by name and version. Includes former names, for deals begun before a renaming."""
    former = {(name, entry.version): entry.id for entry in known for name in entry.former_names}
    return former | {(entry.name, entry.version): entry.id for entry in known}


def rename_entries(connection: Connection, tournament_id: int, old: str, new: str) -> None:
    """Gives every version of a bot a new name, and leaves its games as they are."""
    its = select(entries).filter_by(tournament_id=tournament_id)
    taken = {row.version for row in connection.execute(its.filter_by(name=new))}
    for row in connection.execute(its.filter_by(name=old)).all():
        if row.version not in taken:
            values = {"name": new, "former_names": [*(row.former_names or ()), old]}
            connection.execute(update(entries).filter_by(id=row.id).values(values))


def read_stages(connection: Connection, tournament: Tournament) -> list[Stage]:
    """The stages that count come first, in their order of play."""
    columns = [stages.c[name] for name in Stage.__annotations__]
    query = select(*columns).where(stages.c.tournament_id == tournament.id)
    order = stages.c.position.is_(None), stages.c.position, stages.c.name
    return [Stage(*row) for row in connection.execute(query.order_by(*order))]


def _read(connection: Connection, id: int) -> Tournament:
    return _tournament(connection.execute(select(tournaments).where(tournaments.c.id == id)).one())


def _tournament(row: Row[Any]) -> Tournament:
    values = row._asdict()
    settings = values.pop("settings")
    rules, clock = Rules(**settings["rules"]), Clock(**settings["clock"])
    rest = {key: settings[key] for key in ("seed", "luck", "rank_by") if key in settings}
    return Tournament(**values, rules=rules, clock=clock, **rest)


def _named(word: str, every: list[Tournament]) -> Tournament | None:
    known = {f"{each.name}@{each.edition}": each for each in every}
    known |= {each.name: each for each in sorted(every, key=lambda each: each.edition)}
    return known.get(_look_up(word, known) or "")


def _look_up(word: str, known: Collection[str]) -> str | None:
    word = unicodedata.normalize("NFC", word).strip()
    alike = [name for name in known if name.casefold() == word.casefold()]
    return word if word in alike else alike[0] if len(alike) == 1 else None
