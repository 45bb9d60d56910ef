"""Finds a version's worst moves on the ladder, when its team asks."""

from croupier_tournaments.competition.competition import Competition
from croupier_tournaments.competition.jobs import Job
from croupier_tournaments.competition.threads.base import JobThread
from croupier_tournaments.results.analysis import Analysis, Measure, analyze
from croupier_tournaments.results.public import latest_deals
from croupier_tournaments.store import Entry
from croupier_tournaments.store.games import under_present_names

REVIEW_SIZE = 10
"""A review reads this many deals, and lists at most this many moves."""


class ReviewsThread(JobThread):
    def __init__(self, name: str, kind: str, competition: Competition) -> None:
        super().__init__(name, kind, competition)
        self._done: dict[int, Analysis] = {}  # Reviews take only seconds, so they are not stored.

    def review_of(self, entry: Entry) -> Analysis | None:
        """None until the review is ready. A review of too few games is made again as more come."""
        done = self._done.get(entry.id)
        if not done or done.games < REVIEW_SIZE * done.rules.seats:
            self.competition.jobs.add(self.kind, entry.id)
        return done

    def run(self, job: Job) -> None:
        store, ladder = self.competition.store, self.competition.ladder
        for entry in (each for each in store.entries(ladder) if each.id == job.subject):
            matches = [m for m in store.matches(ladder, entry.name) if entry in m.lineup]
            games = under_present_names(store.deals(latest_deals(matches, REVIEW_SIZE)), [entry])
            before = self._done.get(entry.id)
            if len(games) > (before.games if before else 0):
                review = analyze(games, entry.name, REVIEW_SIZE, ladder.rules, Measure.CHANCE)
                self._done[entry.id] = review
