"""The array engine against `State`, move by move."""

from collections import Counter
from itertools import product

import numpy as np
import pytest

from arrays.cases import RULES, name_of
from croupier import Move, Rules, State, throws
from croupier.arrays import rolls
from croupier.arrays.rolls import Moves, by_face, rolls_of
from croupier.arrays.states import States
from croupier.moves import LEGAL_MOVES, forfeit_move
from croupier.throws import NO_DICE


def assert_same(states, slots, models):
    amounts = states.piles.kinds.amounts
    unseen, returned = states.piles.unseen[slots], amounts[states.piles.returned(slots)]
    for row, slot in enumerate(slots):
        model = models[slot]
        for name in ("round", "seat", "over"):
            assert getattr(states, name)[slot] == getattr(model, name), name
        for name in ("held", "neutral_held", "money", "cards_won"):
            assert getattr(states, name)[slot].tolist() == list(getattr(model, name)), name
        assert tuple(map(tuple, states.board[slot].tolist())) == model.board
        assert tuple(tuple(filter(None, c)) for c in states.prizes[slot].tolist()) == model.prizes
        assert tuple(amounts[1:].repeat(unseen[row]).tolist()) == model.unseen
        assert tuple(filter(None, returned[row].tolist())) == model.returned


def throw(states, slots, models, rng):
    spare = states.spare_due[slots]
    states.throw_random(slots, rng)
    both, neutral = by_face(states.rolls[slots]), by_face(states.neutral_rolls[slots])
    for row, slot in enumerate(slots):
        if spare[row]:
            models[slot].throw(NO_DICE, tuple(states.board[slot, :, -1].tolist()))
        models[slot].throw(tuple((both - neutral)[row].tolist()), tuple(neutral[row].tolist()))


def move(states, slots, models, rng):
    moves = rolls.random_moves(states.rules, states.rolls[slots], rng)
    before = {slot: models[slot].round for slot in slots}
    for slot, *made in zip(slots, *(column.tolist() for column in moves), strict=True):
        models[slot].apply(Move(*made))
    ended = states.apply(slots, moves)
    assert ended.tolist() == [s for s in slots if models[s].over or models[s].round > before[s]]
    assert_same(states, slots, models)


@pytest.mark.parametrize("rules", RULES, ids=name_of)
def test_any_slots_play_as_state_does_and_can_be_used_again(rules):
    rng, size = np.random.default_rng(1), 6
    states, models, finished = States(rules, 2), {}, 0
    states.grow(size)
    free = np.arange(size)
    while finished <= size:
        orders = rng.random((len(free), len(rules.deck))).argsort()
        states.start(free, orders)
        for slot, order in zip(free, orders, strict=True):
            models[slot] = State(rules, [rules.deck[card] for card in order])
        slots = rng.permutation(size)[: rng.integers(size - 2, size + 1)]
        throw(states, slots, models, rng)
        move(states, slots, models, rng)
        free = slots[states.over[slots]]
        finished += len(free)
        for forfeited in product((False, True), repeat=rules.seats) if len(free) else ():
            money, won = states.outcome(free, np.tile(forfeited, (len(free), 1)))
            assert [models[slot].outcome(np.flatnonzero(forfeited).tolist()) for slot in free] == [
                (tuple(purse), tuple(np.flatnonzero(seats)))
                for purse, seats in zip(money, won, strict=True)
            ]


@pytest.mark.parametrize("rules", RULES[::4], ids=name_of)
def test_a_turn_is_copied_into_every_slot(rules):
    rng, slots = np.random.default_rng(2), np.arange(3)
    states, models = States(rules, 1), {0: State(rules)}
    states.start(slots[:1], np.arange(len(rules.deck))[None])
    while not states.over[0]:
        throw(states, slots[:1], models, rng)
        copies = States.from_turn(models[0].turn(), 2, rng).take(np.array([1, 0, 1]))
        assert_same(copies, slots, [models[0]] * 3)
        assert (copies.rolls == states.rolls).all()
        assert (copies.neutral_rolls == states.neutral_rolls).all()
        move(states, slots[:1], models, rng)


@pytest.mark.parametrize("name", LEGAL_MOVES)
def test_the_same_moves_are_legal_and_forced(name):
    rules = Rules(name)
    some = [roll for dice in (1, 2, 3, 8, 12) for roll, _ in throws(dice)[:: dice**2 // 3 or 1]]
    packed, legal = rolls_of(some), [LEGAL_MOVES[name][roll] for roll in some]
    odd = (-(2**31), -7, -1, 2**31 - 1, 257)
    for tried in product((*range(10), *odd), (*range(14), *odd), (False, True)):
        moves = Moves(*(np.full(len(some), value) for value in tried))
        assert rolls.are_legal(rules, packed, moves).tolist() == [tried in each for each in legal]
    forced = rolls.forfeit_moves(rules, packed)
    assert list(zip(*forced, strict=True)) == list(map(forfeit_move, legal))


@pytest.mark.parametrize("name", LEGAL_MOVES)
@pytest.mark.parametrize("roll", [(0, 3, 0, 1, 0, 4), (0, 0, 0, 0, 0, 3), (1, 0, 0, 0, 0, 0)])
def test_random_moves_are_even(name, roll):
    legal = LEGAL_MOVES[name][roll]
    packed = rolls_of([roll] * 1000 * len(legal))
    moves = rolls.random_moves(Rules(name), packed, np.random.default_rng(3))
    made = Counter(zip(*(column.tolist() for column in moves), strict=True))
    assert made == pytest.approx(dict.fromkeys(legal, 1000), abs=130)


def test_random_dice_are_fair():
    dice = rolls.random_dice(Rules(), 60_000, np.random.default_rng(4))
    for count in range(1, 9):
        die = rolls.first_dice(dice, count) - rolls.first_dice(dice, count - 1)
        assert by_face(die).sum(axis=0) == pytest.approx([10_000] * 6, abs=400)
