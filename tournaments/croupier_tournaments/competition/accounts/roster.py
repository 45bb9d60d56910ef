"""Reads a roster however a spreadsheet saved it, and writes the teams' secrets for one."""

import codecs
import csv
import io
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from croupier.errors import InputError
from croupier.text import not_one_of, printable, spreadsheet_cell
from croupier_tournaments.competition.accounts.teams import likeness, team_name

MAX_ROSTER = 1 << 20
ENCODINGS = {
    "cp1252": "Western European",
    "cp1256": "Persian or Arabic",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp1255": "Hebrew",
    "mac_roman": "Western European, from a Mac",
    "gb18030": "Simplified Chinese",
    "cp950": "Traditional Chinese",
    "cp932": "Japanese",
    "cp949": "Korean",
}

_MARKS = (
    ((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE), "utf-32"),
    ((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE), "utf-16"),
)
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_SEPARATORS = "\t,;|"  # a tab first, so that a lone column's names may hold the others
# What the teams' column may be headed, the surest last. Beside "team", "name" is a person's.
_HEADINGS = ("names", "teams", "name", "group", "groupname", "تیم", "نامتیم", "team", "teamname")
_ROWS_ABOVE = 20
_TOTALS = ("total", "totals", "grandtotal", "sum", "count")


class Listed(NamedTuple):
    name: str
    emails: list[str]


class _Row(NamedTuple):
    line: int
    cells: list[str]


def read_roster(data: bytes, encoding: str | None = None) -> list[Listed]:
    """Each team once, though it may have a row for each member.

    `encoding` is for a file that is not Unicode. It is never guessed, since a wrong guess would
    give other names without a sign. Raises InputError, whose message goes after the file's name.
    """
    text = _decoded(data, encoding)
    separator, header, column = _find_header(text)
    headings = list(map(_word, header.cells))
    if headings.count(headings[column]) > 1:
        raise InputError(f'line {header.line}: two columns are headed "{header.cells[column]}"')
    rows = [row for row in _rows(text, separator) if row.line > header.line]
    listed: dict[str, Listed] = {}
    for row in rows:
        if _word(_cell(row, column)) == headings[column] or _is_remark(row, header, rows[-1]):
            continue
        try:
            name = _name(row, column, len(headings), separator)
        except InputError as error:
            raise InputError(f"line {row.line}: {error}") from None
        emails = [printable(cell) for cell in row.cells if re.fullmatch(r"[^@\s]+@\S+", cell)]
        listed.setdefault(likeness(name), Listed(name, [])).emails.extend(emails)
    if not listed:
        raise InputError(f"has no team below the header on line {header.line}")
    return list(listed.values())


def secrets_csv(roster: Sequence[Listed], secrets: Mapping[str, str]) -> str:
    """For a mail merge."""
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(["team", "secret", "email"])
    for name, emails in roster:
        if name in secrets:
            writer.writerow(map(spreadsheet_cell, [name, secrets[name], "; ".join(emails)]))
    return text.getvalue()


def _decoded(data: bytes, encoding: str | None) -> str:
    """Bytes that cannot be read become U+FFFD, which matters only in a team's name."""
    if len(data) > MAX_ROSTER:
        raise InputError(f"is larger than the limit of {MAX_ROSTER >> 20} MiB")
    if data.startswith(_WORKBOOKS):
        raise InputError('is a workbook: save it as "CSV UTF-8"')
    if encoding and encoding not in ENCODINGS:
        raise InputError(f"encoding: {not_one_of(encoding, ENCODINGS)}")
    found = next((name for marks, name in _MARKS if data.startswith(marks)), None)
    if not found and (nulls := data[:1000:2].count(0) - data[1:1000:2].count(0)):
        found = ("utf-16-be" if nulls > 0 else "utf-16-le") if abs(nulls) > 2 else None
    try:
        text = data.decode(found or "utf-8")
    except UnicodeError:
        text = data.decode(found or encoding or "utf-8", "replace")
    return re.sub(r"\r+\n|\r", "\n", text.replace("\ufeff", "")).rstrip("\x1a\0")


def _rows(text: str, separator: str) -> Iterator[_Row]:
    """Those that are not empty."""
    reader, line = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True), 1
    try:
        for cells in reader:
            if any(cells := [cell.strip() for cell in cells]):
                yield _Row(line, cells)
            line = reader.line_num + 1
    except csv.Error:
        raise InputError(f"line {line}: a cell is too long: is a closing quote missing?") from None


def _find_header(text: str) -> tuple[str, _Row, int]:
    """A title may use a heading's word, but stands alone in its row."""
    found = [
        (separator, row, column)
        for separator in _SEPARATORS
        for row in islice(_rows(text, separator), _ROWS_ABOVE + 1)
        for column, cell in enumerate(row.cells)
        if _word(cell) in _HEADINGS
    ]
    if not found:
        raise InputError(
            f'has no column headed "team" in its first {_ROWS_ABOVE} rows, with commas, '
            "semicolons or tabs between the columns"
        )

    def merit(candidate: tuple[str, _Row, int]) -> tuple[int, ...]:
        _, row, column = candidate
        several = sum(map(bool, row.cells)) > 1
        return several, _HEADINGS.index(_word(row.cells[column])), -row.line, len(row.cells)

    return max(found, key=merit)


def _is_remark(row: _Row, header: _Row, last: _Row) -> bool:
    """A comment, a ruled line, or the totals at the foot of a table."""
    first, *others = row.cells
    totals = row is last and _word(first) in _TOTALS and "@" not in "".join(others)
    ruled = re.fullmatch(r"[-=_`~*]{3,}", "".join(row.cells)) is not None
    return totals or ruled or (first.startswith("# ") and not any(others) and len(header.cells) > 1)


def _name(row: _Row, column: int, width: int, separator: str) -> str:
    cell = _cell(row, column)
    if any(row.cells[width:]):
        raise InputError(f"has more cells than the header: put quotes round any {separator!r}")
    if not cell:
        raise InputError("has no team's name: fill it in, or delete the row")
    if "\n" in cell and separator in cell:
        raise InputError("a quote is opened and not closed")
    if "\ufffd" in cell:
        raise InputError(
            f'"{cell[:100]}" is not in UTF-8. Save the file as "CSV UTF-8", or choose its encoding.'
        )
    if re.search(r"\?\?\?|^[?\s]+$", cell):
        raise InputError(f'"{cell[:100]}" lost its letters in saving. Save it as "CSV UTF-8".')
    return team_name(re.sub(r'^="(.*)"$', r"\1", cell))


def _cell(row: _Row, column: int) -> str:
    return row.cells[column] if column < len(row.cells) else ""


def _word(cell: str) -> str:
    return re.sub(r"[\W_]", "", likeness(cell[:100]))
