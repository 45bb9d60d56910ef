"""`croupier roster`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from croupier.errors import InputError, errors_in
from croupier.text import read_up_to
from croupier_app.cli.options import Format, TextOrJson

if TYPE_CHECKING:
    from croupier_tournaments.competition.accounts.members import Member
    from croupier_tournaments.competition.accounts.teams import Team

_HOW_TO_ANSWER = {
    "column": "Choose one with --column, or give --column none.",
    "sections": "Give --sections apart for a team in each section, or --sections together.",
    "team": "Name the one that is the team with --team.",
}


def roster(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A class list: CSV or .xlsx.")],
    db: Annotated[
        str | None,
        typer.Option(metavar="PATH_OR_URL", help="Compare it with this competition's class."),
    ] = None,
    column: Annotated[
        str | None, typer.Option(metavar="NAME", help="The heading of the teams' column, or none.")
    ] = None,
    identity: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="The heading of the addresses, logins or numbers."),
    ] = None,
    sections: Annotated[
        str | None,
        typer.Option(metavar="apart|together", help="If several sections use one team's name."),
    ] = None,
    team: Annotated[
        list[str] | None,
        typer.Option(metavar="GROUP", help="The team, where a cell lists several groups."),
    ] = None,
    encoding: Annotated[
        str | None, typer.Option(metavar="NAME", help="If it is not Unicode, such as cp1252.")
    ] = None,
    format: TextOrJson = Format.TEXT,
) -> None:
    """Show what importing a class list into a competition's site would change."""
    from croupier_app.terminal.output import print_json
    from croupier_app.terminal.roster import print_plan
    from croupier_tournaments.competition.rosters.choices import Choices, QuestionError
    from croupier_tournaments.competition.rosters.plan import plan_import
    from croupier_tournaments.competition.rosters.sheets import MAX_SIZE
    from croupier_tournaments.competition.rosters.table import read_table

    choices = Choices(column or "", identity or "", (sections or "").lower(), team or ())
    members, teams = _class_in(db) if db else ([], [])
    with errors_in(file):
        try:
            table = read_table(
                read_up_to(file, MAX_SIZE), encoding and encoding.lower(), choices.column
            )
            plan = plan_import(table, choices, members, teams)
        except QuestionError as error:
            raise InputError(f"{error}. {_HOW_TO_ANSWER[error.choice]}") from None
    if format is Format.JSON:
        print_json(plan.to_json())
    else:
        print_plan(plan)


def _class_in(db: str) -> "tuple[list[Member], list[Team]]":
    from croupier_tournaments.competition.accounts.members import members_where
    from croupier_tournaments.competition.accounts.teams import teams_where
    from croupier_tournaments.store import Store

    with Store.open(db) as store, store.reading() as connection:
        return members_where(connection), teams_where(connection)
