"""The options that choose a game and its bots, for the commands of a bot's author."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from croupier.clock import Clock
from croupier.errors import SettingError
from croupier.rules import ROUNDS
from croupier_app.cli.options import Sandbox, in_seconds

if TYPE_CHECKING:
    from croupier_server.program import Program
    from croupier_tournaments.api.game import ChosenGame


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
class GameFlags:
    """The flags that choose a game. An omitted flag is None, so --for or bot.toml can set it."""

    file: Annotated[
        Path | None,
        typer.Option(
            "--for",
            metavar="FILE",
            help="Take the game from this tournament or competition file, and not from the "
            "[game] of bot.toml. The flags below win over both.",
        ),
    ] = None
    rules: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="standard (the default), single-throw or classic."),
    ] = None
    seats: Annotated[int | None, typer.Option(metavar="N", help="2 (the default) to 5.")] = None
    rounds: Annotated[
        int | None, typer.Option(metavar="N", help=f"Rounds in a game; by default {ROUNDS}.")
    ] = None
    deck: Annotated[
        str | None,
        typer.Option(metavar="A,B,...", help="The cards' amounts, or '' for the usual deck."),
    ] = None
    pass_leftovers: Annotated[
        bool | None,
        typer.Option(show_default=False, help="standard: pass on only the unplaced dice."),
    ] = None
    neutral_dice: Annotated[
        bool | None, typer.Option(show_default=False, help="classic: add neutral dice.")
    ] = None
    startup: Annotated[
        float | None, in_seconds(f"Seconds to get ready; by default {Clock.startup:g}.")
    ] = None
    move: Annotated[
        float | None, in_seconds(f"Seconds for each decision; by default {Clock.move:g}.")
    ] = None
    bank: Annotated[
        float | None, in_seconds(f"Seconds in each game's reserve; by default {Clock.bank:g}.")
    ] = None

    def settings(self) -> dict[str, Any]:
        """Every flag except --for, as keyword arguments for `choose_game` or `compare_bots`."""
        try:
            deck = self.deck and tuple(map(int, self.deck.split(",")))
        except ValueError:
            raise SettingError("deck", "must be whole numbers with commas between them") from None
        flags = asdict(self) | {"deck": () if deck == "" else deck}
        return {key: value for key, value in flags.items() if key != "file"}

    def game(self, bots: Iterable[str], sandbox: Sandbox | None, db: str) -> "ChosenGame":
        from croupier_tournaments.api.game import choose_game
        from croupier_tournaments.bots.resolve import Resolver, store_on_demand

        with store_on_demand(db) as store:
            return choose_game(
                Resolver(store, sandbox).manifests(*bots), self.file, **self.settings()
            )


def programs_of(bots: Iterable[str], sandbox: Sandbox | None, db: str) -> list["Program"]:
    from croupier_tournaments.bots.resolve import Resolver, store_on_demand

    with store_on_demand(db) as store:
        return list(map(Resolver(store, sandbox).named, bots))
