from collections import Counter

import pytest

from croupier import Rules
from croupier.errors import SettingError


@pytest.mark.parametrize("name", ["standard", "single-throw"])
def test_the_standard_deck(name):
    thousands = Counter(card // 1000 for card in Rules(name).deck)
    assert thousands == dict.fromkeys([10, 20, 30, 40, 70, 80, 90, 100], 2) | {50: 4, 60: 4}


def test_the_classic_deck():
    thousands = Counter(card // 1000 for card in Rules("classic").deck)
    assert thousands == {20: 8, 30: 8, 10: 6, 40: 6, 50: 6, 60: 5, 70: 5, 80: 5, 90: 5}


def test_the_defaults():
    assert Rules() == Rules("standard", 2, 4, pass_leftovers=False, neutral_dice=False)


def test_the_order_in_which_a_deck_is_written_does_not_matter():
    assert Rules(deck=(6, 5, 4, 3, 2, 1)) == Rules(deck=(1, 2, 3, 4, 5, 6))


@pytest.mark.parametrize(
    ("settings", "key", "problem"),
    [
        ({"name": "clasic"}, "rules", 'Did you mean "classic"'),
        ({"seats": 1}, "seats", "2 to 5"),
        ({"seats": 6}, "seats", "2 to 5"),
        ({"rounds": 0}, "rounds", "1 to 20"),
        ({"rounds": 21}, "rounds", "1 to 20"),
        ({"deck": (1,) * 5}, "deck", "6 to 500"),
        ({"deck": (1,) * 501}, "deck", "6 to 500"),
        ({"deck": (0, 1, 2, 3, 4, 5)}, "deck", "every amount"),
        ({"deck": (10**13,) * 6}, "deck", "every amount"),
        ({"name": "classic", "deck": (1,) * 6}, "deck", "only in"),
        ({"name": "classic", "pass_leftovers": True}, "pass_leftovers", "only in"),
        ({"name": "single-throw", "pass_leftovers": True}, "pass_leftovers", "only in"),
        ({"neutral_dice": True}, "neutral_dice", "only in"),
        ({"name": "classic", "seats": 5, "neutral_dice": True}, "neutral_dice", "2 to 4 seats"),
    ],
)
def test_a_bad_setting_is_refused_by_name(settings, key, problem):
    with pytest.raises(SettingError, match=problem) as refusal:
        Rules(**settings)
    assert refusal.value.key == key
