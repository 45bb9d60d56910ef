"""The pages about one tournament, the same on disk and on a live site."""

import json
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from croupier.record import game_id
from croupier.v1.match_pb2 import GameRecord
from croupier_app.web.chances import add_chances
from croupier_app.web.commands import installing
from croupier_app.web.frames import replay_of
from croupier_app.web.rendering import for_spreadsheets, render
from croupier_app.web.scale import Scale
from croupier_tournaments.results.csv import standings_csv
from croupier_tournaments.results.fault_reports import FaultReport
from croupier_tournaments.results.podium import Podium
from croupier_tournaments.results.public import PublicResults

HEAT_MAP_BOTS = 64


def as_json(value: object) -> bytes:
    return json.dumps(value, separators=(",", ":"), allow_nan=False).encode()


@dataclass(frozen=True)
class ResultPages:
    published: PublicResults
    surroundings: Mapping[str, object]
    """The template variables that base.html and results.html need."""
    podium: Podium | None = None
    """None unless the tournament is a competition's final."""

    def standings(self) -> bytes:
        podium = self.podium if self.podium and self.podium.places else None
        sections = self.published.sections
        return self._render("standings", sections=sections, Scale=Scale, podium=podium)

    def standings_csv(self) -> bytes:
        return for_spreadsheets(standings_csv(self.published.standings))

    def standings_json(self) -> bytes:
        return as_json(self.published.standings.to_json())

    def head_to_head(self) -> bytes:
        return self._render("head_to_head", stages=self.published.stages, most=HEAT_MAP_BOTS)

    def replays(self, games: Sequence[GameRecord]) -> bytes:
        return self._render("replays", games=games)

    def dice(self, site: str = "") -> bytes:
        """Given a live site's URL, the page also says how to install Croupier from that site."""
        return self._render("dice", site=site, installing=installing(site) if site else [])

    def rules(self) -> bytes:
        """A report's rules page. A live site uses another, which also explains the competition."""
        return self._render("report_rules")

    def bot(
        self,
        name: str,
        games: Sequence[GameRecord],
        graph: object = None,
        titles: Mapping[str, str] | None = None,
    ) -> bytes:
        """Only a live site has `titles` for the bot's versions, and only its ladder has a `graph`
        of the rating over time."""
        profiles = self.published.profiles(name)
        return self._render("bot", profiles=profiles, games=games, graph=graph, titles=titles or {})

    def history(self, graph: object) -> bytes:
        return self._render("history", graph=graph)

    def game(
        self,
        record: GameRecord,
        noted_seats: Collection[int] = (),
        advice: bool = False,
        faults: Sequence[FaultReport] = (),
    ) -> bytes:
        """With `noted_seats` or `faults`, the page is private: do not show it to the public."""
        replay = replay_of(record, noted_seats)
        if self.published.tournament.luck:
            add_chances(replay["frames"], record, advice)
        return self._render("game", record=record, replay=replay, faults=faults)

    def _render(self, template: str, **context: object) -> bytes:
        published = self.published
        return render(
            template,
            **self.surroundings,
            **context,
            standings=published.standings,
            staged=len(published.stages) > 1,
            tournament=published.tournament,
            ranked=published.rows,
            game_id=game_id,
        )
