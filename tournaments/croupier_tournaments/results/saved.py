"""The public results of a closed tournament with one stage, computed once and stored.

Each bot's figures have a row of their own, so a page reads only what it shows.
"""

import json
import zlib
from collections.abc import Iterator, Mapping
from dataclasses import asdict
from typing import Any

from sqlalchemy import select

from croupier_tournaments.results.cycles import CycleStep
from croupier_tournaments.results.podium import Place, Podium
from croupier_tournaments.results.public import Profile, PublicResults
from croupier_tournaments.results.ratings import fit_deals
from croupier_tournaments.results.standings import Cycle, Meeting, Standing, Standings
from croupier_tournaments.store import Store, Tournament
from croupier_tournaments.store.schema.seasons import saved_results

SAMPLE, SAMPLE_OF_A_BOT = 60, 30
"""The most games that a sample of the saved results can have."""

_WHOLE = ""
_PLAIN = "stages", "ranked_by", "finished", "games", "decisions", "excluded", "rated"


def rows_to_save(results: PublicResults, podium: Podium | None) -> list[dict[str, object]]:
    """The rows for the table `saved_results`."""
    table = results.standings
    parts: dict[str, object] = {
        _WHOLE: {key: getattr(table, key) for key in _PLAIN}
        | {
            "rows": list(map(asdict, table.rows)),
            "cycles": table.cycles,
            "podium": podium and _podium_to_json(podium),
            "sample": results.sampled_deals(SAMPLE),
        }
    }
    for name in results.rows:
        [profile] = results.profiles(name)
        parts[name] = {
            "met": table.head_to_head[name],
            "seat_win_shares": profile.seat_win_shares,
            "faults": profile.faults,
            "sample": results.sampled_deals(SAMPLE_OF_A_BOT, name),
        }
    return [
        {"tournament_id": table.tournament.id, "bot": bot, "data": _packed(part)}
        for bot, part in parts.items()
    ]


class SavedResults(PublicResults):
    """Results read from `saved_results`. The fit is empty, since all that it yields is saved."""

    def __init__(self, store: Store, tournament: Tournament) -> None:
        self.store, self.tournament = store, tournament
        whole = self.part(_WHOLE)
        self.rows = {row["name"]: Standing(**row) for row in whole["rows"]}
        self.standings = Standings(
            tournament,
            rows=list(self.rows.values()),
            head_to_head=_Meetings(self),
            cycles=[
                Cycle(stage, list(map(CycleStep._make, steps))) for stage, steps in whole["cycles"]
            ],
            fit=fit_deals(0, []),
            **{key: whole[key] for key in _PLAIN},
        )
        self.stages = self.sections = [self.standings]
        self.podium: Podium | None = None
        if saved := whole["podium"]:
            places = [
                Place(number, [self.rows[name] for name in names], chance)
                for number, names, chance in saved["places"]
            ]
            self.podium = Podium(**saved | {"places": places})

    def part(self, bot: str) -> Any:
        query = select(saved_results.c.data).filter_by(tournament_id=self.tournament.id, bot=bot)
        with self.store.reading() as connection:
            return json.loads(zlib.decompress(connection.execute(query).scalar_one()))

    def profiles(self, name: str) -> list[Profile]:
        part = self.part(name)
        met = {other: Meeting(*part["met"][other]) for other in self.rows if other in part["met"]}
        return [Profile(self.rows[name], met, part["seat_win_shares"], part["faults"])]

    def sampled_deals(self, most: int, bot: str | None = None) -> list[tuple[int, int]]:
        deals = self.part(bot or _WHOLE)["sample"][: most // self.tournament.rules.seats]
        return [(match, number) for match, number in deals]


class _Meetings(Mapping[str, dict[str, Meeting]]):
    """The head-to-head results, read for one bot at a time."""

    def __init__(self, results: SavedResults) -> None:
        self._results = results

    def __getitem__(self, name: str) -> dict[str, Meeting]:
        if name not in self._results.rows:
            raise KeyError(name)
        return {other: Meeting(*each) for other, each in self._results.part(name)["met"].items()}

    def __iter__(self) -> Iterator[str]:
        return iter(sorted(self._results.rows))

    def __len__(self) -> int:
        return len(self._results.rows)


def _podium_to_json(podium: Podium) -> dict[str, object]:
    places = [(n, [row.name for row in rows], chance) for n, rows, chance in podium.places]
    return podium._asdict() | {"places": places}


def _packed(part: object) -> bytes:
    return zlib.compress(json.dumps(part, separators=(",", ":")).encode())
