"""Games on keyed dice in arrays, against `Game`, `make_record` and protobuf's own parser."""

from random import Random

import numpy as np
import pytest

from arrays.cases import RULES, name_of
from croupier import Rules, State, Turn
from croupier.arrays.columns import read_columns
from croupier.arrays.dealt import DealtGames
from croupier.arrays.rolls import Moves
from croupier.arrays.turns import ARRAYS, Turns
from croupier.dice import Deal
from croupier.game import Game
from croupier.moves import forfeit_move
from croupier.record import make_record
from croupier.v1 import play_pb2
from croupier.v1.game_pb2 import FAULT_KIND_TIMEOUT
from croupier.v1.match_pb2 import Fault


def assert_same_turns(games, slots, models):
    rules, ids, time_left = games.rules, 2**31 - 1 - slots * 2**27, (slots + 1) / 3
    expected = [models[s].state.turn(t) for s, t in zip(slots, time_left.tolist(), strict=True)]
    seeds = [models[slot].deal.seed(models[slot].state.seat) for slot in slots]
    sent = play_pb2.Batch.FromString(b"".join(games.entries(slots, ids, time_left))).turns
    columns = play_pb2.Batch.FromString(games.columns(slots, ids, time_left)).columns
    turns, gathered = read_columns(rules, columns), Turns.gather(expected, ids.tolist(), seeds)
    for name in ARRAYS:
        assert np.array_equal(getattr(turns, name), getattr(gathered, name)), name
    for row, (message, turn) in enumerate(zip(sent, expected, strict=True)):
        assert repr(Turn(rules, message)) == repr(turn)
        assert (message.game, message.seed) == (ids[row], seeds[row])
        listed = message.legal_faces, message.legal_counts, message.legal_stops
        assert tuple(zip(*listed, strict=True)) == turn.legal
        assert list(map(tuple, np.argwhere(turns.legal[row]) + [1, 1, 0])) == list(turn.legal)  # noqa: RUF005
    assert repr(games.turn(slots[0], time_left[0])) == repr(turns[0]) == repr(expected[0])


def assert_same_records(games, slots, models):
    names = ["é" * seat + "bot" for seat in range(games.rules.seats)]
    faults = [
        [Fault(seat=s, move=m, kind=FAULT_KIND_TIMEOUT) for s, m in models[slot].forfeits.items()]
        for slot in slots
    ]
    records = games.records(
        slots,
        secrets=[b"secret"] * len(slots),
        labels=[f"label {slot}" for slot in slots],
        rotations=slots.tolist(),
        seats=[names] * len(slots),
        faults=faults,
        seconds=np.full((len(slots), len(names)), 0.25),
    )
    for slot, record, its_faults in zip(slots.tolist(), records, faults, strict=True):
        terms = {"secret": b"secret", "label": f"label {slot}", "rotation": slot, "seats": names}
        expected = make_record(models[slot], **terms, faults=its_faults)
        expected.seconds.extend([0.25] * len(names))
        assert record.SerializeToString() == expected.SerializeToString()
    results = play_pb2.Batch.FromString(b"".join(games.results(slots, slots << 28))).results
    for slot, result in zip(slots.tolist(), results, strict=True):
        money, winners = models[slot].state.outcome()
        assert result == play_pb2.Result(game=slot << 28, money=money, winners=winners)


@pytest.mark.slow
@pytest.mark.parametrize("rules", RULES, ids=name_of)
def test_turns_and_records_are_those_of_one_game_at_a_time(rules):
    games, models, rng = DealtGames(rules), {}, Random(1)
    keys = [b"a", b"a", b"b", b"a", b"c", b"c", b"d"]
    deals, used = {key: Deal(key) for key in keys}, set()
    while keys or models:
        if new := [keys.pop() for _ in range(min(len(keys), 4 - len(models), 3))]:
            slots = games.start([deals[key] for key in new]).tolist()
            models |= {s: Game(rules, Deal(key)) for s, key in zip(slots, new, strict=True)}
            used.update(slots)
        slots = np.array(rng.sample(sorted(models), min(len(models), rng.randint(3, 4))))
        if rng.random() < 3 / rules.rounds / rules.seats:
            assert_same_turns(games, slots, models)
        forced, moves = list(zip(*games.forfeit_moves(slots), strict=True)), []
        for slot, its_forced in zip(slots, forced, strict=True):
            model = models[slot]
            assert games.moves_made[slot] == len(model.movers)
            assert its_forced == forfeit_move(model.state.legal)
            if model.state.seat not in model.forfeits and rng.random() < 0.02:
                model.forfeit()
            moves.append(rng.choice(model.state.legal))
            model.play(moves[-1])
        moves = Moves(*map(np.array, zip(*moves, strict=True)))
        assert games.legal(slots, moves).all()
        games.play(slots, moves)
        assert games.over[slots].tolist() == [models[slot].state.over for slot in slots]
        if len(over := slots[games.over[slots]]):
            assert_same_records(games, over, models)
            games.release(over)
            models = {slot: model for slot, model in models.items() if slot not in over}
    assert len(used) == 4
    assert not games._dice._rows


@pytest.mark.parametrize("rules", [Rules(rounds=20), Rules("classic", 2, neutral_dice=True)])
def test_the_longest_game_fits(rules):
    games, model = DealtGames(rules), Game(rules, Deal(b"key"))
    slots = games.start([Deal(b"key")])
    while not model.state.over:
        move = min(model.state.legal, key=lambda move: move.count)
        games.play(slots, Moves(*map(np.array, zip(move, strict=True))))
        model.play(move)
    assert_same_records(games, slots, {0: model})


def test_turns_are_not_gathered_from_cards_of_another_deck():
    state = State(Rules(), order=range(1, 9))
    state.throw((8, 0, 0, 0, 0, 0))
    with pytest.raises(ValueError, match="not in its rules' deck"):
        Turns.gather([state.turn()])
