"""Plays one stage of a tournament: the tables that are drawn, and then each further heat."""

import time
from itertools import chain

from croupier.errors import InputError
from croupier_tournaments.runner.loop import PlayLoop
from croupier_tournaments.runner.orders import Report, bot_of
from croupier_tournaments.schedule.stage import StageTables
from croupier_tournaments.schedule.tables import Table
from croupier_tournaments.store.recorder import Recorder
from croupier_tournaments.sums.spans import Spans
from croupier_tournaments.tournament import resume
from croupier_tournaments.tournament.interim import Interim
from croupier_tournaments.tournament.observer import UnderWay
from croupier_tournaments.tournament.run_context import RunContext

_TAIL = 8  # Where heats overlap, the next is drawn when 1 / _TAIL of the last is left.


class StageRun:
    def __init__(self, run: RunContext, recorder: Recorder, tables: StageTables) -> None:
        self._run, self._recorder, self._tables = run, recorder, tables
        self._name = recorder.stage.name
        self._results = Interim(run.store, run.tournament, self._name)
        self._saved_at = 0.0
        self._shown: tuple[int, int] | None = None
        self._done = self._total = 0  # games

    def play(self) -> bool:
        """Returns whether the stage has ended. It stops short if a bot is put out."""
        run, tables, stage = self._run, self._tables, self._recorder.stage
        revealed, played = run.tournament.revealed, self._count_games()
        if (deals := tables.deals(played)) > tables.schedule.deals_a_table(tables.seats):
            run.observer.note(f"Tables have played up to {deals:,} deals, so all do.")
        if self._done < self._total and revealed:
            raise resume.closed(run.tournament)
        if stage.heats and not stage.finished and not run.has_played:
            tables.spend(tables.schedule.spare_seconds)  # The last run may have been killed.
        if self._done < self._total or not (stage.finished or revealed):
            run.count_stages_up_to(self._name)
            if not self._play_heats():
                return False
        problem = "" if revealed else tables.problem(self._played())
        self._recorder.save_stage(heats=tables.heats, finished=not problem)
        if problem:
            raise InputError(f'"{self._name}" cannot be finished: {problem}')
        return True

    def _play_heats(self) -> bool:
        tables, entered, first = self._tables, len(self._tables.names), True
        while first or tables.next_heat(self._results):
            self._spend_time(save=True)
            played = self._count_games()
            self._show()
            for loop, demands in self._run.shares(tables, played):
                loop.demand(self._run.plan.programs, self._name, demands)
                if first:
                    loop.review(self._recorder)
                self._play_on(loop)
            self._run.observer.waiting(None)
            self._spend_time(save=True)
            if len(tables.names) < entered:
                return False
            first = False
        self._count_games()
        self._show()  # A stage with a budget may have ended short of it.
        return True

    def _play_on(self, loop: PlayLoop) -> None:
        """Plays until the loop has nothing left, or the stage's time is up."""
        under_way, last_heat = UnderWay(loop), self._total - self._done
        for report in chain([Report()], loop.play(self._recorder)):
            under_way.add(report)
            self._spend_time()
            self._done += report.new_games
            self._drop_those_out(loop)
            if report.new_games:
                self._run.has_played = True
                self._show(under_way.games())
            if (left := self._total - self._done) > 0:
                if self._tables.seconds_left == 0:
                    self._cut_short(loop)
                elif left <= last_heat // _TAIL and self._may_overlap:
                    last_heat = self._add_next_heat(loop)
            self._run.observer.waiting(loop.wait())

    def _drop_those_out(self, loop: PlayLoop) -> None:
        tables, programs = self._tables, self._run.plan.programs
        still_in = [name for name in tables.names if bot_of(programs[name]) not in loop.out]
        if len(still_in) < len(tables.names):
            tables.names = still_in
            self._count_games()
            if tables.heats and self._run.plan.redraws(tables.schedule):
                loop.backlog.waiting.clear()

    def _cut_short(self, loop: PlayLoop) -> None:
        """Drops the games in play. Remote bots finish theirs, as they could not dial in again."""
        loop.backlog.waiting.clear()
        self._total = self._done
        if loop is self._run.local:
            self._recorder.add(logs=loop.finish().logs)
            loop.review(self._recorder)  # so that the fitness tests that are due still run

    @property
    def _may_overlap(self) -> bool:
        """Whether a heat may be drawn before the last has ended. That keeps the workers busy, but
        makes the draw depend on timing."""
        fixed = self._run.plan.repeatable and not self._tables.schedule.hours
        return self._tables.has_budget and not (fixed or self._run.remote)

    def _add_next_heat(self, loop: PlayLoop) -> int:
        """Adds the next heat to the games in play, and returns how many games the heat has."""
        tables = self._tables
        drawn = {tuple(table): (numbers,) for table, numbers in tables.demands({})}
        tables.next_heat(self._results)
        self._spend_time(save=True)
        loop.demand(self._run.plan.programs, self._name, demands := list(tables.demands(drawn)))
        self._total += (games := tables.seats * sum(len(each.numbers) for each in demands))
        return games

    def _played(self) -> dict[Table, Spans]:
        return self._run.store.played(self._run.tournament, self._name)

    def _count_games(self) -> dict[Table, Spans]:
        """Counts from the store, and returns the deals that each table has played."""
        self._done, self._total = self._tables.games(played := self._played())
        return played

    def _spend_time(self, save: bool = False) -> None:
        """Counts time against the stage's budget. A budget of hours is saved often, so that a kill
        loses at most `spare_seconds` of the count."""
        schedule, now = self._tables.schedule, time.monotonic()
        self._tables.spend(self._run.take_seconds())
        if save or (schedule.hours and now - self._saved_at > schedule.spare_seconds / 2):
            self._recorder.save_stage(heats=self._tables.heats, finished=False)
            self._saved_at = now

    def _show(self, under_way: float = 0.0) -> None:
        games = self._done, max(self._done, self._tables.outlook(self._done, self._total))
        if self._total and games != self._shown:
            self._shown = games
            self._run.observer.progress(self._name, *games, under_way, self._tables.seconds_left)
