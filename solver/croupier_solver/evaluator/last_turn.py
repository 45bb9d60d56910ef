"""The game's last turn in "standard", solved exactly for the chance of winning."""

from functools import cache

import numpy as np

from croupier.arrays.slots import Bools, Ints
from croupier.rules import CASINOS, DICE, STANDARD
from croupier_solver.chance import Floats, mean_best
from croupier_solver.evaluator.casino import Singles, digits
from croupier_solver.evaluator.network import CHANCE, LEAD, centred
from croupier_solver.evaluator.positions import Positions, average_card
from croupier_solver.evaluator.search import LEAD_BONUS, Evaluator
from croupier_solver.strategy import placements

_TIE_BREAK = 1e-5  # makes the best play unique, so that the rivals' chances are well defined
_NUDGE = 1e-9  # added to the payoff of a rival's win; too small to change the best play
_PLACES = digits(CASINOS)


class Solving(Evaluator):
    """An evaluator that solves the game's last turn exactly, since the network errs most there."""

    def on_each_face(self, before: Positions, own: Ints, neutral: Ints) -> Singles:
        values = np.empty((len(own), CASINOS, 2, before.rules.seats), np.float32)
        if (last := _is_last_turn(before)).any():
            values[last] = _solved(before.take(last), own[last])
        if not last.all():
            values[~last] = super().on_each_face(before.take(~last), own[~last], neutral[~last])
        return values


def _is_last_turn(before: Positions) -> Bools:
    whole_hand = before.rules.name == STANDARD and not before.rules.pass_leftovers
    last: Bools = whole_hand & (before.rounds_left == 0) & (before.starter == 1)
    return last


def _solved(before: Positions, own: Ints) -> Floats:
    placed = before.codes % (DICE + 1)
    empty = before._replace(codes=before.codes - placed)
    alike = np.hstack([empty.codes, empty.cards[:, :, 0], empty.money])
    _, firsts, turns = np.unique(alike, axis=0, return_index=True, return_inverse=True)
    after = _numbers()[(placed @ _PLACES)[:, None] + own[:, None] * _PLACES]
    merit, *nudged = _merits(empty.take(firsts))[after, :, turns.reshape(-1, 1)].transpose(2, 0, 1)
    rivals = ((np.stack(nudged, axis=-1) - merit[..., None]) / _NUDGE).clip(0, 1)
    values = np.zeros((*merit.shape, 2, before.rules.seats))
    values[..., CHANCE, 1:] = rivals
    values[..., CHANCE, 0] = chance = (1 - rivals.sum(axis=-1)).clip(0)
    values[..., LEAD, 0] = (merit - chance) / LEAD_BONUS  # the rivals' leads are not needed
    return values


def _merits(turns: Positions) -> Floats:
    """`[placement][seat][turn]`, from positions with none of the mover's dice placed.

    Seat 0 has the mover's expected merit under best play. A rival's entry is the same merit with
    _NUDGE added for that rival's win, so the difference over _NUDGE is the rival's chance.
    """
    graph, rules, count = placements(DICE), turns.rules, len(turns.seat)
    ends = turns.take(np.tile(np.arange(count), len(graph.full)))
    ends.codes[:] += graph.full.repeat(count, axis=0)
    shares, money = ends.win_shares()
    merit = shares[:, 0] + LEAD_BONUS * centred(money / average_card(rules))[:, 0]
    merit += _TIE_BREAK * np.sin(np.arange(len(graph.full))).repeat(count)
    payoffs = merit[:, None] + _NUDGE * shares * (np.arange(rules.seats) > 0)
    merits, end = np.empty((len(graph.number), rules.seats, count)), -len(graph.full)
    merits[end:] = payoffs.reshape(-1, count, rules.seats).transpose(0, 2, 1)
    for successors in graph.successors:
        start, by_move = end - successors.shape[2], merits[successors]
        means = mean_best(by_move.reshape(*successors.shape[:2], -1))
        merits[start:end], end = means.reshape(-1, rules.seats, count), start
    return merits


@cache
def _numbers() -> Ints:
    """Maps a placement, encoded with a digit for each casino, to its `Placements.number`."""
    numbers = np.zeros((DICE + 1) ** CASINOS, np.int16)
    known = placements(DICE).number
    numbers[np.array(list(known)) @ _PLACES] = list(known.values())
    return numbers
