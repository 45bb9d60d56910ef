import pytest

from croupier import Move, Rules, State
from rules.staging import place, play_round, roll


def classic(*thousands, **options):
    return State(Rules("classic", **options), [1000 * note for note in thousands] or None)


def notes(state):
    return [[note // 1000 for note in casino] for casino in state.prizes]


def test_each_casino_is_dealt_at_least_50000_while_the_pile_lasts():
    state = classic(50, 40, 10, 10, 20, 10, 90, 60, 30)
    assert notes(state) == [[50], [40, 10], [90, 20, 10, 10], [60], [30], []]


def test_a_move_places_all_the_dice_of_a_face():
    state = classic()
    state.throw(roll("11366666"))
    assert state.legal == (Move(1, 2), Move(3, 1), Move(6, 5))


def test_turns_go_round_and_skip_seats_without_dice():
    state, order = classic(seats=3), []
    for count in 4, 8, 1, 4, 1, 6, 1, 1, 1:
        order.append((state.round, state.seat))
        place(state, 1, count)
    assert order == [(1, 0), (1, 1), (1, 2), (1, 0), (1, 2), (1, 2), (2, 1), (2, 2), (2, 0)]


def test_leftover_notes_go_under_the_pile_casino_1_and_highest_first():
    state = classic(10, 40, 20, 30, 60, 70, 80, 90, 50)
    play_round(state, "22222222", "33333333")
    assert state.money == (30_000, 60_000)
    assert notes(state) == [[50], [40, 10], [70, 20], [80], [90], []]


@pytest.mark.parametrize(
    ("dice", "winners"),
    [
        (("11112222", "33333333"), (0,)),  # 100 each: two notes beat one
        (("11111111", "22222222"), (0, 1)),
        (("11112222", "44444444"), (1,)),
    ],
)
def test_most_money_wins_then_most_notes(dice, winners):
    state = classic(50, 50, 100, 110, rounds=1)
    play_round(state, *dice)
    assert state.outcome().winners == winners


@pytest.mark.parametrize(("seats", "first_throw"), [(2, (8, 4)), (3, (0, 2)), (4, (8, 2))])
def test_how_many_neutral_dice_there_are(seats, first_throw):
    assert classic(seats=seats, neutral_dice=True).to_throw == first_throw


def test_three_seats_place_the_spare_neutral_dice_first():
    state = classic(seats=3, neutral_dice=True)
    state.throw(roll(""), roll("25"))
    assert [casino[3] for casino in state.board] == [0, 1, 0, 0, 1, 0]
    assert (state.seat, state.roll, state.to_throw) == (0, None, (8, 2))


def test_both_kinds_of_a_face_are_placed_and_either_kind_earns_a_turn():
    state = classic(neutral_dice=True)
    state.throw(roll("11111111"), roll("1223"))
    assert state.legal == (Move(1, 9), Move(2, 2), Move(3, 1))
    state.apply(Move(1, 9))
    assert state.board[0] == (8, 0, 1)
    state.throw(roll("66666666"), roll("6666"))
    state.apply(Move(6, 12))
    assert (state.round, state.seat, state.to_throw) == (1, 0, (0, 3))


@pytest.mark.parametrize(
    ("own", "money", "returned"),
    [(5, 40_000, (10_000,)), (4, 0, (40_000, 10_000)), (3, 10_000, (40_000,))],
)
def test_neutral_dice_score_as_a_player_whose_notes_go_back(own, money, returned):
    state = classic(10, 40, rounds=1, neutral_dice=True)
    state.throw(roll("1" * own + "6" * (8 - own)), roll("1111"))
    state.apply(Move(1, own + 4))
    state.throw(roll("55555555"), roll("5555"))
    state.apply(Move(5, 12))
    place(state, 6, 8 - own)
    assert (state.money, state.returned) == ((money, 0), returned)
