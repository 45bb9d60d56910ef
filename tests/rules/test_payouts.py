import pytest

from croupier import Rules, State
from rules.staging import play_round

# Dice by seat on casino 1; thousands won in "standard"; thousands won in "classic".
WORKED = [
    ((3, 2, 0), (50, 0, 0), (80, 30, 0)),
    ((3, 3, 1), (0, 0, 0), (0, 0, 80)),
    ((5, 3, 3, 1, 0), (50, 0, 0, 0, 0), (80, 0, 0, 30, 0)),
    ((2, 1, 2, 1), (0, 0, 0, 0), (0, 0, 0, 0)),
    ((0, 0), (0, 0), (0, 0)),
    ((1, 2, 3, 4), (0, 0, 0, 50), (0, 10, 30, 80)),
    ((8, 8), (0, 0), (0, 0)),
]


def played(name, dice, cards):
    """Only casino 1 has cards, and the other dice go to casino 6."""
    state = State(Rules(name, seats=len(dice), rounds=1), cards)
    play_round(state, *("1" * count + "6" * (8 - count) for count in dice))
    return state


@pytest.mark.parametrize(("dice", "won"), [(dice, won) for dice, won, _ in WORKED])
def test_standard_pays_only_strictly_the_most_dice(dice, won):
    state = played("standard", dice, [50_000])
    assert state.money == tuple(1000 * amount for amount in won)
    assert state.prizes[0] == (() if any(won) else (50_000,))


@pytest.mark.parametrize(("dice", "won"), [(dice, won) for dice, _, won in WORKED])
def test_classic_cancels_equal_counts_and_pays_down_the_ranks(dice, won):
    state = played("classic", dice, [10_000, 30_000, 80_000])
    assert state.money == tuple(1000 * amount for amount in won)
    assert state.cards_won == tuple(int(amount > 0) for amount in won)
    assert state.returned == tuple(1000 * note for note in (80, 30, 10) if note not in won)
