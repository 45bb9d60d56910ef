"""Plays trials, milestones and challenges. Each stores its games in a private tournament."""

import time
from dataclasses import replace
from math import inf

from croupier.errors import CroupierError, InputError
from croupier.text import printable
from croupier_server.program import Program
from croupier_tournaments.competition import milestones
from croupier_tournaments.competition.bouts import OWN_BOT, Bout, Score
from croupier_tournaments.competition.challenges import resident_rivals
from croupier_tournaments.competition.competition import Competition
from croupier_tournaments.competition.field import program_of
from croupier_tournaments.competition.file import Milestone
from croupier_tournaments.competition.jobs import Job
from croupier_tournaments.competition.threads.base import JobThread, log
from croupier_tournaments.runner.loop import PlayLoop
from croupier_tournaments.runner.pool import PoolFactory
from croupier_tournaments.sums.spans import Demand, missing

TRIAL_SECONDS, MILESTONE_SECONDS, CHALLENGE_SECONDS = 120, 600, 60
"""After this long a bout begins no more deals, so that a slow bot holds up no other."""


class BoutsThread(JobThread):
    def __init__(self, name: str, kind: str, competition: Competition, pools: PoolFactory) -> None:
        super().__init__(name, kind, competition)
        self._pools = pools
        self._ahead: list[Milestone] = []
        self._season = 0

    def hold(self) -> str:
        if self.kind == "milestone" and self._season != self.competition.season:
            with self.competition.lock:
                self._season = self.competition.season
                self._ahead = self.competition.file.milestones
        self._ahead = [m for m in self._ahead if not milestones.freeze(self.competition, m)]
        return "Paused" if self.competition.paused else ""

    def run(self, job: Job) -> None:
        competition = self.competition
        if not (bout := competition.bouts.get(job.subject)) or bout.score:
            return
        others = len(competition.jobs.waiting(self.kind)) - 1
        self.activity = f"Playing a team's {bout.upload_title}, with {others} more to play"
        bot, wanted = self._program(bout.upload_id), self._opponents(bout)
        opponents = [each for each in wanted if each]
        if not bot:
            score = Score(problem="The upload was refused.")
        elif len(wanted) != competition.file.seats - 1:
            score = Score(problem="The number of seats has changed since it was made.")
        elif opponents != wanted:
            score = Score(problem="Its opponent has been withdrawn.")
        else:
            versions = ", ".join(dict.fromkeys(each.version for each in opponents))
            score = replace(self._play(bout, bot, opponents), opponent_version=versions)
        competition.bouts.settle(bout, score)

    def _opponents(self, bout: Bout) -> list[Program | None]:
        """The opponent for each other seat, or None where it has been withdrawn."""
        competition = self.competition
        if bout.rivals:
            residents = resident_rivals(competition)
            return [self._program(id) if id else residents.get(name) for name, id in bout.rivals]
        baseline = competition.baselines.get(bout.baseline or "")
        opponent = self._program(bout.opponent_id) if bout.opponent_id else baseline
        return [opponent] * (competition.file.seats - 1)

    def _play(self, bout: Bout, bot: Program, opponents: list[Program]) -> Score:
        competition, terms = self.competition, self.competition.file.terms()
        seated = {OWN_BOT: bot} | {f"opponent {n}": each for n, each in enumerate(opponents, 1)}
        programs = {name: replace(program, name=name) for name, program in seated.items()}
        seed = milestones.seed_of(competition, bout)
        recorder = competition.bouts.recorder(bout, terms, seed, programs)
        tournament, stage, table = recorder.tournament, recorder.stage.name, tuple(sorted(programs))
        # The pool is new, because no bot's process may see a deal twice.
        with self._pools(1, background=bool(bout.rivals)) as pool:
            loop = PlayLoop(pool, terms, tournament.secret, seed)
            failed = loop.start(p for p in programs.values() if p.folder or p.image).no_starts
            for (name, _), reason in sorted(failed.items()):
                if name == OWN_BOT:
                    return Score(problem=printable(f"It {reason}"))
                # The opponent's output is private, so only the log gets it.
                if not bout.opponent_id:
                    log.warning("%s: %s %s", self.name, bout.opponent, printable(reason))
                    reason = "did not start"
                return Score(opponent_failure=printable(f"{bout.opponent} {reason}"))
            if not any(entry.out for entry in competition.store.entries(tournament)):
                played = competition.store.played(tournament, stage).get(table, ())
                gaps = missing(played, range(bout.deals))
                loop.demand(programs, stage, [Demand(table, gap) for gap in gaps]).review(recorder)
            seconds = CHALLENGE_SECONDS if bout.rivals else TRIAL_SECONDS
            end = time.monotonic() + (MILESTONE_SECONDS if bout.milestone else seconds)
            for _ in loop.play(recorder):
                self.checkpoint()
                if time.monotonic() > end:
                    # Deals in play are waited for, since the quickest alone are no fair sample.
                    loop.backlog.waiting.clear()
                    end = inf
            recorder.add(logs=loop.finish().logs)
        return competition.bouts.score(bout, tournament)

    def _program(self, upload_id: int) -> Program | None:
        upload = self.competition.uploads.get(upload_id, None)
        if not (upload and upload.submission and upload.submission.accepted):
            return None
        try:
            return program_of(self.competition, upload.submission)
        except InputError as error:
            raise CroupierError(
                f'v{upload.number} of "{upload.team}" can no longer be built: {error}'
            ) from None
