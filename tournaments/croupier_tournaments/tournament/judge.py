"""The one rule that puts a bot out, for tournaments, the ladder and the final.

A bot is out when it faults in more than `limits.restarts` games in a row: in stored deals of one
table, in order of their numbers, or in the trial that follows its last fault. Neither depends on
when or where a deal was played. Counts kept here only bring a trial forward.
"""

from collections import Counter
from collections.abc import Callable, Iterator

from croupier.wire import FAULT_KINDS, fault_name
from croupier_server.terms import Terms
from croupier_tournaments.runner.dispatch import Session
from croupier_tournaments.runner.task import Bot, Report, bot_of, put_out
from croupier_tournaments.store.recorder import Recorder
from croupier_tournaments.sums.forfeits import fatal_run, forfeited_deals, longest_run
from croupier_tournaments.sums.part import Part


class Judge:
    """Records a session's reports, and puts out those of its bots that the rule says."""

    def __init__(
        self, recorder: Recorder, session: Session, terms: Terms, note: Callable[[str], None]
    ) -> None:
        self._recorder, self._session, self._note = recorder, session, note
        self._store, self._tournament = recorder.store, recorder.tournament
        self._restarts, self._run = terms.limits.restarts, fatal_run(terms)
        self._forfeits: Counter[Bot] = Counter()  # of whole deals, by each bot that is due a trial
        self._on_trial: set[Bot] = set()

    def play(self, review: bool) -> Iterator[int]:
        """Plays the session out, with its trials. Yields the number of new games at each report."""
        if review:
            self._review()
        yield 0
        while True:
            yield from map(self._record, self._session.reports())
            if not sum(map(self._hold_trial, list(self._forfeits))):
                return

    def _review(self) -> None:
        """Takes up the faults that were stored before, since a run may have ended at any moment."""
        for match in self._store.matches(self._tournament):
            if match.counts and match.stage == self._recorder.stage.name:
                lineup = tuple((entry.name, entry.version) for entry in match.lineup)
                for position, kinds in enumerate(match.tally.fault_kinds):
                    if kinds:
                        self._forfeits[lineup[position]] += 0
                    if kinds.total() >= self._run * len(lineup):
                        self._check_run(lineup, position, range(match.played[-1].stop), kinds)

    def _record(self, report: Report) -> int:
        """Returns how many new games were stored."""
        games = self._recorder.add(report.parts, report.logs)
        for part in report.parts:
            self._look_at(part)
        for bot, offence in report.trials.items():
            self._on_trial.discard(bot)
            if offence:
                self._put_out(bot, fault_name(offence.kind))
        for bot in report.stuck.union(b for b, n in self._forfeits.items() if n >= self._run):
            self._hold_trial(bot)
        return games

    def _look_at(self, part: Part) -> None:
        for position, kinds in enumerate(part.tally.fault_kinds):
            if kinds:
                deals = forfeited_deals(part, position)
                self._forfeits[part.lineup[position]] += len(deals)
                if deals:
                    near = range(min(deals) - self._run, max(deals) + self._run)
                    self._check_run(part.lineup, position, near, kinds)

    def _check_run(
        self, lineup: tuple[Bot, ...], position: int, numbers: range, kinds: Counter[str]
    ) -> None:
        stage = self._recorder.stage.name
        deals = self._store.forfeited_deals(self._tournament, stage, lineup, position, numbers)
        if longest_run(deals) >= self._run:
            self._put_out(lineup[position], kinds.most_common(1)[0][0])

    def _plays(self, bot: Bot) -> bool:
        program = self._session.programs.get(bot[0])
        return program is not None and bot_of(program) == bot

    def _hold_trial(self, bot: Bot) -> bool:
        if bot in self._on_trial:
            return False
        del self._forfeits[bot]
        if not self._plays(bot) or self._session.programs[bot[0]].remote:
            return False
        self._on_trial.add(bot)
        self._session.hold_trial(self._session.programs[bot[0]])
        return True

    def _put_out(self, bot: Bot, kind: str) -> None:
        reason = f"faulted in more than {self._restarts} games in a row ({kind})"
        if self._store.put_out(self._tournament, bot, reason):
            self._note(f'"{bot[0]}" is out: it {reason}. Its games no longer count for the others.')
        if self._plays(bot):
            self._session.dismiss([bot[0]], put_out(FAULT_KINDS[kind]))
