"""Reads the people in a class list's rows. Team names are left as the file writes them."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from croupier.errors import InputError, errors_in
from croupier_tournaments.competition.accounts.members import identity_of, name_of
from croupier_tournaments.competition.rosters import columns
from croupier_tournaments.competition.rosters.choices import NO_COLUMN, Choices, QuestionError
from croupier_tournaments.competition.rosters.columns import (
    addresses,
    cell_under,
    is_blank,
    meaning,
    word,
)
from croupier_tournaments.competition.rosters.sheets import MAX_ROWS
from croupier_tournaments.competition.rosters.table import Table

_CANVAS_ROWS = {"pointspossible", "studenttest", "teststudent"}
_STAFF = {"teacher", "noneditingteacher", "editingteacher", "instructor", "ta", "assistant"}
_UNDERSTOOD = columns.IDENTIFIERS | columns.BARE_NUMBER | columns.NAMES | columns.SECTION


class Listed(NamedTuple):
    """A person in the file. A row that names only a team has neither an identity nor a name."""

    line: int
    identity: str
    name: str
    cells: dict[str, str]
    team: str | None
    """Empty for no team. None if the file does not say, so that a member stays where they are."""

    @property
    def is_person(self) -> bool:
        return bool(self.identity or self.name)


class Skipped(NamedTuple):
    line: int
    reason: str
    row: dict[str, str]


class Layout:
    """Which columns have the teams, the identities and the names."""

    def __init__(self, table: Table, choices: Choices) -> None:
        self._table = table
        self.column = _teams_column(table, choices.column)
        """The heading of the teams' column, if there is one."""
        self._others = [each for each in table.columns if each != self.column]
        self._identifiers = self._identifying(choices.identity)
        self.identity = next(iter(self._identifiers), None)
        """The heading of the column that tells students apart, if there is one."""
        self._names = self._headed(columns.NAMES)
        self._only_teams = _chosen(table, choices.identity) is None and bool(choices.identity)
        unknown = [h for h in self._others if meaning(h) not in columns.SECTION | columns.GROUP]
        self._stand_in = [] if self._names or self.identity else unknown[:1]
        self._shares = self._each_persons_columns()

    def _headed(self, meanings: set[str]) -> list[str]:
        return [each for each in self._others if meaning(each) in meanings]

    def _identifying(self, asked: str) -> list[str]:
        """The columns that may hold a row's identity, the best first."""
        if asked:
            return [chosen] if (chosen := _chosen(self._table, asked)) else []
        known = map(self._headed, (columns.ADDRESS, columns.LOGIN, columns.NUMBER))
        return (
            [heading for headings in known for heading in headings]
            or [each for each in self._others if self._holds_addresses(each)]
            or self._headed(columns.CANVAS_ID | columns.BARE_NUMBER)
        )

    def _holds_addresses(self, heading: str) -> bool:
        filled = [row[heading] for row in self._table.rows.values() if row[heading]]
        return 2 * sum(bool(addresses(cell)) for cell in filled) > len(filled)

    def _each_persons_columns(self) -> list[list[str]]:
        """A row holds several people if its headings repeat, as in "Email 1" and "Email 2"."""
        counts = Counter(map(meaning, self._others))
        leading = [*self._identifiers[:1], *self._names[:1]]
        people = min((counts[meaning(each)] for each in leading), default=1)
        shares: list[list[str]] = [[] for _ in range(max(people, 1))]
        seen: Counter[str] = Counter()
        for heading in self._table.columns:
            repeats = heading != self.column and counts[meaning(heading)] == people
            for share in [shares[seen[meaning(heading)]]] if repeats else shares:
                share.append(heading)
            seen[meaning(heading)] += repeats
        return shares

    def read(self) -> tuple[list[Listed], list[Skipped]]:
        listed: list[Listed] = []
        skipped = []
        for line, row in self._table.rows.items():
            team = row[self.column] if self.column else None
            names = {word(row[heading]) for heading in self._names}
            if names & _CANVAS_ROWS or word(cell_under(row, columns.ROLE)) in _STAFF:
                skipped.append(Skipped(line, "is not a student", row))
                continue
            with errors_in(f"line {line}"):
                people = [] if self._only_teams else list(self._people(line, row, team))
            if len(listed) + len(people) > MAX_ROWS:
                raise InputError(f"has more than the limit of {MAX_ROWS:,} students")
            if people or team:
                listed += people or [Listed(line, "", "", row, team)]
            else:
                skipped.append(Skipped(line, "names nobody", row))
        return listed, skipped

    def _people(self, line: int, row: dict[str, str], team: str | None) -> Iterator[Listed]:
        for share in self._shares:
            cells = {heading: row[heading] for heading in share}
            name = self._name(cells)
            heading = next((h for h in self._identifiers if not is_blank(cells.get(h, ""))), "")
            found = named_addresses(written := cells.get(heading, ""))
            names = re.split(r"[,;&\n]", name) if len(found) > 1 else [name]
            if len(names) == 1 and name:  # One person may have several addresses.
                found = found[:1]
            elif len(names) != len(found):
                names = [""] * len(found)
            for (address, beside), own in zip(found, names, strict=False):
                its = cells | {heading: address} if len(found) > 1 else cells
                yield Listed(line, identity_of(address), name_of(own or beside), its, team)
            if not found and (written or name):
                yield Listed(line, written and identity_of(written), name_of(name), cells, team)

    def _name(self, cells: dict[str, str]) -> str:
        # "Na" and "Null" are surnames, so only an empty cell is no name.
        names = [(meaning(h), cells[h]) for h in self._names if cells.get(h)]
        kinds = columns.FULL_NAME, columns.FIRST_NAME, columns.NAME, columns.LAST_NAME
        full, first, plain, last = (next((n for m, n in names if m in k), "") for k in kinds)
        # "Name" is the whole name, or the half of it that has no column of its own.
        parts = [first, last] if first and last else [first, plain, last]
        name = full or " ".join(filter(None, parts))
        return check_letters(name or "".join(cells[heading] for heading in self._stand_in))


def named_addresses(text: str) -> list[tuple[str, str]]:
    """Each address in the text, with the name before it if it is written as `Ada <ada@x.org>`."""
    found = []
    for address in dict.fromkeys(addresses(text)):
        before, _, text = text.partition(address)
        found.append((address, before.strip(' \n\t,;<>()"') if before.endswith("<") else ""))
    return found


def check_letters(cell: str) -> str:
    """Returns the name in the cell, unless saving or editing the file has spoiled it."""
    if re.search(r"[\t,;|].*\n|\n.*[\t,;|]", cell[:1000]):
        raise InputError("a quote is opened and not closed")
    if re.search(r"\?\?\?|^[?\s]+$|\ufffd", cell):
        raise InputError(f'"{cell[:100]}" lost its letters in saving. Save it as "CSV UTF-8".')
    return cell


def _teams_column(table: Table, asked: str) -> str | None:
    if asked:
        return _chosen(table, asked)
    lone = columns.NAME if len(table.columns) == 1 else set()
    for meanings in columns.TEAM, columns.GROUP, lone:
        if found := [each for each in table.columns if meaning(each) in meanings]:
            break
    if len(found) == 1:
        return found[0]
    understood = all(meaning(each) in _UNDERSTOOD for each in table.columns)
    if not found and (understood or columns.is_canvas_gradebook(table.columns)):
        return None
    raise QuestionError(
        f"does not say which column has the teams. {_header(table)}",
        "Which column names the teams?",
        "column",
        {each: each for each in table.columns} | {NO_COLUMN: "No column does"},
    )


def _chosen(table: Table, asked: str) -> str | None:
    alike = [each for each in table.columns if word(each) == word(asked)]
    if len(found := [asked] if asked in table.columns else alike) == 1:
        return found[0]
    if word(asked) not in (NO_COLUMN, ""):
        raise InputError(f'has no single column headed "{asked[:100]}". {_header(table)}')
    return None


def _header(table: Table) -> str:
    return f"Line {table.line} has " + ", ".join(f'"{each}"' for each in table.columns)
