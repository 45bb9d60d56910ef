"""The rows of a spreadsheet, saved as text or as an Excel workbook."""

import csv
import io
import re
import warnings
import zipfile
from collections.abc import Iterable, Iterator
from datetime import datetime, time
from itertools import islice
from typing import NamedTuple

from croupier.errors import InputError
from croupier.text import decode, not_one_of

MAX_SIZE = 1 << 20
MAX_UNPACKED = 16 << 20
MAX_ROWS, MAX_COLUMNS, MAX_SHEETS = 10_000, 256, 10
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

_ZIP, _OLD_WORKBOOK = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_SEPARATORS = "\t,;|"  # a tab first, so that a lone column's names may hold the others
_SAVE_AGAIN = 'save it as .xlsx with no password, or as "CSV UTF-8"'


class Row(NamedTuple):
    line: int
    cells: list[str]
    """The cells up to the last one that is filled. The list is never empty."""

    @property
    def filled(self) -> int:
        return sum(map(bool, self.cells))


Sheet = list[Iterator[Row]]
"""A sheet's rows in each possible reading. A text file has a reading for each separator."""


def sheets(data: bytes, encoding: str | None = None) -> list[Sheet]:
    """A workbook's visible sheets, the open one first, or a text as one sheet.

    `encoding` is for a text that is not Unicode. Error messages are worded to follow the file's
    name.
    """
    if len(data) > MAX_SIZE:
        raise InputError(f"is larger than the limit of {MAX_SIZE >> 20} MiB")
    if encoding and encoding not in ENCODINGS:
        raise InputError(f"encoding: {not_one_of(encoding, ENCODINGS)}")
    if data.startswith(_OLD_WORKBOOK):
        raise InputError(f"is an old or locked workbook: {_SAVE_AGAIN}")
    if data.startswith(_ZIP):
        return [[_tidy(rows)] for rows in _workbook(data)]
    text = re.sub(r"\r+\n|\r", "\n", _text(data, encoding))
    text = text.rstrip(_SEPARATORS + " \n\x1a")  # a spreadsheet may save a million empty rows
    return [[_tidy(_split(text, separator)) for separator in _SEPARATORS]]


def _text(data: bytes, encoding: str | None) -> str:
    try:
        return decode(data)
    except InputError as error:
        if not encoding:
            raise InputError(f"{str(error).rstrip('.')}, or choose its encoding") from None
    try:
        return data.decode(encoding)
    except UnicodeError:
        raise InputError(f"is not in {encoding} ({ENCODINGS[encoding]})") from None


def _split(text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    reader, line = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True), 1
    try:
        for cells in reader:
            yield line, cells
            line = reader.line_num + 1
    except csv.Error:
        raise InputError(f"line {line}: a cell is too long: is a closing quote missing?") from None


def _workbook(data: bytes) -> list[list[tuple[int, list[str]]]]:
    """Reads one row and one column past the limits, so that an oversized sheet is noticed."""
    from openpyxl import load_workbook

    try:
        unpacked = sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(data)).infolist())
        if unpacked > MAX_UNPACKED:
            raise InputError(f"unpacks to more than the limit of {MAX_UNPACKED >> 20} MiB")
        with warnings.catch_warnings(action="ignore"):  # openpyxl warns about styles and the like
            book = load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            visible = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
            found = []
            for sheet in sorted(visible, key=lambda each: each is not book.active)[:MAX_SHEETS]:
                sheet.reset_dimensions()  # many programs store a sheet's size wrongly
                rows = enumerate(islice(sheet.values, MAX_ROWS + 1), 1)
                shown = ((n, list(map(_shown, row[: MAX_COLUMNS + 1]))) for n, row in rows)
                found.append([(line, cells) for line, cells in shown if any(cells)])
            return found
    except InputError:
        raise
    except Exception:  # openpyxl passes on whatever its zip and XML readers raise
        raise InputError(f"is not a workbook that can be read: {_SAVE_AGAIN}") from None


def _shown(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    return "" if value is None else str(value)


def _tidy(rows: Iterable[tuple[int, list[str]]]) -> Iterator[Row]:
    for line, written in rows:
        cells = [re.sub(r'^="(.*)"$', r"\1", cell.strip()) if cell else "" for cell in written]
        while cells and not cells[-1]:
            cells.pop()
        if len(cells) > MAX_COLUMNS:
            raise InputError(f"line {line}: has more than the limit of {MAX_COLUMNS} columns")
        if line > MAX_ROWS:
            raise InputError(f"has more than the limit of {MAX_ROWS:,} rows")
        if cells:
            yield Row(line, cells)
