"""Looks for copies among the playing versions, whenever the organiser asks to see them."""

from croupier_tournaments.competition.copies.pairs import Likenesses, likenesses
from croupier_tournaments.competition.copies.subjects import our_bots, team_bots
from croupier_tournaments.competition.copies.traits import Subject, examine
from croupier_tournaments.competition.jobs import Job
from croupier_tournaments.competition.threads.base import JobThread


class CopiesThread(JobThread):
    found: Likenesses | None = None
    """The result of the last comparison, which may be of versions that no longer play."""
    _compared: object = None

    def ask(self) -> bool:
        """Returns whether `found` covers the playing versions. If not, a comparison is queued."""
        if not (current := self._identity(team_bots(self.competition)) == self._compared):
            self.competition.jobs.add(self.kind)
        return current

    def run(self, job: Job) -> None:
        teams, traits = team_bots(self.competition), []
        subjects = teams and teams + our_bots()
        for number, subject in enumerate(subjects, 1):
            self.activity = f"Examining bot {number} of {len(subjects)}"
            traits.append(examine(subject, self.competition.file.terms(), self.stopping))
            self.checkpoint()
        theirs, ours = traits[: len(teams)], traits[len(teams) :]
        self.found = likenesses(theirs, ours[:-1], ours[-1]) if teams else None
        self._compared = self._identity(teams)

    def _identity(self, subjects: list[Subject]) -> object:
        """The bots' choices depend on the rules, which a new season may change."""
        bots = [(subject.name, subject.version) for subject in subjects]
        return (self.competition.season, bots) if bots else None
