"""Looks for copies among the playing versions, whenever the organiser asks to see them."""

import hashlib
from collections.abc import Iterator
from functools import partial

from croupier_server.program import HOUSE_BOTS, Program, house_program
from croupier_tournaments.competition.accounts.teams import HOUSE_MARK
from croupier_tournaments.competition.competition import Competition
from croupier_tournaments.competition.copies.code import Files, house_files
from croupier_tournaments.competition.copies.pairs import Likenesses, likenesses
from croupier_tournaments.competition.copies.traits import Subject, Traits, examine
from croupier_tournaments.competition.field import program_of
from croupier_tournaments.competition.threads.loop import Loop
from croupier_tournaments.kits.files import kit_files
from croupier_tournaments.submissions.registry import Registry
from croupier_tournaments.submissions.unpack.content import Content


class CopiesLoop(Loop):
    name = "Copies"

    def __init__(self, competition: Competition) -> None:
        super().__init__()
        self._competition = competition
        self._wanted: list[Subject] = []
        self._compared: list[Subject] = []
        self._traits: dict[str, Traits] = {}
        self.found: Likenesses | None = None
        """The result of the last comparison, which may be of versions that no longer play."""

    def ask(self) -> bool:
        """Asks for the playing versions to be compared. True if `found` already covers them."""
        self._wanted = wanted = list(self._teams())
        return _identities(wanted) == _identities(self._compared)

    def step(self) -> None:
        teams = self._wanted
        if _identities(teams) != _identities(self._compared):
            subjects = [*teams, *map(_house, HOUSE_BOTS), _kit()] if teams else []
            examined = []
            for number, subject in enumerate(subjects, 1):
                self.activity = f"Examining bot {number} of {len(subjects)}"
                examined.append(self._examined(subject))
                if self.stopping.is_set():
                    return
            self._traits = {each.subject.version: each for each in examined}
            ours, theirs = examined[len(teams) :], examined[: len(teams)]
            self.found = likenesses(theirs, ours[:-1], ours[-1]) if teams else None
            self._compared = teams
            self.progressed()
        self.activity = "Idle"

    def _examined(self, subject: Subject) -> Traits:
        if known := self._traits.get(subject.version):
            return known._replace(subject=subject)
        return examine(subject, self._competition.file.terms(), self.stopping)

    def _teams(self) -> Iterator[Subject]:
        competition = self._competition
        playing = competition.uploads.playing()
        for team in competition.teams.all():
            if (submission := playing.get(team.name)) and submission.digest:
                files = partial(self._files, submission.digest)
                program = partial(program_of, competition, submission)
                yield Subject(
                    team.name, submission.digest, submission.language, files, program, team.id
                )

    def _files(self, digest: str) -> Files:
        return Content.unpacked(Registry(self._competition.store).archive(digest)).files


def _identities(subjects: list[Subject]) -> list[tuple[str, str]]:
    return [(subject.name, subject.version) for subject in subjects]


def _house(bot: str) -> Subject:
    program = house_program(f"{bot} {HOUSE_MARK}", bot)
    return Subject(
        program.name, program.version, "python", partial(house_files, bot), lambda: program
    )


def _kit() -> Subject:
    """Every language's kit starts with the same strategy, so Python's stands for them all."""
    source = kit_files("python", "kit")["bot.py"]
    program = Program(
        "kit", hashlib.sha256(source).hexdigest(), ("python", "-P", "-c", source.decode())
    )
    return Subject(program.name, program.version, "python", dict, lambda: program)
