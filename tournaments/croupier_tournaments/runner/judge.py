"""Applies the fault policy to all that a bot has played, in any worker and in earlier runs."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from croupier.wire import FAULT_KINDS
from croupier_server.games.fault_policy import completes_run, fatal_run, out_for
from croupier_server.games.offence import Offence
from croupier_server.terms import Terms
from croupier_tournaments.runner.orders import Bot, Lineup
from croupier_tournaments.sums.part import Forfeits


class Judge:
    """A bot is out after a fatal run at one table, or if it fails the fitness test that follows
    its last fault. Neither depends on when or where a deal was played."""

    def __init__(self, terms: Terms) -> None:
        self._terms = terms
        self._forfeited: defaultdict[tuple[Lineup, Bot], set[int]] = defaultdict(set)
        self._untested: Counter[Bot] = Counter()  # deals forfeited since each bot's last test

    def look_at(self, found: Iterable[Forfeits]) -> dict[Bot, Offence]:
        """Returns the bots that these faults put out."""
        out = {}
        for lineup, bot, numbers, kinds in found:
            self._untested[bot] += len(numbers)
            (forfeited := self._forfeited[lineup, bot]).update(numbers)
            if any(completes_run(forfeited, number, self._terms) for number in numbers):
                out[bot] = out_for(FAULT_KINDS[kinds.most_common(1)[0][0]], self._terms)
        return out

    def take_due_tests(self, all_played: bool) -> list[Bot]:
        """Tests wait for the end of play, except for a bot that is forfeiting whole deals."""
        least = 0 if all_played else fatal_run(self._terms)
        due = [bot for bot, deals in self._untested.items() if deals >= least]
        for bot in due:
            del self._untested[bot]
        return due

    def forget_tables(self) -> None:
        self._forfeited.clear()
