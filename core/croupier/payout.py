"""Who is paid at a casino."""

from collections.abc import Sequence


def paid_colours(dice: Sequence[int], classic: bool) -> list[int]:
    """The colours that have a claim on a casino's cards, the best claim first.

    `dice` is the casino's dice by colour. Equal counts cancel. In "classic" all the others have a
    claim; otherwise only the most dice do, so a tie at the top pays nobody.
    """
    if classic:
        counts = sorted((n for n in dice if n and dice.count(n) == 1), reverse=True)
        return [dice.index(n) for n in counts]
    most = max(dice)
    return [dice.index(most)] if dice.count(most) == 1 else []
