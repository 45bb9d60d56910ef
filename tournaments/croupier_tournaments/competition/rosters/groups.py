"""Turns what a class list writes in its teams' column into the names of teams."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from itertools import chain

from croupier.errors import InputError, errors_in
from croupier.text import MAX_NAME
from croupier_tournaments.competition.accounts.members import Member
from croupier_tournaments.competition.accounts.teams import Team, likeness, team_name
from croupier_tournaments.competition.rosters import columns
from croupier_tournaments.competition.rosters.choices import APART, TOGETHER, QuestionError
from croupier_tournaments.competition.rosters.columns import cell_under, is_blank, meaning, word
from croupier_tournaments.competition.rosters.people import Listed, check_letters

# Moodle writes the last four of these, and the phrases in _SEVERAL, in place of a group's name.
_NO_TEAM = {
    *("nogroup", "noteam", "notinagroup"),
    *("nogroups", "defaultgroup", "notamemberofanygroup"),
    "notamemberofanygroupsounabletomakesubmissions",
}
_SEVERAL = "memberofmorethanonegroup", "mitgliedinmehralseinergruppe"


def with_teams(
    listed: list[Listed], column: str, chosen: Sequence[str], known: Collection[str]
) -> list[Listed]:
    """Gives each row the name of one team. `known` has the likeness of each team that exists."""
    lines = {each.team or "": each.line for each in reversed(listed)}
    written = [cell for cell in reversed(lines) if not _is_no_team(cell)]
    names: dict[str, str | None] = dict.fromkeys(lines, "")
    groups = _Groups(written if meaning(column) in columns.GROUP else [], chosen, known)
    for cell in written:
        if word(cell).startswith(_SEVERAL):
            names[cell] = None
        elif team := groups.team_in(cell, lines[cell]):
            names[cell] = _name(team, lines[cell])
    every = {*known, *(likeness(name) for name in names.values() if name)}
    for cell, name in names.items():
        key = likeness(name or "")
        if key not in known and key.endswith(".") and key.rstrip(".") in every:
            problem = f'"{name}" differs from another team\'s name only by a full stop'
            raise InputError(f"line {lines[cell]}: {problem}. Correct the file.")
    if not any(names.values()):  # A list that was exported before there were groups moves nobody.
        names = dict.fromkeys(names)
    return [each._replace(team=names[each.team or ""]) for each in listed]


def _is_no_team(cell: str) -> bool:
    return is_blank(cell) or word(cell) in _NO_TEAM


def _name(written: str, line: int) -> str:
    with errors_in(f"line {line}"):
        return team_name(check_letters(written))


class _Groups:
    """Moodle lists all of a student's groups in one cell, such as "Team 1, Tutorial A".

    A group is a team if the organiser says so, if a team has its name, or if it is called "Team".
    Any other group that shares a cell with such a group is not a team, in that cell or any other.
    """

    def __init__(self, cells: list[str], chosen: Sequence[str], known: Collection[str]) -> None:
        self._chosen, self._known = set(map(likeness, chosen)), known
        parts = {
            cell: {likeness(p): p.strip() for p in cell.split(",") if word(p)} for cell in cells
        }
        seen = Counter(chain.from_iterable(set(map(frozenset, parts.values()))))
        # A name may contain a comma, so split a cell only if a part is a team or occurs elsewhere.
        self._lists = {
            cell: its
            for cell, its in parts.items()
            if len(its) > 1
            and likeness(cell) not in known
            and (self._surely_teams(its) or any(seen[key] > 1 for key in its))
        }
        self._others: set[str] = set()
        for its in self._lists.values():
            if len(sure := self._surely_teams(its)) == 1:
                self._others |= its.keys() - sure

    def team_in(self, cell: str, line: int) -> str:
        if not self._lists:
            return cell
        parts = self._lists.get(cell, {likeness(cell): cell})
        possible = self._surely_teams(parts) or {
            key
            for key, name in parts.items()
            if key not in self._others and _first_word(name) not in columns.SECTION
        }
        names = [name for key, name in parts.items() if key in possible]
        if len(names) < 2:
            return "".join(names)
        problem = f"line {line} lists the groups " + " and ".join(f'"{n[:100]}"' for n in names)
        if possible <= self._chosen:
            raise InputError(f"{problem}, which are all teams. Leave one of them in the file.")
        question = "Which of these groups is the team?"
        raise QuestionError(problem, question, "team", {name: name for name in names})

    def _surely_teams(self, parts: Mapping[str, str]) -> set[str]:
        return parts.keys() & self._chosen or {
            key
            for key, name in parts.items()
            if key in self._known or _first_word(name) in columns.TEAM
        }


def _first_word(name: str) -> str:
    return meaning(re.split(r"[\s_-]", name.strip())[0])


class Sections:
    """Two sections may each have a "Team 1", or one team may have members of two sections."""

    def __init__(self, headings: Collection[str], teams: Mapping[str, Team], answer: str) -> None:
        """`headings` omits the teams' column. `teams` is keyed by the `likeness` of each name."""
        if answer not in ("", APART, TOGETHER):
            raise InputError(f'sections are "{APART}" or "{TOGETHER}", not "{answer[:100]}"')
        meanings = set(map(meaning, headings))
        self._meanings = columns.SECTION if meanings & columns.SECTION else meanings & columns.GROUP
        self._teams, self._answer = teams, answer

    def placed(
        self, listed: list[Listed], matched: Mapping[int, Member], students: list[Member]
    ) -> list[Listed]:
        """Adds the section to the name of each team that needs it. `matched` has the member for
        each index in `listed`."""
        listed = [self._in_divided_team(each) for each in listed]
        joining: dict[str, list[int]] = defaultdict(list)
        staying: dict[int | None, dict[int, str]] = defaultdict(dict)
        for student in students:
            staying[student.team_id][student.id] = self._of(student.cells)
        for at, each in enumerate(listed):
            if each.team is None:
                continue
            team, member = self._teams.get(likeness(each.team)), matched.get(at)
            if member and team and member.team_id == team.id:
                staying[team.id][member.id] = self._of(each.cells)
                continue
            if member:
                staying[member.team_id].pop(member.id, None)
            if each.team and self._of(each.cells):
                joining[likeness(each.team)].append(at)
        divided = {likeness(team.name).rpartition("(")[0] for team in self._teams.values()}
        doubts = []
        for key, places in joining.items():
            team = self._teams.get(key)
            there = {likeness(s): s for s in staying[team.id].values() if s} if team else {}
            others = [at for at in places if likeness(self._of(listed[at].cells)) not in there]
            sections = there | {likeness(s := self._of(listed[at].cells)): s for at in others}
            if others and (len(sections) > 1 or (key in divided and not team)):
                doubts.append(f'"{listed[places[0]].team}" ({", ".join(sections.values())})')
                for at in others if self._answer == APART else ():
                    name = _name(self._divided_name(listed[at]), listed[at].line)
                    listed[at] = listed[at]._replace(team=name)
        if doubts and not self._answer:
            more = f", and {len(doubts) - 5:,} more" if len(doubts) > 5 else ""
            raise QuestionError(
                f"has a team's name that several sections use: {', '.join(doubts[:5])}{more}",
                "Is that one team, or a team in each section?",
                "sections",
                {APART: "A team in each section", TOGETHER: "One team"},
            )
        return listed

    def _of(self, cells: Mapping[str, str]) -> str:
        return " ".join(cell_under(cells, self._meanings).split())

    def _divided_name(self, each: Listed) -> str:
        """A section's name that is too long keeps its end, which is where sections differ."""
        room = max(MAX_NAME - len(f"{each.team} ()"), 1)
        return f"{each.team} ({self._of(each.cells)[-room:].strip()})"

    def _in_divided_team(self, each: Listed) -> Listed:
        """An earlier import may have made a team for the row's section."""
        if each.team and likeness(name := self._divided_name(each)) in self._teams:
            return each._replace(team=name)
        return each
