"""Prints results to stdout and notes to stderr. Users' text never acts as markup or escapes."""

import json
import sys
from collections.abc import Iterable, Sequence
from itertools import chain, islice

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table
from rich.text import Text

from croupier.text import printable

_UNBOUNDED = 100_000
_MEASURED_ROWS = 200


def console(stderr: bool = False) -> Console:
    """A console that reads no text as markup, and wraps lines only in a terminal."""
    width = None if (sys.stderr if stderr else sys.stdout).isatty() else _UNBOUNDED
    return Console(stderr=stderr, markup=False, highlight=False, emoji=False, width=width)


def say(text: str) -> None:
    print(printable(text), flush=True)


def note(text: str) -> None:
    print(printable(text), file=sys.stderr, flush=True)


def print_json(value: object) -> None:
    print(json.dumps(value, indent=2, allow_nan=False))


def print_json_list(items: Iterable[object]) -> None:
    """Prints a list in the format of `print_json`, holding only one item in memory at a time."""
    opening = "["
    for item in items:
        sys.stdout.write(opening + json.dumps([item], indent=2, allow_nan=False)[1:-2])
        opening = ","
    print("[]" if opening == "[" else "\n]")


def print_long_grid(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Prints any number of rows without holding them all. The first rows set the widths."""
    rows = ([printable(cell) for cell in row] for row in rows)
    first = list(islice(rows, _MEASURED_ROWS))
    if len(first) < _MEASURED_ROWS:
        print_grid(headings, first)
        return
    widths = [max(map(cell_len, column)) for column in zip(headings, *first, strict=True)]
    for row in chain([headings], first, rows):
        cells = zip(row, widths, strict=True)
        print("  ".join([cell + " " * (width - cell_len(cell)) for cell, width in cells]).rstrip())


def print_grid(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """A heading that starts with ">" marks a column of numbers, which is right-aligned."""
    grid = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for heading in headings:
        numbers = heading.startswith(">")
        grid.add_column(
            Text(printable(heading.removeprefix(">"))),
            justify="right" if numbers else "left",
            no_wrap=numbers,
            overflow="fold",
        )
    for row in rows:
        grid.add_row(*(Text(printable(str(cell))) for cell in row))
    console().print(grid)
