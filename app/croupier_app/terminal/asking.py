"""Reads a person's moves."""

import re
import sys

from croupier.moves import Move
from croupier.rules import CLASSIC, SINGLE_THROW, STANDARD, Rules
from croupier.turn import Turn

_AIM = "The most dice on a casino win its prize, and equal counts win nothing."
_HOW = {
    STANDARD: "You have one turn a round: place dice of one face, and throw the rest again.\n"
    'Type "6" to place all your sixes, "6 2" for two of them, "6 2 stop" to end your turn there.',
    SINGLE_THROW: "You have one throw a round: place dice of one face, and pass the rest on.\n"
    'Type "6" to place all your sixes, or "6 2" for two of them.',
    CLASSIC: "The seats take turns until all dice are placed. Lower counts win the lesser notes.\n"
    'Each turn places all the dice of one face: type "6" for your sixes.',
}
_MOVE = re.compile(r"([1-6])(?:[ ,]+([0-9]{1,2}))?[ ,]*(s|stop)?")


class LeftError(Exception):
    """The person gave up, or their input ended."""


def instructions(rules: Rules) -> str:
    neutral = "Dice in brackets are neutral: they score against everyone.\n" * rules.neutral_dice
    return f'{_AIM}\n{_HOW[rules.name]}\n{neutral}"?" repeats this, and "q" quits.'


def ask_move(turn: Turn) -> Move:
    """Prompts the person until they type a legal move."""
    while True:
        typed = read_line("Your move: ")
        if typed in ("?", "h", "help"):
            print(instructions(turn.rules))
            continue
        try:
            return _parsed(typed, turn)
        except ValueError as error:
            print(error)


def read_line(prompt: str) -> str:
    """Returns the typed line in lower case. Raises LeftError for "q" or the end of input."""
    try:
        typed = input(prompt).strip().lower()
    except UnicodeDecodeError:
        typed = "?"
    except EOFError:
        print()
        raise LeftError from None
    if not sys.stdin.isatty():  # a terminal would have echoed the end of the line
        print()
    if typed in ("q", "quit", "exit"):
        raise LeftError
    return typed


def _parsed(typed: str, turn: Turn) -> Move:
    if not (found := _MOVE.fullmatch(typed)):
        raise ValueError(f'That is not a move. Try "{turn.legal[-1].face}", or "?" for help.')
    face = int(found[1])
    if not (shown := turn.roll[face - 1]):
        raise ValueError(f"You threw no {face}.")
    count, stop = int(found[2] or shown), bool(found[3])
    counts = sorted({move.count for move in turn.legal if move.face == face})
    if count not in counts:
        allowed = f"{counts[0]} to {shown}" if len(counts) > 1 else f"exactly {shown}"
        raise ValueError(f"You can place {allowed} on casino {face}.")
    # Ignore "stop" where it is not legal, because the turn ends with this move anyway.
    return Move(face, count, stop and Move(face, count, True) in turn.legal)
