"""Who is paid at a casino."""

from functools import partial

from croupier.memo import Memo


def paid_colours(dice: tuple[int, ...], classic: bool) -> tuple[int, ...]:
    """The colours that have a claim on a casino's cards, the best claim first.

    `dice` is the casino's dice by colour. Equal counts cancel. In "classic" all the others have a
    claim; otherwise only the most dice do, so a tie at the top pays nobody.
    """
    if classic:
        counts = sorted((n for n in dice if n and dice.count(n) == 1), reverse=True)
        return tuple(map(dice.index, counts))
    most = max(dice)
    return (dice.index(most),) if dice.count(most) == 1 else ()


PAID = {classic: Memo(partial(paid_colours, classic=classic)) for classic in (False, True)}
"""Cached results of `paid_colours`, looked up as `PAID[classic][dice]`."""
