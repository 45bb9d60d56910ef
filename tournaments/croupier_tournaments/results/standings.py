"""Standings, made from the sums that the store keeps for each match."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from croupier.errors import InputError
from croupier.text import not_one_of
from croupier.wire import rules_to_json
from croupier_server.program import is_remote
from croupier_tournaments.results.adjusted import Share
from croupier_tournaments.results.cycles import CycleStep, cycles
from croupier_tournaments.results.ranks import rank_ranges, top_chances
from croupier_tournaments.results.ratings import Fit, Rating, fit_deals
from croupier_tournaments.results.stage_sums import StageSums
from croupier_tournaments.store import Entry, Stage, Store, Tournament
from croupier_tournaments.store.matches import SET_ASIDE, Sums, counted_in
from croupier_tournaments.sums.tally import SUMS, WHOLE_WIN

_Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Standing:
    """A bot's row in the standings. The figures are from the last stage that the bot reached."""

    rank: int
    name: str
    games: int
    win_share: float
    mean_money: float
    rating: float
    rating_low: float
    rating_high: float
    faults: int
    best_rank: int
    worst_rank: int
    decisions: int
    seconds: float
    version: str
    stage: str
    out: str = ""
    """Why the bot was put out, or "". If out, it has no rating, and its games do not count."""
    adjusted_win_share: float | None = None
    """The luck-adjusted win share. None unless luck is known for all of the stage's games."""
    adjusted_low: float | None = None
    adjusted_high: float | None = None
    chance_first: float = 0.0
    """The chance that the bot truly is the strongest in the last stage."""

    @property
    def remote(self) -> bool:
        """Whether the bot is remote, and so was not held to the limits of the launched bots."""
        return is_remote(self.version)


class Meeting(NamedTuple):
    """The games that a bot shared with an opponent."""

    games: int
    score: float
    """The bot's share of the two bots' wins in those games, or 0.5 if neither won any."""


class Cycle(NamedTuple):
    """Results that no order of strength fits: the steps lead back to the first bot."""

    stage: str
    steps: list[CycleStep]


@dataclass(frozen=True)
class Standings:
    tournament: Tournament
    stages: list[str]
    ranked_by: str
    """What ranks the last stage: "win_share", "rating", or either with the prefix "adjusted_"."""
    finished: bool
    games: int
    decisions: int
    rows: list[Standing]
    head_to_head: Mapping[str, dict[str, Meeting]]
    """`[bot][opponent]`, only for the pairs that met."""
    excluded: dict[str, str]
    """Why each bot that is entered and not ranked is left out."""
    cycles: list[Cycle]
    """Empty unless the field is clearly not transitive."""
    rated: list[str]
    """The bots of the last stage, as `fit` numbers them."""
    fit: Fit = field(compare=False, repr=False)

    @property
    def adjusted(self) -> bool:
        return any(row.adjusted_win_share is not None for row in self.rows)

    def records(self) -> list[dict[str, Any]]:
        """The rows for JSON and CSV. The columns `out` and `remote` appear only if some bot is out
        or remote, and the adjusted figures only if the tournament asks for them."""
        unused = set() if any(row.out for row in self.rows) else {"out"}
        unused.update(() if self.tournament.luck else Share._fields)
        unused.update(() if any(row.remote for row in self.rows) else ["remote"])
        rows = (asdict(row) | {"remote": row.remote} for row in self.rows)
        return [{key: value for key, value in row.items() if key not in unused} for row in rows]

    def to_json(self) -> dict[str, Any]:
        return {
            "tournament": self.tournament.name,
            **rules_to_json(self.tournament.rules),
            "commitment": self.tournament.commitment,
            "stages": self.stages,
            "finished": self.finished,
            "ranked_by": self.ranked_by,
            "games": self.games,
            "decisions": self.decisions,
            "standings": self.records(),
            "head_to_head": {
                name: {other: meeting._asdict() for other, meeting in met.items()}
                for name, met in self.head_to_head.items()
            },
            "excluded": self.excluded,
            "cycles": [
                {"stage": stage, "steps": [step._asdict() for step in steps]}
                for stage, steps in self.cycles
            ],
        }


def standings(store: Store, tournament: Tournament, stage: str | None = None) -> Standings:
    """The standings of one stage, or overall, where bots that went further rank higher."""
    sums = store.sums(tournament)
    stages = [each for each in sums.stages if each.position is not None]
    if stage is not None:
        names = [each.name for each in stages]
        stages = [each for each in stages if each.name.casefold() == stage.casefold()]
        if not stages:
            raise InputError(f"stage {not_one_of(stage, names)}")
    ranked = sorted((entry for entry in sums.entries if entry.counts), key=lambda e: e.name)
    met, beat = np.zeros((2, len(ranked), len(ranked)))
    rows: list[Standing] = []
    games = decisions = 0
    found: list[Cycle] = []
    ranked_by, rated, last_fit = "win_share", [], fit_deals(0, [])
    for each in reversed(stages):
        entrants = counted_in(each, ranked)
        results = StageSums(sums, each, entrants, tournament)
        fit, names = results.fit(), [entry.name for entry in entrants]
        if each is stages[-1]:
            ranked_by, rated, last_fit = results.ranked_by, names, fit
        found += [Cycle(each.name, steps) for steps in cycles(fit, names)]
        stage_rows = list(_rows(results, fit, each, entrants))
        rows += _ranked(stage_rows, results.leads(), results.ranked_by, ahead=rows)
        games += sum(row.games for row in stage_rows) // tournament.rules.seats
        decisions += sum(row.decisions for row in stage_rows)
        at = np.flatnonzero(np.isin([e.id for e in ranked], [e.id for e in entrants]))
        for total, part in zip((met, beat), results.meetings(), strict=True):
            total[np.ix_(at, at)] += part
    out = list(_out_rows(sums, stages, stage is None, len(rows) + 1, tournament.rules.seats))
    return Standings(
        tournament,
        [each.name for each in stages],
        ranked_by,
        bool(stages) and all(each.finished for each in stages),
        games,
        decisions,
        rows + out,
        _head_to_head([entry.name for entry in ranked], met, beat) | {row.name: {} for row in out},
        {
            entry.name: "disqualified" if entry.disqualified else entry.no_start
            for entry in sums.entries
            if entry.current
            and (entry.disqualified or entry.no_start)
            and all(row.name != entry.name for row in out)
        },
        found,
        rated,
        last_fit,
    )


def _rows(
    results: StageSums, fit: Fit, stage: Stage, entrants: Sequence[Entry]
) -> Iterator[Standing]:
    shares, totals = results.shares(), results.totals()
    ranks, chances = rank_ranges(fit), top_chances(fit)
    if stage.format == "adaptive" and entrants:
        # The adaptive format picks its contenders partly for their luck against the field, and
        # their games against each other do not correct that error. So a rating with less than the
        # median variance gets a quarter of the difference added.
        own = fit.covariance.diagonal()
        fit = fit._replace(covariance=fit.covariance + np.diag((np.median(own) - own).clip(0) / 4))
    ratings = fit.intervals()
    for at, entry in enumerate(entrants):
        row = _standing(entry, stage.name, totals[at], ratings[at], ranks[at])
        row = replace(row, chance_first=round(float(chances[at, 0]), 3))
        yield replace(row, **shares[at]._asdict()) if shares else row


def _out_rows(
    sums: Sums, stages: list[Stage], overall: bool, rank: int, seats: int
) -> Iterator[Standing]:
    """The rows of the bots that were put out, or that have played and now fail to start."""
    names = [stage.name for stage in stages]
    for entry in sorted(sums.entries, key=lambda entry: entry.name):
        if not entry.current or entry.counts or entry.disqualified:
            continue
        total: Counter[str] = Counter()
        reached, id = names[:1], str(entry.id)
        for stage, lineup, deals, scores, _ in sums.matches:
            wanted = stage in names or (overall and SET_ASIDE not in stage)
            if wanted and id in (ids := lineup.split()):
                position, table = ids.index(id), json.loads(scores)
                total.update({name: table[name][position] for name in SUMS}, games=deals * seats)
                reached += [stage] * (stage in names)
        if total or (overall and entry.out):
            last = max(reached, key=names.index, default="")
            row = _standing(entry, last, total, Rating(0.0, 0.0, 0.0), (rank, rank))
            yield replace(row, rank=rank, out=entry.out or "no longer starts")


def _standing(
    entry: Entry, stage: str, total: Mapping[str, float], rating: Rating, ranks: tuple[int, int]
) -> Standing:
    games = max(total["games"], 1)
    return Standing(
        rank=0,
        name=entry.name,
        games=int(total["games"]),
        win_share=total["wins"] / (WHOLE_WIN * games),
        mean_money=total["money"] / games,
        rating=round(rating.rating, 2),
        rating_low=round(rating.low, 2),
        rating_high=round(rating.high, 2),
        faults=int(total["faults"]),
        best_rank=ranks[0],
        worst_rank=ranks[1],
        decisions=int(total["decisions"]),
        seconds=total["microseconds"] / 1e6,
        version=entry.version,
        stage=stage,
    )


def _ranked(
    rows: list[Standing], leads: Mapping[str, float], ranked_by: str, ahead: list[Standing]
) -> list[Standing]:
    """Ranks `rows` behind `ahead`, the bots that reached a later stage. Equals share a rank."""

    def merit(row: Standing) -> tuple[float, ...]:
        first = row.rating if ranked_by.endswith("rating") else getattr(row, ranked_by)
        return row.games > 0, first, row.win_share, leads[row.name]

    gone_on = {row.name for row in ahead}
    ranked: list[Standing] = []
    for row in sorted((r for r in rows if r.name not in gone_on), key=merit, reverse=True):
        tied = ranked and merit(row) == merit(ranked[-1])
        rank = ranked[-1].rank if tied else len(ahead) + len(ranked) + 1
        best, worst = max(min(row.best_rank, rank), len(ahead) + 1), max(row.worst_rank, rank)
        chance = 0.0 if ahead else row.chance_first
        ranked.append(
            replace(row, rank=rank, best_rank=best, worst_rank=worst, chance_first=chance)
        )
    return ranked


def _head_to_head(names: list[str], met: _Floats, beat: _Floats) -> dict[str, dict[str, Meeting]]:
    np.fill_diagonal(met, 0)
    decided = beat + beat.T
    scores = np.divide(beat, decided, out=np.full_like(beat, 0.5), where=decided > 0)
    return {
        name: {
            other: Meeting(games, score)
            for other, games, score in zip(names, its_games, its_scores, strict=True)
            if games
        }
        for name, its_games, its_scores in zip(
            names, met.astype(np.int64).tolist(), scores.tolist(), strict=True
        )
    }
