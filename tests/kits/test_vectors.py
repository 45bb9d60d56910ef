"""`croupier vectors`."""

from collections import Counter
from itertools import product

from croupier.errors import SettingError
from croupier.rules import RULE_SETS, Rules
from croupier_tournaments.kits.vectors import vectors
from helpers import ROOT, croupier


def test_the_first_games_cover_all_the_rules_that_there_are():
    allowed = set()
    for name, seats, passing, neutral in product(RULE_SETS, range(7), (0, 1), (0, 1)):
        try:
            Rules(name, seats, pass_leftovers=bool(passing), neutral_dice=bool(neutral))
            allowed.add(f"{name} {seats} {passing} {neutral}")
        except SettingError:
            pass
    lines = map(str.split, "".join(vectors(len(allowed))).splitlines())
    assert {" ".join(line[1:3] + line[4:]) for line in lines if line[0] == "rules"} == allowed


def test_the_command_repeats_its_games_and_every_word_is_documented():
    text = croupier("vectors", "--games", 40, "--seed", 3).stdout
    assert text == "".join(vectors(40, 3)) != "".join(vectors(40, 4))
    words = Counter(line.split()[0] for line in text.splitlines())
    assert (words["throws"], words["rules"], words["winners"], words["end"]) == (9, 40, 40, 1)
    page = (ROOT / "docs/kits.md").read_text(encoding="utf-8")
    assert [word for word in words if f"| `{word}` |" not in page] == []
