"""`croupier compare`: is the new bot stronger than the old one?"""

import signal
from contextlib import ExitStack
from typing import Annotated

import typer

from croupier_app.cli import game_options
from croupier_app.cli.options import DEFAULT_DB, Db, Format, TextOrJson, Workers

_EXIT_STATUS = {"stronger": 0, "not stronger": 3, "undecided": 4}
_INTERRUPTED = 130
_BOT = "A house bot, folder, archive, Python file, registered NAME@VERSION or command."


def compare(
    new: Annotated[str, typer.Argument(metavar="NEW", help=_BOT)],
    old: Annotated[str, typer.Argument(metavar="OLD", help="Likewise.")],
    field: Annotated[
        list[str] | None,
        typer.Option(
            metavar="BOT", help="An opponent for both, who then do not meet. May be repeated."
        ),
    ] = None,
    seats: Annotated[
        int | None,
        typer.Option(
            metavar="N",
            help="By default, enough for the field. A small field is filled up with copies; "
            "without one, with copies of OLD.",
        ),
    ] = None,
    elo0: Annotated[float, typer.Option(metavar="ELO", help="The difference to be beaten.")] = 0,
    elo1: Annotated[float, typer.Option(metavar="ELO", help="The gain not to be missed.")] = 20,
    alpha: Annotated[float, typer.Option(metavar="P", help='Risk of a false "stronger".')] = 0.05,
    beta: Annotated[float, typer.Option(metavar="P", help="Risk of missing that gain.")] = 0.05,
    max_deals: Annotated[
        int, typer.Option(min=1, max=10**9, metavar="N", help="Give up after so many deals.")
    ] = 20_000,
    keep: Annotated[bool, typer.Option("--keep", help="Store the games in --db.")] = False,
    format: TextOrJson = Format.TEXT,
    seed: game_options.Seed = None,
    rules: game_options.RuleSet = "standard",
    rounds: game_options.Rounds = 4,
    deck: game_options.Deck = "",
    pass_leftovers: game_options.PassLeftovers = False,
    neutral_dice: game_options.NeutralDice = False,
    startup: game_options.Startup = 10.0,
    move: game_options.Move = 0.1,
    bank: game_options.Bank = 1.0,
    sandbox: game_options.SandboxOption = None,
    workers: Workers = None,
    db: Db = DEFAULT_DB,
) -> None:
    """Play paired deals until it is clear whether NEW is stronger than OLD.

    Exit status: 0 stronger, 3 not stronger, 4 undecided at --max-deals, 1 a bot did not start or
    another failure, 2 a bad call, 130 interrupted.
    """
    from croupier.clock import Clock
    from croupier.rules import MAX_SEATS
    from croupier_app.terminal.comparing import progress, show_notes, show_result
    from croupier_app.terminal.output import note, print_json
    from croupier_server.terms import Terms
    from croupier_tournaments.compare.comparison import Comparison
    from croupier_tournaments.compare.sprt import Sprt
    from croupier_tournaments.runner.pool import LocalPool

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    field = field or []
    seats = min(MAX_SEATS, max(len(field), 1) + 1) if seats is None else seats
    chosen = game_options.rules_of(rules, seats, rounds, deck, pass_leftovers, neutral_dice)
    terms, test = Terms(chosen, Clock(startup, move, bank)), Sprt(elo0, elo1, alpha, beta)
    first, second, *others = game_options.programs_of([new, old, *field], sandbox, db)
    comparison = Comparison(first, second, others, terms, test, seed)
    try:
        with ExitStack() as stack:
            pool = stack.enter_context(LocalPool(workers))
            pool.warm_up()
            store = None
            if keep:
                from croupier_tournaments.store import Store

                store = stack.enter_context(Store.open(db, create=True))
            comparison.play(pool, max_deals, store, stack.enter_context(progress(test)), note)
        status = _EXIT_STATUS[comparison.verdict]
    except KeyboardInterrupt:
        status = _INTERRUPTED
    if format is Format.JSON:
        print_json(comparison.to_json())
    else:
        show_result(comparison, new, old)
    show_notes(comparison)
    raise typer.Exit(status)
