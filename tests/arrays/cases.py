"""Every rule set, seat count and option, with the decks and lengths that reach the edges."""

from dataclasses import replace

from croupier import Rules
from rules.staging import EVERY_RULES

RULES = [
    *(replace(rules, rounds=3) for rules in EVERY_RULES),
    Rules(rounds=20, deck=(*range(1, 499), 2**32, 10**12)),
    Rules(rounds=1, deck=(10**12,) * 500),
    Rules(rounds=20, deck=(5,) * 7),  # ends early, and often in a tie
    Rules("single-throw", seats=3, rounds=20, deck=(37,) * 7),
    Rules("classic", seats=3, rounds=20, neutral_dice=True),  # deals returned notes, and runs out
    Rules("classic", seats=5, rounds=20),
]


def name_of(rules):
    options = "-leftovers" * rules.pass_leftovers + "-neutral" * rules.neutral_dice
    return f"{rules.name}-{rules.seats}{options}-{rules.rounds}x{len(rules.deck)}"
