"""The one-move lookahead that `greedy`, `blocker` and the playouts of `rollout` share."""

from functools import lru_cache

from croupier import Move, Rules, State, Turn
from croupier.payout import paid_colours
from croupier.rules import CLASSIC, SINGLE_THROW
from croupier.throws import FACES

Counts = tuple[int, ...]
Rated = tuple[float, int, int, Move]
"""A move's score, two tie-breaks, and the move. The greatest tuple is the best move."""


def payouts(dice: Counts, cards: Counts, classic: bool) -> list[int]:
    """What a casino would pay each colour if the round ended now."""
    paid = [0] * len(dice)
    for colour, card in zip(paid_colours(dice, classic), cards, strict=False):
        paid[colour] = card
    return paid


class Policy:
    """Scores a move by what it changes at its casino, as if no more dice were to come.

    A dollar taken from a rival counts as `spite` dollars won. The policy never stops: more dice on
    the board cannot lose a casino, and they win tied games.
    """

    def __init__(self, rules: Rules, spite: float) -> None:
        self._rules = rules
        self.spite = spite
        self._rate = lru_cache(maxsize=1 << 16)(self._best_at)

    def rated(self, position: Turn | State) -> list[Rated]:
        """The best move for each face that was thrown."""
        rate, seat = self._rate, position.seat
        casinos = zip(
            FACES,
            position.roll or (),
            position.neutral_roll,
            position.board,
            position.prizes,
            strict=True,
        )
        return [rate(seat, casino) for casino in casinos if casino[1]]

    def choose(self, position: Turn | State) -> Move:
        return max(self.rated(position))[-1]

    def _best_at(self, seat: int, casino: tuple[int, int, int, Counts, Counts]) -> Rated:
        face, shown, neutral, dice, cards = casino
        rules = self._rules
        before = self._worth(dice, cards, seat)
        options = []
        for count in range(shown if rules.name == CLASSIC else 1, shown + 1):
            after = list(dice)
            after[seat] += count - neutral
            after[-1] += neutral
            gain = self._worth(tuple(after), cards, seat) - before
            if rules.name == SINGLE_THROW:  # dice that are not placed go to the next seat
                options.append((gain, count, sum(cards), Move(face, count)))
            else:
                options.append((gain / count, -count, sum(cards), Move(face, count)))
        return max(options)

    def _worth(self, dice: Counts, cards: Counts, seat: int) -> float:
        paid = payouts(dice, cards, self._rules.classic)
        return paid[seat] - self.spite * (sum(paid[: self._rules.seats]) - paid[seat])


@lru_cache(maxsize=4)
def selfish(rules: Rules) -> Policy:
    """The policy that counts only the mover's own money."""
    return Policy(rules, spite=0)


@lru_cache(maxsize=4)
def spiteful(rules: Rules) -> Policy:
    """The policy that counts the mover's lead over the average rival."""
    return Policy(rules, spite=1 / (rules.seats - 1))
