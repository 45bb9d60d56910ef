"""Finds the header and the rows of a class list, among whatever else its file holds."""

import re
from itertools import chain, islice
from typing import NamedTuple

from croupier.errors import InputError
from croupier.text import printable
from croupier_tournaments.competition.rosters.columns import (
    GROUP,
    IDENTIFIERS,
    NAME,
    TEAM,
    addresses,
    word,
)
from croupier_tournaments.competition.rosters.sheets import Row, Sheet, sheets

_TOTALS = {"total", "totals", "grandtotal", "sum", "count"}
_ROWS_ABOVE = 20


class Table(NamedTuple):
    line: int
    """The line number of the header."""
    columns: list[str]
    """The headings, which are all different."""
    rows: dict[int, dict[str, str]]
    """By line, each row's cells by heading."""


def read_table(data: bytes, encoding: str | None = None, heading: str = "") -> Table:
    """`heading`, if given, is known to be in the header and helps to find it. The encoding is never
    guessed, since a wrong guess would change names unnoticed. Error messages are worded to follow
    the file's name."""
    header, *rows = _first_table(sheets(data, encoding), word(heading))
    rows = [row for row in rows if not _is_remark(row, header, rows[-1])]
    for row in rows:
        if len(row.cells) > len(header.cells):
            problem = "has more cells than the header: add a heading, or put quotes round a name"
            raise InputError(f"line {row.line}: {problem}")
    headings = _headings(header, rows)
    return Table(header.line, list(headings), {r.line: _by_heading(r, headings) for r in rows})


def _first_table(book: list[Sheet], asked: str) -> list[Row]:
    """The table of the first sheet with a known heading, or else of the first sheet with rows."""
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
    known = TEAM | GROUP | NAME | IDENTIFIERS | {asked} - {""}

    def merit(place: tuple[int, int]) -> tuple[int, ...]:
        row = tops[place[0]][place[1]]
        # A title may use a heading's word, but stands alone above rows of several cells.
        below = ([each.filled > 1 for each in top if each.line > row.line] for top in tops)
        title = row.filled == 1 and any(2 * sum(wide) > max(len(wide), 2) for wide in below)
        headed = not title and not known.isdisjoint(map(word, row.cells))
        return not _has_address(row), headed, row.filled, -row.line

    places = [(way, at) for way, top in enumerate(tops) for at in range(len(top))]
    if not places:
        return False, []
    way, at = max(places, key=merit)
    return bool(merit((way, at))[1]), list(chain(tops[way][at:], ways[way]))


def _is_remark(row: Row, header: Row, last: Row) -> bool:
    """Whether the row is a repeated header, a comment, a ruled line or a table's final totals."""
    first = row.cells[0]
    return (
        (row.filled == header.filled and word("".join(row.cells)) == word("".join(header.cells)))
        or (first.startswith("# ") and row.filled == 1 < header.filled)
        or re.fullmatch(r"[-=_`~*:]{3,}", "".join(row.cells)) is not None
        or (row is last and word(first) in _TOTALS and not _has_address(row))
    )


def _headings(header: Row, rows: list[Row]) -> dict[str, int]:
    """Each column's index, by heading. Blank and repeated headings are given unique names."""
    headings: dict[str, int] = {}
    for at, cell in enumerate(header.cells):
        if cell or any(any(row.cells[at : at + 1]) for row in rows):
            heading = " ".join(printable(cell).split())[:100] or f"Column {at + 1}"
            while heading in headings:
                heading += f" ({at + 1})"
            headings[heading] = at
    return headings


def _by_heading(row: Row, headings: dict[str, int]) -> dict[str, str]:
    return {name: "".join(row.cells[at : at + 1]) for name, at in headings.items()}


def _has_address(row: Row) -> bool:
    return any(map(addresses, row.cells))
