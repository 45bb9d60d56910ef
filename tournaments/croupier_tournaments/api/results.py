"""A stored tournament, as plain data."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from croupier.errors import InputError
from croupier.text import not_one_of
from croupier_tournaments.config import DEFAULT_DB
from croupier_tournaments.results.export import export_line
from croupier_tournaments.results.standings import Standings, standings
from croupier_tournaments.store import Store, Tournament


class Results:
    """A tournament's standings at the moment of loading. It keeps no connection open."""

    def __init__(self, store: Store, standings: Standings, one_stage: bool = False) -> None:
        self._db, self._standings, self._one_stage = store.address, standings, one_stage

    @property
    def name(self) -> str:
        return self._standings.tournament.name

    @property
    def standings(self) -> list[dict[str, Any]]:
        """A row for each bot, best first, as in the JSON."""
        rows: list[dict[str, Any]] = self.to_json()["standings"]
        return rows

    @property
    def cycles(self) -> list[dict[str, Any]]:
        """Results that no order of strength fits, as in the JSON. Usually there are none."""
        found: list[dict[str, Any]] = self.to_json()["cycles"]
        return found

    def to_json(self) -> dict[str, Any]:
        """What `croupier standings --format json` prints."""
        return self._standings.to_json()

    def games(
        self,
        *,
        bot: str | None = None,
        opponent: str | None = None,
        result: str | None = None,
        fault: str | None = None,
        all: bool = False,
    ) -> Iterator[dict[str, Any]]:
        """Yields each game in the form that `croupier export` writes, reading the games lazily.

        `result` is "win", "tie" or "loss", for `bot`. `fault` is a kind of fault, or "any". `all`
        includes the games that do not count. If these results are for one stage, only that stage's
        games are given.
        """
        with Store.open(self._db) as store:
            tournament = self._tournament(store)
            for game in store.find_games(
                tournament, bot=bot, opponent=opponent, result=result, fault=fault, uncounted=all
            ):
                if not self._one_stage or game.match.stage in self._standings.stages:
                    yield export_line(tournament, game.match, game.record)

    def moves(
        self, bot: str, *, games: int | None = 200, measure: str | None = None, loss: bool = True
    ) -> Iterator[dict[str, Any]]:
        """A row for each of the bot's moves, with its note, as `croupier moves` gives it.

        `games` is the most games to take, or None for all. `measure` is "money" or "chance".
        """
        # Imported late, because these modules load the solver.
        from croupier_tournaments.results import analysis, moves

        if measure not in (None, *analysis.Measure):
            raise InputError(f"measure: {not_one_of(str(measure), analysis.Measure)}")
        if games is not None and games < 0:
            raise InputError(f"games: cannot be negative, as {games} is")
        with Store.open(self._db) as store:
            asked = analysis.Measure(measure) if measure else None
            stages = self._standings.stages if self._one_stage else None
            chosen = analysis.select(store, self._tournament(store), bot, games, asked, stages)
        return moves.move_rows(chosen.records, chosen.bot, chosen.measure if loss else None)

    def _tournament(self, store: Store) -> Tournament:
        return store.tournament(f"{self.name}@{self._standings.tournament.edition}")

    def __repr__(self) -> str:
        bots, games = len(self._standings.rows), self._standings.games
        return f"<Results of {self.name!r}: {bots} bots, {games} games>"


def load_results(
    db: str | Path = DEFAULT_DB, tournament: str | None = None, *, stage: str | None = None
) -> Results:
    """Loads the tournament NAME or NAME@EDITION, by default the latest, even if it is running."""
    with Store.open(db) as store:
        found = standings(store, store.tournament(tournament), stage)
        return Results(store, found, one_stage=stage is not None)


def standings_of(results: Results) -> Standings:
    """The internal standings, for the commands that show more than the public API has."""
    return results._standings
