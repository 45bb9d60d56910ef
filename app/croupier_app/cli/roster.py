"""`croupier roster`."""

from pathlib import Path
from typing import Annotated

import typer

from croupier.errors import InputError
from croupier_app.cli.options import Format, TextOrJson


def roster(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A class list: CSV or .xlsx.")],
    column: Annotated[
        str | None, typer.Option(metavar="NAME", help="The heading of the teams' column.")
    ] = None,
    encoding: Annotated[
        str | None, typer.Option(metavar="NAME", help="If it is not Unicode, such as cp1252.")
    ] = None,
    format: TextOrJson = Format.TEXT,
) -> None:
    """Show the teams that a competition's site would make from a class list."""
    from croupier_app.terminal.output import print_grid, print_json, say
    from croupier_app.terminal.words import counted
    from croupier_tournaments.competition.accounts.roster import ColumnError, read_roster
    from croupier_tournaments.competition.accounts.sheets import MAX_SIZE

    try:
        with file.open("rb") as opened:
            found = read_roster(opened.read(MAX_SIZE + 1), encoding and encoding.lower(), column)
    except OSError as error:
        raise InputError(f"cannot read {file}: {error.strerror}") from None
    except InputError as error:
        choose = isinstance(error, ColumnError) and error.column is None
        raise InputError(f"{file}: {error}{'. Choose one with --column.' * choose}") from None
    if format is Format.JSON:
        print_json(found.to_json())
        return
    say(f'{counted(len(found.teams), "team")}, from the column "{found.column}"\n')
    rows = ((name, len(members), ", ".join(emails)) for name, emails, members in found.teams)
    print_grid(["Team", ">Rows", "Emails"], rows)
    for line, reason, row in found.skipped:
        say(f"Skipped line {line}, which {reason}: {', '.join(filter(None, row.values()))}")
