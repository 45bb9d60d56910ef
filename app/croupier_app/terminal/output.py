"""Writing to the terminal: results to stdout, the rest to stderr, and users' text as text."""

import json
import sys
from collections.abc import Iterable, Sequence

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from croupier.text import printable

_UNBOUNDED = 100_000


def console(stderr: bool = False) -> Console:
    """Takes no text for markup. Into a pipe or file, it never wraps."""
    width = None if (sys.stderr if stderr else sys.stdout).isatty() else _UNBOUNDED
    return Console(stderr=stderr, markup=False, highlight=False, emoji=False, width=width)


def say(text: str) -> None:
    print(printable(text), flush=True)


def note(text: str) -> None:
    print(printable(text), file=sys.stderr, flush=True)


def print_json(value: object) -> None:
    print(json.dumps(value, indent=2, allow_nan=False))


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """A heading that starts with ">" is for a column of numbers, which is set to the right."""
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for heading in headings:
        numbers = heading.startswith(">")
        table.add_column(
            Text(printable(heading.removeprefix(">"))),
            justify="right" if numbers else "left",
            no_wrap=numbers,
            overflow="fold",
        )
    for row in rows:
        table.add_row(*(Text(printable(str(cell))) for cell in row))
    console().print(table)
