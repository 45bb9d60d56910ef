from collections import Counter
from itertools import product
from math import comb, fsum
from random import Random

import pytest

from croupier import Rules, State, throws
from croupier.dice import Deal


@pytest.mark.parametrize("dice", range(13))
def test_every_roll_is_listed_once_and_the_chances_sum_to_1(dice):
    chances = dict(throws(dice))
    assert len(chances) == len(throws(dice)) == comb(dice + 5, 5)
    assert {sum(roll) for roll in chances} == {dice}
    assert fsum(chances.values()) == pytest.approx(1, abs=1e-12)


def test_the_chances_are_those_of_counting_every_way_the_dice_can_fall():
    ways = Counter(tuple(map(fall.count, range(6))) for fall in product(range(6), repeat=4))
    assert dict(throws(4)) == pytest.approx({roll: n / 6**4 for roll, n in ways.items()})


def random_roll(number):
    state = State(Rules())
    state.throw_random(Random(number))
    return state.roll


def keyed_roll(number):
    return Deal(b"%d" % number).roll(round=1, seat=0, number=0, dice=8)


@pytest.mark.parametrize("source", [random_roll, keyed_roll])
def test_dice_are_fair_and_independent(source):
    """Each face's count is binomial. The bound is chi-square's 99.99% point for 5 degrees."""
    rolls = [source(number) for number in range(6000)]
    chances = [comb(8, k) * 5 ** (8 - k) / 6**8 for k in range(5)]
    expected = [len(rolls) * chance for chance in [*chances, 1 - sum(chances)]]
    for face in range(6):
        seen = Counter(min(roll[face], 5) for roll in rolls)
        assert sum((seen[k] - mean) ** 2 / mean for k, mean in enumerate(expected)) < 25.7
