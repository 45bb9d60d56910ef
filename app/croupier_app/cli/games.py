"""`croupier games`: find stored games."""

from enum import StrEnum
from typing import Annotated, Any

import typer

from croupier_app.cli.options import DEFAULT_DB, Db, TournamentName


class Result(StrEnum):
    win = "win"
    tie = "tie"
    loss = "loss"


class Format(StrEnum):
    table = "table"
    json = "json"
    ids = "ids"


def games(
    bot: Annotated[str | None, typer.Option(metavar="NAME", help="Games of this bot.")] = None,
    opponent: Annotated[
        str | None, typer.Option(metavar="NAME", help="Games that this bot was also in.")
    ] = None,
    result: Annotated[
        Result | None, typer.Option(help="How --bot did. A tie is a shared win.")
    ] = None,
    fault: Annotated[
        str | None,
        typer.Option(
            metavar="KIND", help='Games with a fault (of --bot, if given): "any", "timeout", ...'
        ),
    ] = None,
    uncounted: Annotated[
        bool, typer.Option("--all", help="Also games that no longer count, as of old versions.")
    ] = False,
    limit: Annotated[
        int, typer.Option("--limit", "-n", min=0, max=10**9, metavar="N", help="0 for no limit.")
    ] = 20,
    format: Annotated[Format, typer.Option(help="ids gives one game id a line.")] = Format.table,
    db: Db = DEFAULT_DB,
    tournament: TournamentName = None,
) -> None:
    """Find games by bot, opponent, result or fault, to look at with `replay`."""
    from itertools import islice

    from croupier_app.terminal.output import note, print_json, print_table
    from croupier_tournaments.results.summary import summary
    from croupier_tournaments.store import Store

    with Store.open(db) as store:
        records = store.games(
            store.tournament(tournament),
            bot=bot,
            opponent=opponent,
            result=result.value if result else None,
            fault=fault,
            uncounted=uncounted,
        )
        found = list(map(summary, islice(records, limit or None)))
        more = next(records, None) is not None
    if format is Format.json:
        print_json(found)
    elif format is Format.ids:
        typer.echo("".join(f"{game['game']}\n" for game in found), nl=False)
    elif found:
        print_table(["Game", "Money by seat", "Won by", "Faults"], map(_row, found))
    if not found:
        note("No game matches.")
    elif more and format is not Format.ids:
        note(f"These are the first {limit:,}; --limit 0 lists all.")


def _row(game: dict[str, Any]) -> list[str]:
    from croupier_app.terminal.words import money

    names = game["seats"]
    return [
        game["game"],
        ", ".join(f"{name} {money(won)}" for name, won in zip(names, game["money"], strict=True)),
        ", ".join(names[seat] for seat in game["winners"]) or "nobody",
        ", ".join(f"{names[fault['seat']]}: {fault['kind']}" for fault in game["faults"]),
    ]
