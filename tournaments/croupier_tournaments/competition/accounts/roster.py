"""Reads the teams in a class list, and writes their secrets for a mail merge."""

import csv
import io
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import chain, islice
from typing import Any, NamedTuple

from croupier.errors import InputError
from croupier.text import printable, spreadsheet_cell
from croupier_tournaments.competition.accounts.sheets import Row, Sheet, sheets
from croupier_tournaments.competition.accounts.teams import likeness, team_name

# Headings, as `_word` gives them. A class's groups are its teams only if no column says team.
_TEAM = {"team", "teams", "teamname", "équipe", "equipe", "equipo", "تیم", "نامتیم"}
_GROUP = {"group", "groups", "groupname", "gruppe", "gruppen", "groupe", "groupes", "grupo", "گروه"}
_NAME = {"name", "names"}  # a person's, unless it is the only column
_NO_TEAM = {"na", "none", "nogroup", "nogroups", "noteam", "notinagroup", "unassigned", "tbd"}
_TOTALS = {"total", "totals", "grandtotal", "sum", "count"}
_ROWS_ABOVE = 20
_EMAIL = re.compile(r"(?<![^\s,;:<(])[^@\s,;:<(]+@[\w-]+(?:\.[\w-]+)+")


class Listed(NamedTuple):
    name: str
    emails: list[str]
    members: list[dict[str, str]]
    """Each of its rows, by heading."""


class Skipped(NamedTuple):
    line: int
    reason: str
    row: dict[str, str]


class Roster(NamedTuple):
    columns: list[str]
    column: str
    """The one that names the teams."""
    teams: list[Listed]
    skipped: list[Skipped]

    def to_json(self) -> dict[str, Any]:
        return {
            "teams": [{"name": team.name, "emails": team.emails} for team in self.teams],
            "skipped": [row._asdict() for row in self.skipped],
        }


class ColumnError(InputError):
    """The teams' column is not known, or cannot be used. Another of `columns` may do."""

    def __init__(self, problem: str, columns: list[str], column: str | None = None) -> None:
        super().__init__(problem)
        self.columns, self.column = columns, column


def read_roster(data: bytes, encoding: str | None = None, column: str | None = None) -> Roster:
    """Each team once, though it may have a row for each member.

    Neither `encoding` nor `column` is guessed, since a wrong guess would give other teams without
    a sign. Raises InputError, whose message goes after the file's name.
    """
    header, *rows = _first_table(sheets(data, encoding), _word(column or ""))
    rows = [row for row in rows if not _is_remark(row, header, rows[-1])]
    headings = _headings(header, rows)
    column = _teams_column(header, headings, column)
    try:
        return _teams(header, rows, headings, column)
    except InputError as error:
        raise ColumnError(str(error), list(headings), column) from None


def secrets_csv(roster: Sequence[Listed], secrets: Mapping[str, str]) -> str:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(["team", "secret", "email"])
    for name, emails, _ in roster:
        if name in secrets:
            writer.writerow(map(spreadsheet_cell, [name, secrets[name], "; ".join(emails)]))
    return text.getvalue()


def _first_table(book: list[Sheet], asked: str) -> list[Row]:
    """Of the first sheet that has a heading which we know, or else the first that has rows."""
    first: list[Row] = []
    for sheet in book:
        headed, rows = _table(sheet, asked)
        if headed:
            return rows
        first = first or rows
    if not first:
        raise InputError("is empty")
    return first


def _table(ways: Sheet, asked: str) -> tuple[bool, list[Row]]:
    """Whether the likeliest header has a heading that we know, and the rows from it on."""
    tops = [list(islice(way, _ROWS_ABOVE + 1)) for way in ways]
    known = _TEAM | _GROUP | _NAME | {asked} - {""}

    def merit(place: tuple[int, int]) -> tuple[int, ...]:
        row = tops[place[0]][place[1]]
        # A title may use a heading's word, but stands alone above rows of several cells.
        below = ([each.filled > 1 for each in top if each.line > row.line] for top in tops)
        title = row.filled == 1 and any(2 * sum(wide) > max(len(wide), 2) for wide in below)
        headed = not title and not known.isdisjoint(map(_word, row.cells))
        return not _emails(row), headed, row.filled, -row.line

    places = [(way, at) for way, top in enumerate(tops) for at in range(len(top))]
    if not places:
        return False, []
    way, at = max(places, key=merit)
    return bool(merit((way, at))[1]), list(chain(tops[way][at:], ways[way]))


def _is_remark(row: Row, header: Row, last: Row) -> bool:
    """The header again, a comment, a ruled line, or the totals at the foot of a table."""
    first = row.cells[0]
    return (
        (row.filled == header.filled and _word("".join(row.cells)) == _word("".join(header.cells)))
        or (first.startswith("# ") and row.filled == 1 < header.filled)
        or re.fullmatch(r"[-=_`~*:]{3,}", "".join(row.cells)) is not None
        or (row is last and _word(first) in _TOTALS and not _emails(row))
    )


def _headings(header: Row, rows: list[Row]) -> dict[str, int]:
    """Where each column is, by a name that no other has."""
    headings: dict[str, int] = {}
    for at, cell in enumerate(header.cells):
        if cell or any(any(row.cells[at : at + 1]) for row in rows):
            heading = " ".join(printable(cell).split())[:100] or f"Column {at + 1}"
            while heading in headings:
                heading += f" ({at + 1})"
            headings[heading] = at
    return headings


def _teams_column(header: Row, headings: dict[str, int], asked: str | None) -> str:
    def headed(words: set[str]) -> list[str]:
        return [each for each, at in headings.items() if _word(header.cells[at]) in words]

    if asked:
        found = [asked] if asked in headings else headed({_word(asked)} - {""})
        problem = f'has no single column headed "{asked[:100]}"'
    else:
        found = headed(_TEAM) or headed(_GROUP) or headed(_NAME if len(headings) == 1 else set())
        problem = "does not say which column has the teams"
    if len(found) != 1:
        columns = ", ".join(f'"{heading}"' for heading in headings)
        raise ColumnError(f"{problem}. Line {header.line} has {columns}", list(headings))
    return found[0]


def _teams(header: Row, rows: list[Row], headings: dict[str, int], column: str) -> Roster:
    teams: dict[str, Listed] = {}
    skipped = []
    members = [_by_heading(row, headings) for row in rows]
    several = _in_several_groups({each[column] for each in members}, column)
    for row, member in zip(rows, members, strict=True):
        cell = member[column]
        if len(row.cells) > len(header.cells):
            problem = "has more cells than the header: add a heading, or put quotes round a name"
            raise InputError(f"line {row.line}: {problem}")
        if cell in several:
            skipped.append(Skipped(row.line, "is in several groups", member))
        elif not likeness(cell).strip("-–—") or _word(cell) in _NO_TEAM:
            skipped.append(Skipped(row.line, "has no team", member))
        else:
            name = _name(cell, row.line)
            team = teams.setdefault(likeness(name), Listed(name, [], []))
            team.emails[:] = dict.fromkeys(team.emails + _emails(row))
            team.members.append(member)
    if not teams:
        why = f": line {skipped[0].line} {skipped[0].reason}" if skipped else ""
        raise InputError(f'has no team under "{column}" on line {header.line}{why}')
    return Roster(list(headings), column, list(teams.values()), skipped)


def _by_heading(row: Row, headings: dict[str, int]) -> dict[str, str]:
    return {name: "".join(row.cells[at : at + 1]) for name, at in headings.items()}


def _in_several_groups(cells: set[str], column: str) -> set[str]:
    """Moodle lists all of a student's groups in a cell. A comma may also be part of one name,
    so a cell counts as a list only if a part of it is found in another cell too."""
    if _word(column) not in _GROUP:
        return set()
    parts = {cell: set(map(likeness, cell.split(","))) for cell in cells}
    seen = Counter(chain.from_iterable(set(map(frozenset, parts.values()))))
    return {cell for cell, its in parts.items() if len(its) > 1 and any(seen[p] > 1 for p in its)}


def _name(cell: str, line: int) -> str:
    try:
        if re.search(r"[\t,;|].*\n|\n.*[\t,;|]", cell[:1000]):
            raise InputError("a quote is opened and not closed")
        if re.search(r"\?\?\?|^[?\s]+$|\ufffd", cell):
            raise InputError(f'"{cell[:100]}" lost its letters in saving. Save it as "CSV UTF-8".')
        return team_name(cell)
    except InputError as error:
        raise InputError(f"line {line}: {error}") from None


def _emails(row: Row) -> list[str]:
    return [printable(found) for cell in row.cells for found in _EMAIL.findall(cell)]


def _word(cell: str) -> str:
    return re.sub(r"[\W_]", "", likeness(cell[:1000]))
