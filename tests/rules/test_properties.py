"""What holds in random games of every rule set, option and number of seats."""

from contextlib import suppress
from dataclasses import replace
from itertools import product
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from croupier import IllegalMoveError, InvalidMoveError, Move, State
from croupier.dice import Deal
from croupier.game import Game
from croupier.record import make_record, recorded_moves
from croupier.replay import positions
from croupier.v1.match_pb2 import GameRecord
from rules.plain_referee import PlainReferee
from rules.staging import EVERY_RULES, describe, roll

pytestmark = pytest.mark.parametrize("base", EVERY_RULES, ids=describe)

# Small amounts make ties in money common, and short decks run out.
DECKS = st.just(()) | st.lists(st.integers(1, 3) | st.integers(1, 10**12), min_size=6, max_size=30)
NEAR_MOVES = [Move(*move) for move in product(range(8), range(-1, 14), (False, True))]


def random_games(examples, most_rounds=20):
    """Gives a test `rules`, varied from `base`, and `rng`."""

    def decorate(check):
        @settings(max_examples=examples, derandomize=True, deadline=None, database=None)
        @given(rounds=st.integers(1, most_rounds), deck=DECKS, seed=st.integers(0, 2**32))
        def test(base, rounds, deck, seed):
            deck = () if base.name == "classic" else tuple(deck)
            check(replace(base, rounds=rounds, deck=deck), Random(seed))

        return test

    return decorate


def shuffled(rules, rng):
    return rng.sample(rules.deck, len(rules.deck))


def turns(state, rng):
    """Plays at random, and pauses whenever a move is due."""
    while not state.over:
        state.throw_random(rng)
        yield state.turn()
        state.apply(rng.choice(state.legal))


def view(state):
    names = "round seat over roll legal board prizes money cards_won unseen returned to_throw"
    return [getattr(state, name) for name in names.split()]


@pytest.mark.slow
@random_games(16)
def test_games_go_as_a_plain_referee_says(rules, rng):
    order = shuffled(rules, rng)
    state, referee = State(rules, order), PlainReferee(rules, order)
    game = referee.play()
    due = next(game)
    with suppress(StopIteration):
        while True:
            if state.roll is None:
                assert (state.over, state.seat, state.to_throw) == (False, *due)
                assert list(map(list, state.board)) == referee.board
                assert list(map(sorted, state.prizes)) == list(map(sorted, referee.casinos))
                throw = [roll(rng.choices("123456", k=dice)) for dice in state.to_throw]
                state.throw(*throw)
                due = game.send(throw)
            else:
                assert list(state.legal) == sorted(due)
                move = rng.choice(state.legal)
                state.apply(move)
                due = game.send(move)
    assert state.outcome() == referee.outcome()


@random_games(10)
def test_money_and_cards_are_conserved(rules, rng):
    def check(position):
        loose = [*position.unseen, *position.returned, *sum(position.prizes, ())]
        assert sum(loose) + sum(position.money) == sum(rules.deck)
        assert len(loose) + sum(position.cards_won) == len(rules.deck)

    state = State(rules, shuffled(rules, rng))
    for turn in turns(state, rng):
        check(turn)
    check(state)
    assert state.outcome().money == state.money


@random_games(10, most_rounds=6)
def test_dice_are_conserved_and_placed_dice_stay(rules, rng):
    last = None
    for turn in turns(State(rules), rng):
        placed = [sum(colour) for colour in zip(*turn.board, strict=True)]
        assert sum(turn.roll) == turn.held[turn.seat]
        if rules.name == "single-throw" or rules.pass_leftovers:
            assert sum(placed) + sum(turn.held) == 8
        else:
            for seat in range(rules.seats):
                own = placed[seat] + turn.held[seat] - turn.neutral_held[seat]
                stopped = rules.name == "standard" and not turn.held[seat]
                assert 1 <= own <= 8 if stopped else own == 8
        if rules.neutral_dice:
            assert placed[-1] + sum(turn.neutral_held) == 8
        if last and last.round == turn.round:
            changed = [(a, b) for a, b in zip(last.board, turn.board, strict=True) if a != b]
            [(before, after)] = changed
            assert all(old <= new for old, new in zip(before, after, strict=True))
        last = turn


@pytest.mark.slow
@random_games(4, most_rounds=2)
def test_listed_moves_are_accepted_and_all_others_refused_without_effect(rules, rng):
    state = State(rules)
    for turn in turns(state, rng):
        before, accepted = view(state), []
        trial = state.copy()
        for move in NEAR_MOVES:
            with suppress(IllegalMoveError, InvalidMoveError):
                trial.apply(move)
                accepted.append(move)
                trial = state.copy()
        assert accepted == list(turn.legal)
        assert view(trial) == view(state) == before


@random_games(6, most_rounds=6)
def test_a_copy_plays_on_alike_and_apart(rules, rng):
    state = State(rules, shuffled(rules, rng))
    for _ in zip(range(rng.randrange(30)), turns(state, rng), strict=False):
        pass
    copy, before, seed = state.copy(), view(state), rng.random()

    def finish(game):
        if game.legal:
            game.apply(game.legal[0])
        return [repr(turn) for turn in turns(game, Random(seed))], game.outcome()

    ending = finish(copy)
    assert view(state) == before
    assert finish(state) == ending


@random_games(6, most_rounds=8)
def test_a_state_built_from_a_turn_agrees_with_the_original(rules, rng):
    """The deck is unshuffled here, so the turn hides nothing."""
    state = State(rules)
    for turn in turns(state, rng):
        shown, move = repr(turn), rng.choice(turn.legal)
        built, original = State.from_turn(turn), state.copy()
        assert view(built) == view(State.from_turn(turn, rng)) == view(state)
        assert repr(built.turn()) == shown
        built.apply(move)
        original.apply(move)
        assert view(built) == view(original)
        assert repr(turn) == shown


@random_games(6, most_rounds=8)
def test_a_record_replays_to_the_same_result(rules, rng):
    key = rng.randbytes(32)
    game, shown = Game(rules, Deal(key)), []
    while not game.state.over:
        shown.append(repr(game.state.turn()))
        game.play(rng.choice(game.state.legal))
    record = make_record(game, secret=b"", label="", rotation=0, seats="abcde"[: rules.seats])
    record = GameRecord.FromString(record.SerializeToString())
    assert [repr(turn) for turn, _ in positions(record)] == shown
    again = Game(rules, Deal(record.key))
    for move in recorded_moves(record):
        again.play(move)
    assert again.outcome() == game.outcome() == (tuple(record.money), tuple(record.winners))
