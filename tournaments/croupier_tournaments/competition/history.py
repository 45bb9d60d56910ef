"""The ladder's ratings over time. They are stored as games are played, and thinned to stay small.

A stored rating is a bot's lead over the anchor, a house bot or baseline. Unlike a rating in the
standings, whose mean is fixed, it does not fall when stronger teams join.
"""

from collections.abc import Collection
from itertools import groupby
from typing import NamedTuple

import numpy as np
from sqlalchemy import Connection, bindparam, delete, func, insert, select

from croupier_tournaments.competition.accounts.teams import HOUSE_MARK
from croupier_tournaments.competition.file import CompetitionFile
from croupier_tournaments.results.intervals import STANDARD_ERRORS
from croupier_tournaments.results.ratings import MEAN_RATING
from croupier_tournaments.results.stage_sums import StageSums
from croupier_tournaments.store import Store, Tournament
from croupier_tournaments.store.schema.results import entries
from croupier_tournaments.store.schema.seasons import rating_points

MOST_POINTS = 200
"""The most points that are kept in one bot's rating graph on one ladder."""
FEWEST_GAMES = 100
"""The games that a version needs for a point. With fewer, its rating is mostly noise."""

_PERIODS, _VERSIONS = 80, 30  # thinning keeps a point for each period, and two for each version
_JOINED = rating_points.join(entries, entries.c.id == rating_points.c.entry_id)
_DELETE = delete(rating_points).where(
    rating_points.c.entry_id == bindparam("entry"), rating_points.c.time == bindparam("at")
)


class Point(NamedTuple):
    time: float
    version: str
    rating: float
    margin: float
    """Half the width of the 95% interval."""


class History(NamedTuple):
    anchor: str | None
    """The name of the bot that is at 0. None if 0 is the mean rating of all bots."""
    lines: dict[str, list[Point]]
    """Each bot's points by its name, oldest first. A bot with no point is left out."""


def anchor_of(file: CompetitionFile) -> str | None:
    """The anchor's name on the ladder. None if the ladder has no house bot and no baseline."""
    names = {each.name: each.public_name for each in file.baselines if each.ladder}
    house = {name: f"{name} {HOUSE_MARK}" for name in file.ladder.house_bots}
    usual = house.get("greedy") or next(iter([*house.values(), *names.values()]), None)
    return (house | names).get(file.ladder.anchor or "", usual)


def add_points(store: Store, ladder: Tournament, file: CompetitionFile, time: float) -> None:
    """Stores a point for each version that has enough games and is linked to the anchor, directly
    or through its opponents' games."""
    sums, anchor = store.sums(ladder), anchor_of(file)
    playing = [entry for entry in sums.entries if entry.counts]
    at = next((at for at, entry in enumerate(playing) if entry.name == anchor), None)
    if not (playing and sums.stages) or (anchor and at is None):
        return
    results = StageSums(sums, sums.stages[0], playing, ladder)
    fit = results.fit()
    ratings, variances = fit.ratings - MEAN_RATING, fit.covariance.diagonal()
    fewest = min(FEWEST_GAMES, file.ladder.games_per_bot)
    known = np.array([total["games"] >= fewest for total in results.totals()])
    if at is not None:
        ratings, known = ratings - ratings[at], known & fit.linked[at]
        variances = variances + variances[at] - 2 * fit.covariance[at]
    margins = STANDARD_ERRORS * np.sqrt(variances.clip(0))
    common = {"time": time, "anchor_id": None if at is None else playing[at].id}
    rows = [
        common | {"entry_id": entry.id, "rating": float(ratings[n]), "margin": float(margins[n])}
        for n, entry in enumerate(playing)
        if known[n] and n != at
    ]
    if rows:
        with store.writing() as connection:
            connection.execute(insert(rating_points), rows)
            _thin(connection, ladder)


def _thin(connection: Connection, ladder: Tournament) -> None:
    """Deletes points of each bot that has more than MOST_POINTS. The bot keeps its first point, its
    last point in each of _PERIODS equal periods, and the first and last point of each of its latest
    versions."""
    its = entries.c.tournament_id == ladder.id
    long = select(entries.c.name).select_from(_JOINED).where(its).group_by(entries.c.name)
    for name in connection.scalars(long.having(func.count() > MOST_POINTS)).all():
        line = select(rating_points.c.time, entries.c.id).select_from(_JOINED)
        points = sorted(map(tuple, connection.execute(line.where(its, entries.c.name == name))))
        start, period = points[0][0], (points[-1][0] - points[0][0]) / _PERIODS
        kept = {points[0], *{(each[0] - start) // period: each for each in points}.values()}
        for run in [list(run) for _, run in groupby(points, lambda each: each[1])][-_VERSIONS:]:
            kept |= {run[0], run[-1]}
        gone = [{"at": at, "entry": entry} for at, entry in points if (at, entry) not in kept]
        connection.execute(_DELETE, gone)


def read_history(store: Store, ladder: Tournament, names: Collection[str]) -> History:
    """If the anchor has changed, returns only the points measured from the latest anchor."""
    each = rating_points.c
    query = select(entries.c.name, each.anchor_id, each.time, entries.c.version)
    query = query.add_columns(each.rating, each.margin).select_from(_JOINED)
    query = query.where(entries.c.tournament_id == ladder.id, entries.c.name.in_(names))
    with store.reading() as connection:
        rows = connection.execute(query.order_by(each.time)).all()
        latest = rows[-1].anchor_id if rows else None
        anchor = latest and connection.scalar(select(entries.c.name).filter_by(id=latest))
    lines: dict[str, list[Point]] = {name: [] for name in names}
    for name, anchor_id, *point in rows:
        if anchor_id == latest:
            lines[name].append(Point(*point))
    return History(anchor, {name: line for name, line in lines.items() if line})
