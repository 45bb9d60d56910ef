"""What a class list would change in a class. The site and `croupier roster` both show this."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, NamedTuple

from croupier.errors import InputError
from croupier_tournaments.competition.accounts.members import Member
from croupier_tournaments.competition.accounts.teams import Team, hashed, likeness
from croupier_tournaments.competition.rosters.choices import Choices
from croupier_tournaments.competition.rosters.columns import address_of, addresses
from croupier_tournaments.competition.rosters.groups import Sections, with_teams
from croupier_tournaments.competition.rosters.matching import each_once, match
from croupier_tournaments.competition.rosters.people import Layout, Listed, Skipped
from croupier_tournaments.competition.rosters.table import Table

Kind = Literal["new", "back", "moved", "changed", "unchanged"]


class Student(NamedTuple):
    """A student in the file, as they will be in the class once the file is imported."""

    line: int
    identity: str
    name: str
    cells: dict[str, str]
    team: str
    """Empty for no team."""
    member: Member | None
    """The student's record before the import. None for a new student."""
    old_team: str
    edits: list[str]
    """A description of each change, other than a change of team."""

    @property
    def kind(self) -> Kind:
        if not self.member or self.member.dropped:
            return "back" if self.member else "new"
        return "moved" if self.team != self.old_team else "changed" if self.edits else "unchanged"


class ListedTeam(NamedTuple):
    name: str
    new: bool
    emails: list[str]


class ImportPlan(NamedTuple):
    column: str | None
    identity: str | None
    """The heading of the identities' column. `column` is the heading of the teams' column."""
    teams: list[ListedTeam]
    students: list[Student]
    gone: list[Member]
    """The students of the class whom the file leaves out. They stay unless they are dropped."""
    skipped: list[Skipped]

    def of_kind(self, *kinds: Kind) -> list[Student]:
        return [each for each in self.students if each.kind in kinds]

    @property
    def new_teams(self) -> list[str]:
        return [team.name for team in self.teams if team.new]

    @property
    def changes_anything(self) -> bool:
        return bool(self.new_teams) or len(self.of_kind("unchanged")) < len(self.students)

    @property
    def teams_left(self) -> list[str]:
        """The teams that a member is moved out of."""
        return list({each.old_team: None for each in self.of_kind("moved") if each.old_team})

    @property
    def replaces_identities(self) -> bool:
        return any(
            each.member.likeness not in (None, likeness(each.identity))
            for each in self.students
            if each.member
        )

    @property
    def fingerprint(self) -> str:
        """A hash of the plan, to detect that the class changed between preview and import."""
        return hashed(ascii(self).encode().hex())

    def to_json(self) -> dict[str, Any]:
        """`skipped` has every row that joins no team, so it also has the students with no team."""
        alone = [Skipped(s.line, "has no team", s.cells) for s in self.students if not s.team]
        skipped = sorted(self.skipped + alone, key=lambda row: row.line)
        return {
            "teams": [{"name": team.name, "emails": team.emails} for team in self.teams],
            "students": [
                {"line": each.line, "identity": each.identity, "name": each.name}
                | {"team": each.team or None, "change": each.kind}
                | {"old_team": each.old_team or None, "edits": each.edits}
                for each in self.students
            ],
            "gone": [{"identity": each.identity, "name": each.name} for each in self.gone],
            "skipped": [row._asdict() for row in skipped],
        }


def plan_import(
    table: Table, choices: Choices, members: Sequence[Member] = (), teams: Sequence[Team] = ()
) -> ImportPlan:
    """Compares the file with a class's members and teams. Raises QuestionError for a choice that is
    needed, and InputError for a mistake in the file. Both messages are worded to follow the file's
    name."""
    layout = Layout(table, choices)
    listed, skipped = layout.read()
    # A file may still have the name that a team had before it was renamed.
    known = {likeness(name): team for team in teams for name in team.unplayed_names or ()}
    known |= {likeness(name): team for team in teams for name in team.names}
    known |= {likeness(team.name): team for team in teams}
    if layout.column:
        listed = with_teams(listed, layout.column, choices.team, known)
    listed, repeats = each_once(listed)
    matched = match(listed, members)
    students = [each for each in members if each.role == "student" and not each.dropped]
    sections = Sections(set(table.columns) - {layout.column or ""}, known, choices.sections)
    listed = sections.placed(listed, matched, students)

    names = {team.id: team.name for team in teams}
    found: dict[str, ListedTeam] = {}
    planned = []
    for at, each in enumerate(listed):
        member = matched.get(at)
        if member and member.role != "student" and not member.dropped:
            skipped.append(Skipped(each.line, "is an assistant", each.cells))
            continue
        if each.team:
            each = each._replace(team=_note_team(found, each.team, each.cells.values(), known))
        if each.is_person:
            old_team = names.get(member.team_id or 0, "") if member else ""
            planned.append(_student(each, member, old_team, layout.column, bool(choices.identity)))
        elif not each.team:
            skipped.append(Skipped(each.line, "has no team", each.cells))
    skipped = sorted(skipped + repeats, key=lambda row: row.line)
    if not (planned or found):
        why = f": line {skipped[0].line} {skipped[0].reason}" if skipped else ""
        raise InputError(f"has no student and no team below its header on line {table.line}{why}")
    present = {member.id for member in matched.values()}
    gone = [each for each in students if each.id not in present] if planned else []
    return ImportPlan(layout.column, layout.identity, list(found.values()), planned, gone, skipped)


def _note_team(
    found: dict[str, ListedTeam], written: str, cells: Iterable[str], known: Mapping[str, Team]
) -> str:
    """Adds a row's team and addresses to `found`, and returns the team's name as it is spelled."""
    team = known.get(likeness(written))
    name = team.name if team else written
    its = found.setdefault(likeness(name), ListedTeam(name, not team, []))
    its.emails.extend(a for a in dict.fromkeys(addresses(" ".join(cells))) if a not in its.emails)
    return its.name


def _student(
    each: Listed, member: Member | None, old_team: str, column: str | None, chosen: bool
) -> Student:
    """`column` is the teams' heading. `chosen` is whether the user chose the identity column."""
    team = old_team if each.team is None else each.team
    if not member:
        return Student(each.line, each.identity, each.name, each.cells, team, None, "", [])
    # The member keeps the cells of any columns that this file lacks.
    headings = {likeness(heading): heading for heading in member.cells}
    cells = member.cells | {headings.get(likeness(h), h): cell for h, cell in each.cells.items()}
    identity, name = _identity(each, member, cells, chosen), each.name or member.name
    changed = {(member.identity, identity): "Identity", (member.name, name): "Name"}
    for heading, cell in cells.items():
        if likeness(heading) != likeness(column or ""):
            changed.setdefault((member.cells.get(heading, ""), cell), heading)
    edits = [
        f'{what} from "{old}" to "{new}"' if old else f'{what} set to "{new}"'
        for (old, new), what in changed.items()
        if old != new
    ]
    return Student(each.line, identity, name, cells, team, member, old_team, edits)


def _identity(each: Listed, member: Member, cells: Mapping[str, str], chosen: bool) -> str:
    """A member keeps their identity, also one that was corrected by hand, unless the file changes
    the cell that it came from. The first address that is known for them also replaces a login or a
    number, since a mail merge and the school's sign-in need it."""
    if not each.identity or likeness(each.identity) == member.likeness:
        return member.identity
    if chosen or not member.likeness:
        return each.identity
    before, after = (set(map(likeness, its.values())) for its in (member.cells, cells))
    first_address = addresses(each.identity) and not address_of(member)
    return each.identity if member.likeness in before - after or first_address else member.identity
