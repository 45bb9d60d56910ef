"""`croupier tune`: search for a bot's best parameters."""

from pathlib import Path
from typing import Annotated

import typer

from croupier_app.cli import game_options
from croupier_app.cli.options import (
    DEFAULT_DB,
    Cluster,
    Db,
    Format,
    NoLuck,
    TextOrJson,
    Workers,
    stoppable,
    with_flags,
)


@with_flags
def tune(
    *,
    bot: Annotated[
        Path, typer.Argument(metavar="BOT", help="A folder whose bot.toml has a [tune] section.")
    ],
    against: Annotated[
        list[str] | None,
        typer.Option(metavar="BOT", help="An opponent; may be repeated. By default, BOT as it is."),
    ] = None,
    games: Annotated[
        int, typer.Option(min=1, max=10**9, metavar="N", help="The most games to play in all.")
    ] = 20_000,
    no_luck: NoLuck = False,
    format: TextOrJson = Format.TEXT,
    seed: game_options.Seed = None,
    flags: game_options.GameFlags,
    sandbox: game_options.SandboxOption = None,
    workers: Workers = None,
    cluster: Cluster = None,
    db: Db = DEFAULT_DB,
) -> None:
    """Search the ranges in bot.toml, and test the best values against the present ones."""
    with stoppable("Run the same command again to go on."):
        from croupier_app.terminal.comparing import show_faults, show_tuned
        from croupier_app.terminal.output import note, print_json
        from croupier_tournaments.api.progress import ProgressBar
        from croupier_tournaments.api.running import pool_of
        from croupier_tournaments.tune.space import space_of
        from croupier_tournaments.tune.tuning import Tuning

        space, game = space_of(bot), flags.game([str(bot)], sandbox, db)
        note(game.announcement())
        program, *field = game_options.programs_of([str(bot), *(against or ())], sandbox, db)
        tuning = Tuning(program, space, field, game.terms, games, seed, not no_luck)
        with pool_of(workers, cluster=cluster) as pool, ProgressBar() as bar:
            tuned = tuning.run(pool, bar)
    if format is Format.JSON:
        print_json(tuned.to_json())
    else:
        show_tuned(tuned)
    show_faults(tuned.test)
