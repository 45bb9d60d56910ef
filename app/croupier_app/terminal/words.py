"""Money, dice, moves and rules in words."""

from collections.abc import Sequence

from croupier.moves import Move
from croupier.text import printable
from croupier.throws import FACES
from croupier.turn import Turn


def money(amount: int) -> str:
    return f"${amount // 1000:,}k" if amount and amount % 1000 == 0 else f"${amount:,}"


def counted(number: int, thing: str) -> str:
    return f"{number:,} {thing}{'' if number == 1 else 's'}"


def chance(probability: float) -> str:
    """Formats a probability, never as 0% or 100%: no number of games makes a result certain."""
    return "<1%" if probability < 0.01 else ">99%" if probability > 0.99 else f"{probability:.0%}"


def is_ahead(by: str) -> str:
    """The verb for one step of a non-transitive cycle, as in "A beats B"."""
    return "beats" if by == "head_to_head" else "is rated above"


def throw(turn: Turn) -> str:
    """The dice of the throw, such as "11 3 66666". Neutral dice are in brackets."""
    groups = [
        str(face) * (shown - neutral) + (f"({str(face) * neutral})" if neutral else "")
        for face, shown, neutral in zip(FACES, turn.roll, turn.neutral_roll, strict=True)
    ]
    return " ".join(filter(None, groups))


def placing(move: Move) -> str:
    return f"{move.count} on {move.face}{', stop' if move.stop else ''}"


def noted(note: str) -> str:
    """A bot's note, to follow its move on the same line."""
    return note and f"  # {' '.join(printable(note).split())}"


def who_won(names: Sequence[str], winners: Sequence[int]) -> str:
    if len(winners) == 1:
        return f"Winner: {names[winners[0]]} (seat {winners[0]})"
    return "Shared win: " + ", ".join(names[s] for s in winners) if winners else "Nobody won"
