"""Finds a version's worst moves on the ladder, when its team asks."""

import threading
from math import ceil

from croupier_tournaments.competition.competition import Competition
from croupier_tournaments.competition.finder import PAGE, Search, find
from croupier_tournaments.competition.threads.loop import Loop
from croupier_tournaments.results.analysis import Analysis, Measure, analyze
from croupier_tournaments.store import Entry

GAMES, _WORST = 20, 8
_PLACES = 10
"""The games come from this many places in the version's list, to cover several opponents."""


class ReviewsLoop(Loop):
    """A review is kept in memory only, since it takes seconds to make again."""

    name = "Reviews"

    def __init__(self, competition: Competition) -> None:
        super().__init__()
        self._competition, self._lock = competition, threading.Lock()
        self._asked: dict[int, Entry] = {}
        self._done: dict[int, Analysis] = {}

    def review_of(self, entry: Entry) -> Analysis | None:
        """None until the review is ready. One of fewer than GAMES games is redone as more come."""
        with self._lock:
            if (done := self._done.get(entry.id)) is None or done.games < GAMES:
                self._asked[entry.id] = entry
            return done

    def step(self) -> None:
        with self._lock:
            entry = self._asked.pop(next(iter(self._asked))) if self._asked else None
        self.activity = "Reviewing" if entry else "Idle"
        if entry:
            self._review(entry)
            self.progressed()

    def _review(self, entry: Entry) -> None:
        store, ladder = self._competition.store, self._competition.ladder
        asked = store, ladder, store.entries(ladder), Search(entry.name, version=entry.version)
        total, before = find(*asked, 1).total, self._done.get(entry.id)
        if total > (before.games if before else 0):
            whole = max(1, total // PAGE)
            pages = range(1, whole + 1, ceil(whole / _PLACES))
            each = ceil(GAMES / len(pages))
            games = [game for page in pages for game in find(*asked, page).games[:each]][:GAMES]
            self._done[entry.id] = analyze(games, entry.name, _WORST, ladder.rules, Measure.CHANCE)
