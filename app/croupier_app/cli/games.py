"""`croupier games`: find stored games."""

from typing import Annotated, Any

import typer

from croupier_app.cli.options import DEFAULT_DB, Db, Format, TournamentName, one_of


def games(
    bot: Annotated[str | None, typer.Option(metavar="NAME", help="Games of this bot.")] = None,
    opponent: Annotated[
        str | None, typer.Option(metavar="NAME", help="Games that this bot was also in.")
    ] = None,
    result: Annotated[
        str | None, one_of("win", "tie", "loss", help="How --bot did. A tie is a shared win.")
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
    format: Annotated[
        Format, one_of(Format.TABLE, Format.JSON, Format.IDS, help="ids gives one game id a line.")
    ] = Format.TABLE,
    db: Db = DEFAULT_DB,
    tournament: TournamentName = None,
) -> None:
    """Find games by bot, opponent, result or fault, to look at with `replay`."""
    from itertools import chain, islice

    from croupier_app.terminal.output import note, print_json_list, print_long_grid
    from croupier_tournaments.results.summary import summary
    from croupier_tournaments.store import Store

    with Store.open(db) as store:
        found = store.find_games(
            store.tournament(tournament),
            bot=bot,
            opponent=opponent,
            result=result,
            fault=fault,
            uncounted=uncounted,
        )
        first = list(islice(found, 1))
        shown = islice(chain(first, found), limit or None)
        if format is Format.JSON:
            print_json_list(map(summary, shown))
        elif format is Format.IDS:
            for game in shown:
                print(game.id)
        elif first:
            headings = ["Game", "Money by seat", "Won by", "Faults"]
            print_long_grid(headings, map(_row, map(summary, shown)))
        if not first:
            note("No game matches.")
        elif format is not Format.IDS and next(found, None):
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
