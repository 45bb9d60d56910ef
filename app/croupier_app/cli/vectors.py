"""`croupier vectors`."""

import sys
from typing import Annotated

import typer


def vectors(
    games: Annotated[int, typer.Option(metavar="N", min=1, help="How many games.")] = 1000,
    seed: Annotated[int, typer.Option(metavar="N", help="Another seed gives other games.")] = 0,
) -> None:
    """Write random games under every rule set and option, to test a port of the rules against.

    Each line is a word and whole numbers. docs/kits.md gives their meaning.
    """
    from croupier_tournaments.kits.vectors import vectors

    sys.stdout.buffer.writelines(map(str.encode, vectors(games, seed)))
    sys.stdout.flush()
