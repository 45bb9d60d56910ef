"""Splits standings by stage. Each stage has its own opponents and its own scale of ratings, so
figures from two stages must not be shown as if they could be compared."""

from dataclasses import replace

from croupier_tournaments.results.standings import Standings, standings
from croupier_tournaments.store import Store


def each_stage(store: Store, overall: Standings) -> list[Standings]:
    """The standings of each stage alone, with all its entrants. The last stage comes first."""
    if len(overall.stages) < 2:
        return [overall]
    return [standings(store, overall.tournament, name) for name in reversed(overall.stages)]


def sections(overall: Standings, stages: list[Standings]) -> list[Standings]:
    """The overall rows in order, grouped by the stage that their figures are from.

    `stages` is from `each_stage`. The figures of a bot that is out cover all stages, so such bots
    form a last section, whose `stages` lists them all.
    """
    if len(stages) < 2:
        return [overall]
    ranked = [row for row in overall.rows if not row.out]
    found = [replace(s, rows=[row for row in ranked if row.stage in s.stages]) for s in stages]
    found.append(replace(overall, rows=[row for row in overall.rows if row.out]))
    return [section for section in found if section.rows]
