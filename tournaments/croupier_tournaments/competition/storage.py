"""What the database holds, and the organiser's request to drop the replays of old versions."""

import shutil
from typing import NamedTuple

from sqlalchemy import ColumnElement, func, select

from croupier.errors import InputError
from croupier_tournaments.competition.competition import Competition
from croupier_tournaments.competition.jobs import enqueue
from croupier_tournaments.competition.journal import record, recorded
from croupier_tournaments.store import Store, Tournament
from croupier_tournaments.store.schema.results import games, logs, matches, tournaments
from croupier_tournaments.store.schema.seasons import saved_results
from croupier_tournaments.store.schema.submissions import contents

DROP = "drop"
"""The kind of the job that drops old versions' replays. The job's subject is a ladder's id."""

_SAMPLE = 500  # games that are measured to estimate the mean size of a game
_BESIDE_THE_RECORD = 90  # bytes of a game's row and of its entries in the two indexes


class Holding(NamedTuple):
    """The games of a ladder, of a final, or of all private matches."""

    title: str
    games: int
    bytes_a_game: float
    ladder: Tournament | None = None
    old: int = 0
    """How many of a ladder's games involve a version that no longer plays."""
    dropped: int = 0


class Storage(NamedTuple):
    """Sizes are in bytes."""

    size: int
    reusable: int | None
    """Free room within a SQLite file."""
    disk_free: int | None
    holdings: list[Holding]
    others: dict[str, int]


def storage(competition: Competition) -> Storage:
    store, ladders = competition.store, _ladders(competition)
    finals = {competition.season: competition.final}
    finals |= {season.number: season.final for season in reversed(competition.past_seasons)}
    holdings = []
    for title, ladder in ladders.items():
        old, dropped = store.old_games(ladder)
        each = _bytes_a_game(store, tournaments.c.id == ladder.id)
        stored = store.stored_games(ladder) - dropped
        holdings.append(Holding(title, stored, each, ladder, sum(old.values()), dropped))
    for number, final in finals.items():
        each = _bytes_a_game(store, tournaments.c.id == final.id)
        holdings.append(Holding(f"Season {number} final", store.stored_games(final), each))
    private = select(func.count()).select_from(games).where(_of(tournaments.c.private))
    sizes = {
        "Teams' code": contents.c.archive,
        "Bots' output": logs.c.data,
        "Totals of the matches": matches.c.scores + matches.c.outcomes + matches.c.detail,
        "Past seasons' results": saved_results.c.data,
    }
    with store.reading() as connection:
        bouts = connection.execute(private).scalar_one()
        others = {
            title: int(connection.scalar(select(func.sum(func.length(column)))) or 0)
            for title, column in sizes.items()
        }
    each = _bytes_a_game(store, tournaments.c.private)
    holdings.append(Holding("Trials, milestones and challenges", bouts, each))
    return Storage(
        *_sizes(store), [each for each in holdings if each.games or each.dropped], others
    )


def ask_to_drop(competition: Competition, ladder_id: int, form: str) -> None:
    """Queues a job to drop the replays of the ladder's old versions. A form that is sent again does
    nothing, so it cannot drop the replays of versions that were replaced in the meantime."""
    titles = {ladder.id: title for title, ladder in _ladders(competition).items()}
    if ladder_id not in titles:
        raise InputError("Only a ladder's replays can be dropped.")
    with competition.store.writing() as connection:
        if not recorded(connection, key := f"drop {ladder_id} {form}"):
            enqueue(connection, DROP, ladder_id)
            record(connection, f"Dropped the replays of old versions: {titles[ladder_id]}", key)


def _ladders(competition: Competition) -> dict[str, Tournament]:
    """Every ladder by title, newest first, including any that new rules ended mid-season."""
    seasons = {season.ladder.id: season.number for season in competition.past_seasons}
    seasons[competition.ladder.id] = competition.season
    every = [
        each for each in competition.store.tournaments() if each.name == competition.ladder.name
    ]
    return {
        f"Season {seasons[each.id]} ladder"
        if each.id in seasons
        else f"Ladder {each.edition}, ended by new rules": each
        for each in sorted(every, key=lambda each: -each.edition)
    }


def _of(which: ColumnElement[bool]) -> ColumnElement[bool]:
    return games.c.match_id.in_(select(matches.c.id).join(tournaments).where(which))


def _bytes_a_game(store: Store, which: ColumnElement[bool]) -> float:
    some = select(func.length(games.c.record)).where(_of(which)).limit(_SAMPLE)
    with store.reading() as connection:
        sizes = connection.scalars(some).all()
    return _BESIDE_THE_RECORD + sum(sizes) / max(1, len(sizes))


def _sizes(store: Store) -> tuple[int, int | None, int | None]:
    with store.reading() as connection:
        if not store.file:
            size = select(func.pg_database_size(func.current_database()))
            return connection.execute(size).scalar_one(), None, None
        page, used, free = (
            connection.exec_driver_sql(f"PRAGMA {name}").scalar_one()
            for name in ("page_size", "page_count", "freelist_count")
        )
    return page * used, page * free, shutil.disk_usage(store.file).free
