"""What only a team and the organiser may read: its code, its faults and its bot's output."""

import io
import re
import zipfile
from typing import IO, NamedTuple

from croupier_tournaments.competition.accounts.teams import Team
from croupier_tournaments.competition.competition import Competition
from croupier_tournaments.competition.uploads import Received
from croupier_tournaments.results.fault_reports import FaultReport, fault_reports
from croupier_tournaments.results.moves import move_rows, write_csv
from croupier_tournaments.results.public import latest_deals
from croupier_tournaments.store import Entry, Store, Tournament
from croupier_tournaments.submissions.registry import Registry
from croupier_tournaments.submissions.submission import Submission
from croupier_tournaments.submissions.unpack.content import Content

_FAULTS_OF_EACH_KIND = 3
_DEALS_OF_MOVES = 50


class Showing(NamedTuple):
    """A version's faults and output on the ladder, in the final or in a bout."""

    part: str
    """The folder of the site that has the games, such as "ladder"."""
    entry: Entry
    faults: list[FaultReport]
    log: str


def showing(store: Store, part: str, tournament: Tournament, entry: Entry) -> Showing:
    faults = list(fault_reports(store, tournament, entry, _FAULTS_OF_EACH_KIND))
    return Showing(part, entry, faults, store.log(entry).text())


def showings(competition: Competition, team: Team, upload: Received, final: bool) -> list[Showing]:
    """The upload's faults and output in the final and on the ladder of its season. `final` says
    whether the current season's final may be shown."""
    parts = ({"final": competition.final} if final else {}) | {"ladder": competition.ladder}
    if past := competition.past_season_of(upload.id):
        folder = f"seasons/{past.number}"
        parts = {f"{folder}/final": past.final, f"{folder}/ladder": past.ladder}
    return [
        showing(competition.store, part, tournament, entry)
        for part, tournament in parts.items()
        for entry in entries_of(competition, tournament, team, upload.submission)
    ]


def entries_of(
    competition: Competition, tournament: Tournament, team: Team, submission: Submission | None
) -> list[Entry]:
    """A version has an entry for each team name under which it has played, oldest first."""
    entries = competition.store.entries(tournament, submission.version) if submission else []
    return [entry for entry in entries if entry.name in team.names]


def moves_csv(competition: Competition, team: Team, submission: Submission | None) -> str:
    """The version's moves and notes in its latest deals on the ladder.

    The moves' losses are left out, because they are advice, which teams may see only if the
    organiser has turned on `reviews`.
    """
    store, ladder, table = competition.store, competition.ladder, io.StringIO()
    for entry in entries_of(competition, ladder, team, submission)[-1:]:
        matches = [each for each in store.matches(ladder, entry.name) if entry in each.lineup]
        games = store.deals(latest_deals(matches, _DEALS_OF_MOVES))
        write_csv(move_rows(games, entry.name, None), table)
    return table.getvalue()


def code(competition: Competition, submission: Submission) -> bytes | None:
    """A zip archive, if the upload could be unpacked."""
    return Registry(competition.store).archive(submission.digest) if submission.digest else None


def write_all_code(competition: Competition, file: IO[bytes], unpacked: bool) -> None:
    """A zip archive with each team's playing version: an archive, or a folder if `unpacked`. The
    archives and folders have no spaces in their names, because MOSS cannot handle spaces."""
    playing = competition.uploads.playing()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for team in competition.teams.all():
            if (submission := playing.get(team.name)) and (data := code(competition, submission)):
                name = f"{team.id:03}-" + "-".join(re.findall(r"\w+", team.name))[:40]
                if not unpacked:
                    archive.writestr(f"{name}-{submission.version}.zip", data)
                    continue
                for path, content in Content.unpacked(data).files.items():
                    archive.writestr(f"{name}/{path}", content)
