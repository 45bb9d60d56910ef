import numpy as np
import pytest

from croupier import Rules
from croupier.record import recorded_moves
from croupier.replay import positions
from croupier_solver.evaluator.review import COSTLY, choices, moments


@pytest.mark.parametrize("rules", [Rules(rounds=2), Rules("single-throw", 3)])
def test_a_games_chances_run_from_the_start_to_its_result(recorded, rules):
    record = recorded(rules, 1, slips=0.3)
    found = moments(record)
    chances = np.array([found[0].before, *(moment.after for moment in found)])
    assert [moment.before for moment in found] == chances[:-1].tolist()
    assert len(found) == len(record.movers)
    assert chances.sum(axis=1) == pytest.approx(1, abs=1e-4)
    assert np.flatnonzero(chances[-1]).tolist() == record.winners
    assert any(moment.better for moment in found)
    for moment, (turn, move) in zip(found, positions(record), strict=True):
        assert moment.better is None or moment.thrown[turn.seat] - moment.after[turn.seat] >= COSTLY
        assert moment.better is None or (moment.better in turn.legal and moment.better != move)


def test_a_movers_chance_falls_by_about_the_loss_that_the_deeper_search_finds(recorded):
    falls, losses = [], []
    for record in (recorded(Rules("classic"), number, slips=0.2) for number in range(3)):
        found = moments(record)
        for choice in [*choices(record, 0), *choices(record, 1)]:
            moment, seat = found[choice.number - 1], choice.turn.seat
            falls.append(moment.thrown[seat] - moment.after[seat])
            losses.append(choice.loss)
    assert np.corrcoef(falls, losses)[0, 1] > 0.9


def test_no_move_costs_anything_once_the_only_rival_has_forfeited(recorded):
    record = recorded(Rules(), 1, slips=0.5, quits=lambda state: state.seat and state.round == 2)
    fault = record.faults[0].move
    made = list(choices(record, 0))
    assert max(choice.loss for choice in made if choice.number <= fault) > COSTLY
    assert max(choice.loss for choice in made if choice.number > fault) < 1e-6
    assert all(choice.number <= fault for choice in choices(record, 1))
    assert [c.played for c in made] == [recorded_moves(record)[c.number - 1] for c in made]
