"""Rules, clocks and bots, for commands that take them as options and not from a tournament file."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, is_dataclass
from inspect import Parameter, Signature, signature
from typing import TYPE_CHECKING, Annotated, Any

import typer

from croupier.clock import Clock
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
Seed = Annotated[
    int | None,
    typer.Option(min=-(2**63), max=2**63 - 1, metavar="N", help="Makes the dice repeatable."),
]


@dataclass(frozen=True)
class RuleFlags:
    rules: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="standard (the default), single-throw or classic."),
    ] = None
    rounds: Annotated[int, typer.Option(metavar="N", help="Rounds in a game.")] = 4
    deck: Annotated[
        str, typer.Option(metavar="A,B,...", show_default=False, help="The cards' amounts.")
    ] = ""
    pass_leftovers: Annotated[
        bool, typer.Option("--pass-leftovers", help="standard: pass on only the unplaced dice.")
    ] = False
    neutral_dice: Annotated[
        bool, typer.Option("--neutral-dice", help="classic: add neutral dice.")
    ] = False

    @property
    def name(self) -> str:
        return "standard" if self.rules is None else self.rules

    @property
    def cards(self) -> tuple[int, ...]:
        try:
            return tuple(map(int, self.deck.split(","))) if self.deck else ()
        except ValueError:
            raise SettingError("deck", "must be whole numbers with commas between them") from None

    def for_seats(self, seats: int) -> "Rules":
        from croupier.rules import Rules

        options = self.rounds, self.cards, self.pass_leftovers, self.neutral_dice
        return Rules(keyword(self.name), seats, *options)


@dataclass(frozen=True)
class ClockFlags:
    startup: Annotated[float, typer.Option(metavar="S", help="Seconds to get ready.")] = 10.0
    move: Annotated[float, typer.Option(metavar="S", help="Seconds for each decision.")] = 0.1
    bank: Annotated[float, typer.Option(metavar="S", help="Each game's reserve.")] = 1.0

    def checked(self) -> Clock:
        return Clock(self.startup, self.move, self.bank)


def with_flags(command: Callable[..., None]) -> Callable[..., None]:
    """Gives a command one option for each field of its parameters that are dataclasses.

    Typer reads a command's options from its signature, so the wrapper shows it those fields. The
    command itself is called with the dataclasses.
    """
    declared = signature(command).parameters
    groups: dict[str, Any] = {
        name: each.annotation for name, each in declared.items() if is_dataclass(each.annotation)
    }
    flat = [
        field.replace(kind=Parameter.KEYWORD_ONLY)
        for name, parameter in declared.items()
        for field in (
            signature(groups[name]).parameters.values() if name in groups else [parameter]
        )
    ]

    def wrapper(**given: Any) -> None:
        filled = {
            name: group(**{key: given.pop(key) for key in signature(group).parameters})
            for name, group in groups.items()
        }
        command(**given, **filled)

    wrapper.__name__, wrapper.__doc__ = command.__name__, command.__doc__
    wrapper.__annotations__ = {parameter.name: parameter.annotation for parameter in flat}
    wrapper.__signature__ = Signature(flat)  # type: ignore[attr-defined]
    return wrapper


def programs_of(bots: Iterable[str], sandbox: Sandbox | None, db: str) -> list["Program"]:
    from croupier_tournaments.bots.resolve import Resolver, store_on_demand

    with store_on_demand(db) as store:
        return list(map(Resolver(store, sandbox).named, bots))
