"""What only a team and the organiser may read: its code, its faults and its bot's output."""

import re
import zipfile
from typing import IO, NamedTuple

from croupier_tournaments.competition.competition import Competition
from croupier_tournaments.results.fault_reports import FaultReport, fault_reports
from croupier_tournaments.submissions.registry import Registry
from croupier_tournaments.submissions.submission import Submission

_FAULTS_OF_EACH_KIND = 3


class Showing(NamedTuple):
    """How a version did on the ladder or in the final."""

    part: str
    faults: list[FaultReport]
    log: str
    no_start: str


def showings(competition: Competition, submission: Submission) -> list[Showing]:
    store = competition.store
    return [
        Showing(
            part,
            list(fault_reports(store, tournament, entry, _FAULTS_OF_EACH_KIND)),
            store.log(entry).text(),
            entry.no_start,
        )
        for part, tournament in (("final", competition.final), ("ladder", competition.ladder))
        for entry in store.entries(tournament)
        if (entry.name, entry.version) == (submission.name, submission.version)
    ]


def code(competition: Competition, submission: Submission) -> bytes | None:
    """A zip archive, if the upload could be unpacked."""
    return Registry(competition.store).archive(submission.digest) if submission.digest else None


def write_all_code(competition: Competition, file: IO[bytes]) -> None:
    """A zip archive with an archive for each team's playing version."""
    playing = competition.uploads.playing()
    with zipfile.ZipFile(file, "w") as archive:
        for team in competition.teams.all():
            if submission := playing.get(team.name):
                words = "-".join(re.findall(r"\w+", team.name))[:40]
                name = f"{team.id:03}-{words}-{submission.version}.zip"
                archive.writestr(name, code(competition, submission) or b"")
