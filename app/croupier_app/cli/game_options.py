"""Rules, clocks and bots, for commands that take them as options and not from a tournament file."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Annotated

import typer

from croupier.errors import SettingError
from croupier.text import keyword
from croupier_app.cli.options import Sandbox

if TYPE_CHECKING:
    from croupier.rules import Rules
    from croupier_server.program import Program


SandboxOption = Annotated[
    Sandbox | None,
    typer.Option(
        case_sensitive=False,
        help="Where bots run. By default, archives and registered bots run in Docker.",
    ),
]
RuleSet = Annotated[
    str, typer.Option("--rules", metavar="NAME", help="standard, single-throw or classic.")
]
Rounds = Annotated[int, typer.Option(metavar="N", help="Rounds in a game.")]
Deck = Annotated[
    str, typer.Option(metavar="A,B,...", show_default=False, help="The cards' amounts.")
]
PassLeftovers = Annotated[
    bool, typer.Option("--pass-leftovers", help="standard: pass on only the unplaced dice.")
]
NeutralDice = Annotated[bool, typer.Option("--neutral-dice", help="classic: add neutral dice.")]
Startup = Annotated[float, typer.Option(metavar="S", help="Seconds to get ready.")]
Move = Annotated[float, typer.Option(metavar="S", help="Seconds for each decision.")]
Bank = Annotated[float, typer.Option(metavar="S", help="Each game's reserve.")]
Seed = Annotated[
    int | None,
    typer.Option(min=-(2**63), max=2**63 - 1, metavar="N", help="Makes the dice repeatable."),
]


def rules_of(
    name: str, seats: int, rounds: int, deck: str, pass_leftovers: bool, neutral_dice: bool
) -> "Rules":
    from croupier.rules import Rules

    return Rules(keyword(name), seats, rounds, cards_of(deck), pass_leftovers, neutral_dice)


def cards_of(deck: str) -> tuple[int, ...]:
    try:
        return tuple(map(int, deck.split(","))) if deck else ()
    except ValueError:
        raise SettingError("deck", "must be whole numbers with commas between them") from None


def programs_of(bots: Iterable[str], sandbox: Sandbox | None, db: str) -> list["Program"]:
    from croupier_tournaments.bots.resolve import Resolver, store_on_demand

    with store_on_demand(db) as store:
        return list(map(Resolver(store, sandbox).named, bots))
