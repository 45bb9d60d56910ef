import doctest
import json
import re
import subprocess
import sys
from pathlib import Path
from random import Random

import numpy as np

from croupier import Rules, State

PAGE = Path(__file__).parents[2] / "docs" / "rules.md"


def test_the_rules_load_only_the_standard_library():
    code = """
import sys
before = set(sys.modules)
import croupier
print(*{name.partition(".")[0] for name in set(sys.modules) - before} - sys.stdlib_module_names)
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == ["croupier"]


def test_the_examples_on_the_rules_page_run_as_shown():
    session = "\n".join(re.findall(r"```pycon\n(.*?)```", PAGE.read_text(), re.DOTALL))
    examples = doctest.DocTestParser().get_doctest(session, {}, PAGE.name, str(PAGE), 0)
    failed, attempted = doctest.DocTestRunner().run(examples)
    assert attempted and not failed


def test_a_turn_hides_the_order_of_the_deck_and_from_turn_shuffles_it():
    def first_turn(order):
        state = State(Rules(), order)
        state.throw((8, 0, 0, 0, 0, 0))
        return state.turn()

    turn = first_turn(range(1, 13))
    assert repr(first_turn([1, 2, 3, 4, 5, 6, 12, 11, 10, 9, 8, 7])) == repr(turn)
    next_cards = set()
    for seed in range(50):
        state = State.from_turn(turn, Random(seed))
        state.apply((1, 8, False))
        state.throw((0, 8, 0, 0, 0, 0))
        state.apply((2, 8, False))
        next_cards.update(state.prizes[0])
    assert next_cards == set(range(7, 13))


def test_a_move_of_numpy_integers_leaves_plain_ones():
    state = State(Rules())
    state.throw((8, 0, 0, 0, 0, 0))
    state.apply((np.int64(1), np.int8(2), np.False_))
    assert json.dumps([state.board[0], state.held]) == "[[2, 0], [6, 8]]"
