"""Plays the trials and the milestones, one bout at a time, beside the ladder."""

import logging
import time
from collections import Counter, defaultdict
from dataclasses import replace
from math import inf

from croupier.dice import keyed, new_secret
from croupier.errors import CroupierError, InputError
from croupier.text import printable
from croupier.wire import fault_name
from croupier_server.program import Program
from croupier_tournaments.competition import milestones
from croupier_tournaments.competition.bouts import Bout, Score
from croupier_tournaments.competition.competition import Competition
from croupier_tournaments.competition.field import program_of
from croupier_tournaments.competition.threads.loop import Loop
from croupier_tournaments.results.yardstick import yardstick_failure
from croupier_tournaments.runner.loop import PlayLoop
from croupier_tournaments.runner.pool import LocalPool
from croupier_tournaments.sums.part import GameRow, Part, unpack
from croupier_tournaments.sums.spans import Demand

TRIAL_SECONDS, MILESTONE_SECONDS = 120, 600
"""After this long a bout is cut short, so that a slow bot holds up no other."""
_BOT = "bot"  # first in order of name, so bit 0 of a game's masks

log = logging.getLogger(__name__)


class BoutsLoop(Loop):
    name = "Trials and milestones"

    def __init__(self, competition: Competition) -> None:
        super().__init__()
        self._competition, self._ahead = competition, list(competition.file.milestones)
        self._tries: Counter[int] = Counter()

    def step(self) -> None:
        competition = self._competition
        self._ahead = [each for each in self._ahead if not milestones.freeze(competition, each)]
        waiting = [] if competition.paused else competition.bouts.waiting()
        if not waiting:
            self.activity = "Paused" if competition.paused else "Idle"
            self.recovered()
            return
        bout = min(waiting, key=lambda each: self._tries[each.id])  # a failing one lets others pass
        self.activity = f"Playing upload {bout.upload_id}, with {len(waiting) - 1} more to play"
        self._tries[bout.id] += 1
        if score := self._play(bout):
            competition.bouts.settle(bout, score)
            self.progressed()
        del self._tries[bout.id]

    def _play(self, bout: Bout) -> Score | None:
        """None if it was interrupted."""
        competition = self._competition
        try:
            bot = self._program(bout.upload_id)
            own = self._program(bout.opponent_id) if bout.opponent_id else None
        except _RefusedError:
            return Score(problem="The upload was refused.")
        if not (opponent := own or competition.baselines.get(bout.baseline or "")):
            return Score(problem="That baseline has been withdrawn.")
        score = self._meet(bout, bot, opponent)
        return score and replace(score, opponent_version=opponent.version)

    def _meet(self, bout: Bout, bot: Program, opponent: Program) -> Score | None:
        competition, terms = self._competition, self._competition.file.terms()
        seated = {_BOT: bot} | {f"opponent {n}": opponent for n in range(1, terms.rules.seats)}
        programs = {name: replace(program, name=name) for name, program in seated.items()}
        who = f'the baseline "{bout.baseline}"' if bout.baseline else "the playing version"
        seed = self._seed(bout)
        end = time.monotonic() + (MILESTONE_SECONDS if bout.milestone else TRIAL_SECONDS)
        parts: list[Part] = []
        with LocalPool(1) as pool:  # of its own, since no bot's process may see a deal twice
            loop = PlayLoop(pool, terms, new_secret(seed), seed)
            started = loop.start(p for p in programs.values() if p.folder or p.image)
            for (name, _), reason in started.no_starts.items():
                if name == _BOT:
                    return Score(problem=printable(f"It {reason}"))
                if bout.baseline:  # its output is private, so only the host's log has it
                    log.warning("%s: %s %s", self.name, who, printable(reason))
                    reason = "did not start"
                return Score(opponent_failure=printable(f"{who} {reason}"))
            demand = Demand(tuple(sorted(programs)), range(wanted := bout.deals))
            finished: set[int] = set()
            for report in loop.demand(programs, "bout", [demand]).play():
                parts += report.parts
                finished.update(number for part in report.parts for number in part.numbers)
                if self.stopping.is_set() or competition.paused:
                    return None
                if finished and time.monotonic() > end:
                    # Short games finish first, so they alone are no fair sample. Every deal up to
                    # the last that has finished is waited for.
                    wanted, end = max(finished) + 1, inf
                if finished.issuperset(range(wanted)):
                    break
        games = [GameRow._make(game) for part in parts for game in part.games]
        score = score_of([game for game in games if game.number < wanted], terms.rules.seats, who)
        return replace(score, cut_short=wanted < bout.deals)

    def _seed(self, bout: Bout) -> int | None:
        """A milestone's is the same for every team, and as secret as the final's dice.

        Without a seed the dice would depend on the bots' versions. With one they depend only on
        the names at the table, which are the same in every bout.
        """
        if not bout.milestone:
            return None
        key = keyed(self._competition.final.secret, f"milestone\n{bout.milestone}\n{bout.baseline}")
        return int.from_bytes(key[:8], signed=True)

    def _program(self, id: int) -> Program:
        upload = self._competition.uploads.get(id, None)
        if not (upload and upload.submission and upload.submission.accepted):
            raise _RefusedError
        try:
            return program_of(self._competition, upload.submission)
        except InputError as error:
            raise CroupierError(f"upload {id} can no longer be built: {error}") from None


class _RefusedError(Exception):
    pass


def score_of(games: list[GameRow], seats: int, opponent: str) -> Score:
    """From one or more whole deals. `opponent` names it in the reason for no verdict."""
    shares: defaultdict[int, float] = defaultdict(float)
    own, others, first = Counter[str](), Counter[str](), ""
    for game in games:
        shares[game.number] += (game.won & 1) / max(1, game.won.bit_count()) / seats
        for fault in (record := unpack(game.record)).faults if game.faulted else ():
            if record.seats[fault.seat] == _BOT:
                own[fault_name(fault.kind)] += 1
                first = first or printable(f"{fault.message}\n{fault.log_tail}").strip()
            else:
                others[fault_name(fault.kind)] += 1
    spoiled = {game.number for game in games if game.faulted > 1}
    if failure := yardstick_failure(opponent, len(spoiled), len(shares), others):
        score = Score(opponent_failure=failure)
    else:
        score = Score.of([shares[number] for number in shares.keys() - spoiled], seats)
    return replace(score, faults=dict(own), first_fault=first, opponent_faults=others.total())
