"""What the final is likely to take and to decide, judged from the ladder. See docs/ratings.md."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from croupier_tournaments.config.tournament import PODIUM, Schedule
from croupier_tournaments.results.ranks import TOLERANCE, draw_ratings, place_misses
from croupier_tournaments.results.ratings import Fit
from croupier_tournaments.results.standings import Standing, Standings
from croupier_tournaments.schedule.stage import table_count

FEWEST_GAMES = 50
"""A bot with fewer games on the ladder is left out, since too little is known of it."""

_MOVE_SECONDS = 0.0003  # the referee's and the SDK's work, on top of a bot's thinking
_LUCK_SECONDS = 0.004  # to compute a game's luck-adjusted wins, for each seat
_LUCK_GAIN = 2  # the smallest measured factor by which adjusting for luck divides the variance
_FINALS, _HEATS = 1000, 4  # how many finals are simulated, and the heats for the places in each

_Floats = NDArray[np.float64]


class Forecast(NamedTuple):
    """An adaptive final stops short of these games and hours if its places are settled."""

    bots: int
    games: float
    fewest_games: float
    """The number of games of each of the bots that play least."""
    hours: float
    first: float
    """The chance that the winner's true rating is within TOLERANCE of the best bot's."""
    podium: float
    """The chance that all three podium places are right to within TOLERANCE."""


def forecast(
    ladder: Standings, names: set[str], schedule: Schedule, adjusted: bool, cores: int
) -> Forecast | None:
    """Forecasts a final among the bots in `names` that have enough games on the ladder. None if
    they are too few for a table."""
    rows = [r for r in ladder.rows if r.name in names and r.games >= FEWEST_GAMES and not r.out]
    if (bots := len(rows)) < (seats := ladder.tournament.rules.seats):
        return None
    columns = list(map(ladder.rated.index, (row.name for row in rows)))
    variance = _variance_of_a_game(ladder.fit, columns, rows)
    if adjusted and not ladder.ranked_by.startswith("adjusted"):
        variance /= _LUCK_GAIN
    seconds = np.array([(r.seconds + r.decisions * _MOVE_SECONDS) / r.games for r in rows])
    seconds = (seconds + adjusted * _LUCK_SECONDS) / cores

    # A seat in a game costs its bot's time under a budget of hours, and otherwise a part of a game.
    costs = seconds if schedule.hours else np.full(bots, 1 / seats)
    budget = 3600 * schedule.hours if schedule.hours else schedule.games
    budget = budget or table_count(schedule, bots, seats) * schedule.deals_a_table(seats) * seats
    for_field = schedule.share_for_field if schedule.format == "adaptive" else 1
    fewest = max(for_field * budget / costs.sum(), 1)

    # Each simulated final has true ratings of its own, and finds them with independent errors.
    rng, truth = np.random.default_rng(0), _truths(ladder.fit, columns)
    games, errors, more = np.zeros(truth.shape), np.zeros(truth.shape), np.full(truth.shape, fewest)
    for _ in range(1 + _HEATS):
        games += more
        errors += np.sqrt(variance * more) * rng.standard_normal(truth.shape)
        found = truth + errors / games
        shares = _doubts(found, np.sqrt(variance / games), schedule.places_among(bots), seats)
        more = shares * (1 - for_field) * budget / _HEATS / (shares @ costs)[:, None]

    right = place_misses(truth, (-found).argsort()[:, :PODIUM]) <= TOLERANCE
    played = games.mean(0)
    hours = played @ seconds / 3600
    return Forecast(
        bots, played.sum() / seats, fewest, hours, right[:, 0].mean(), right.all(1).mean()
    )


def _variance_of_a_game(fit: Fit, columns: list[int], rows: list[Standing]) -> float:
    """A rating's variance times its games, from the gaps between neighbours in the standings."""
    own, between = fit.covariance[columns, columns], fit.covariance[columns[1:], columns[:-1]]
    parts = 1 / np.array([row.games for row in rows])
    return float(np.median((own[1:] + own[:-1] - 2 * between) / (parts[1:] + parts[:-1])))


def _truths(fit: Fit, columns: list[int]) -> _Floats:
    """`[final, bot]`: true ratings that the ladder allows.

    The ladder's errors spread the field out, and the draws do so again. That would make the places
    look easier to tell apart than they are, so the variance of both is subtracted from the spread.
    """
    drawn = draw_ratings(fit, _FINALS)[:, columns].astype(np.float64)
    drawn -= drawn.mean(1, keepdims=True)
    spread, noise = drawn.var(), drawn.var(0).mean()
    truths: _Floats = drawn * np.sqrt(max(spread - 2 * noise, noise / len(columns)) / spread)
    return truths


def _doubts(ratings: _Floats, errors: _Floats, places: int, seats: int) -> _Floats:
    """`[final, bot]`: each bot's share of the next heat's seats. The nearer a bot is to changing
    places, the larger its share. This approximates the adaptive schedule in closed form, which is
    quick enough for a web page."""
    order = (-ratings).argsort()
    ranked = np.take_along_axis(ratings, order, 1)
    gaps = np.pad(-np.diff(ranked), [(0, 0), (1, 1)], constant_values=np.inf)
    nearest = np.minimum(gaps[:, :-1], gaps[:, 1:])
    nearest[:, places:] = ranked[:, [places - 1]] - ranked[:, places:]
    distances = np.take_along_axis(nearest, order.argsort(), 1) / errors
    weights = np.cosh(0.6 * distances.clip(max=50)) ** -2.0  # close to 4 p (1 - p)
    # No bot has two seats at a table, so where few are in doubt the others fill the rest.
    shares: _Floats = (weights / weights.sum(1, keepdims=True)).clip(max=1 / seats)
    spare = 1 / seats - shares
    unfilled = (1 - shares.sum(1, keepdims=True)).clip(0)
    shares += unfilled * spare / spare.sum(1, keepdims=True).clip(1e-9)
    return shares
