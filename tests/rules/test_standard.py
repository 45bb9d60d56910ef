"""The rules of "standard", its option, and "single-throw"."""

import pytest

from croupier import IllegalMoveError, InvalidMoveError, Move, Rules, State
from rules.staging import place, play_round, roll


def cards(state):
    return [sum(casino) for casino in state.prizes]


def thrown(name, faces):
    state = State(Rules(name))
    state.throw(roll(faces))
    return state


def test_any_number_of_one_face_may_be_placed_with_or_without_stopping():
    placings = [(1, 1), (1, 2), (3, 1), *((6, count) for count in range(1, 6))]
    expected = [Move(*placing, stop) for placing in placings for stop in (False, True)]
    assert list(thrown("standard", "11366666").legal) == expected


def test_the_last_die_cannot_come_with_a_stop():
    assert thrown("standard", "44444444").legal[-3:] == ((4, 7, False), (4, 7, True), (4, 8, False))


def test_single_throw_has_no_stop():
    assert thrown("single-throw", "11233456").legal[:3] == (Move(1, 1), Move(1, 2), Move(2, 1))


@pytest.mark.parametrize(
    ("name", "faces", "move", "error", "reason"),
    [
        ("standard", "11111222", Move(3, 1), IllegalMoveError, "has 0 of face 3"),
        ("standard", "11111222", Move(2, 4), IllegalMoveError, "has 3 of face 2"),
        ("standard", "11111111", Move(1, 8, True), IllegalMoveError, "dice would remain"),
        ("single-throw", "11111222", Move(1, 1, True), IllegalMoveError, "always false"),
        ("classic", "11111222", Move(1, 4), IllegalMoveError, "all 5 dice"),
        ("classic", "11111222", Move(1, 5, True), IllegalMoveError, "always false"),
        ("standard", "11111222", Move(1, 0, True), InvalidMoveError, "count 1 or more"),
        ("standard", "11111222", Move(0, 1), InvalidMoveError, "face is 1 to 6"),
        ("standard", "11111222", Move(7, 1), InvalidMoveError, "face is 1 to 6"),
        ("standard", "11111222", None, InvalidMoveError, "not a Move"),
        ("standard", "11111222", ("1", 1, False), InvalidMoveError, "not a Move"),
    ],
)
def test_a_refusal_gives_its_reason(name, faces, move, error, reason):
    with pytest.raises(error, match=reason):
        thrown(name, faces).apply(move)


@pytest.mark.parametrize(
    ("options", "moves", "round", "seat", "dice"),
    [
        ({}, [(1, 3)], 1, 0, 5),
        ({}, [(1, 3, True)], 1, 1, 8),
        ({}, [(1, 3), (1, 5)], 1, 1, 8),
        ({}, [(1, 8)] * 3, 2, 1, 8),
        ({}, [(1, 8)] * 5, 2, 0, 8),
        ({}, [(1, 8)] * 6, 3, 2, 8),
        ({}, [(1, 8)] * 9, 4, 0, 8),
        ({"pass_leftovers": True}, [(1, 3)], 1, 0, 5),
        ({"pass_leftovers": True}, [(1, 3), (2, 1, True)], 1, 1, 4),
        ({"pass_leftovers": True}, [(1, 3, True), (2, 5)], 2, 1, 8),
        ({"pass_leftovers": True}, [(1, 1, True)] * 3, 2, 1, 8),
        ({"name": "single-throw"}, [(1, 3)], 1, 1, 5),
        ({"name": "single-throw"}, [(1, 3), (1, 4)], 1, 2, 1),
        ({"name": "single-throw"}, [(1, 8)], 2, 1, 8),
        ({"name": "single-throw"}, [(1, 1)] * 3, 2, 1, 8),
        ({"name": "single-throw"}, [(1, 1)] * 5, 2, 0, 6),
    ],
)
def test_who_throws_next_and_how_many_dice(options, moves, round, seat, dice):
    state = State(Rules(seats=3, **options))
    for move in moves:
        place(state, *move)
    assert (state.round, state.seat, state.to_throw) == (round, seat, (dice, 0))


def test_a_card_that_nobody_won_stays_alone_and_the_board_is_cleared():
    state = State(Rules(), range(1, 25))
    assert cards(state) == [1, 2, 3, 4, 5, 6]
    play_round(state, "1122", "1145")
    assert state.money == (2, 9)
    assert state.prizes == ((1,), (7,), (3,), (8,), (9,), (6,))
    assert state.board == ((0, 0),) * 6


def test_casinos_stay_empty_once_the_deck_is_and_dice_there_win_nothing():
    state = State(Rules(deck=tuple(range(1, 8))))
    play_round(state, "12", "3")
    assert cards(state) == [7, 0, 0, 4, 5, 6]
    play_round(state, "2", "3")
    assert (state.money, state.cards_won) == ((3, 3), (2, 1))


def test_the_game_ends_early_when_no_casino_has_a_card():
    state = State(Rules(deck=(1,) * 6))
    play_round(state, "123", "4456")
    assert (state.over, state.round) == (True, 1)
    assert state.outcome() == ((3, 3), (1,))


@pytest.mark.parametrize("rounds", [1, 4, 20])
def test_a_game_has_its_number_of_rounds(rounds):
    state = State(Rules(rounds=rounds))
    for _ in range(rounds):
        assert not state.over
        play_round(state, "1", "1")
    assert state.over


@pytest.mark.parametrize(
    ("last_round", "winners"),
    [
        (("12", "33333333", "4"), (0,)),
        (("1", "222", "33"), (1,)),
        (("11", "2", "33"), (0, 2)),
        (("1", "1", "1"), (0, 1, 2)),
    ],
)
def test_most_money_wins_then_most_dice_in_the_last_round(last_round, winners):
    state = State(Rules(seats=3, rounds=2, deck=(10,) * 12))
    play_round(state, "1", "2", "33333333")
    play_round(state, *last_round)
    assert state.outcome().winners == winners


def test_a_seat_that_forfeited_scores_nothing_and_cannot_win():
    state = State(Rules(seats=3, rounds=1), [30, 20, 10])
    play_round(state, "1", "2", "3")
    assert state.outcome(forfeited=[0]) == ((0, 20, 10), (1,))
    assert state.outcome(forfeited=[0, 1, 2]) == ((0, 0, 0), ())


def test_throws_and_moves_must_alternate():
    state = State(Rules(rounds=1))
    with pytest.raises(IllegalMoveError, match="no throw"):
        state.apply(Move(1, 1))
    with pytest.raises(ValueError, match="no turn"):
        state.turn()
    with pytest.raises(ValueError, match="not over"):
        state.outcome()
    state.throw(roll("11111111"))
    with pytest.raises(ValueError, match="no throw is due"):
        state.throw(roll("11111111"))
    state.apply(Move(1, 8))
    place(state, 1, 8)
    with pytest.raises(ValueError, match="game over"):
        state.throw(roll(""))


@pytest.mark.parametrize("bad", [roll("1234567"), roll("123456123"), (8,), (9, -1, 0, 0, 0, 0)])
def test_a_throw_must_be_of_the_dice_held(bad):
    with pytest.raises(ValueError, match=r"must have|six counts"):
        State(Rules()).throw(bad)
