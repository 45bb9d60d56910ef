"""A small network that values the position after a move, for the seat that made the move.

Two layers, shared by the six casinos, read one casino each. Their outputs are weighted by the
casinos' prizes and summed, and two more layers read the sum. A move changes one casino, so the six
faces of a throw need twelve casinos read, not 36. Inside, seats count from the mover, and money is
in average cards.
"""

from functools import cache
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np

from croupier import Rules
from croupier.arrays.slots import Floats
from croupier.rules import CASINOS, DICE, ROUNDS
from croupier_solver.chance import Ints
from croupier_solver.evaluator import casino
from croupier_solver.evaluator.casino import Singles
from croupier_solver.evaluator.positions import Positions, average_card

WEIGHTS = Path(__file__).parent / "weights"
CHANCE, LEAD = 0, 1
"""A value is `[CHANCE or LEAD][seat]`: the chance of winning the game, and the money expected after
this round, less the seats' mean."""

_MOST_PRIZE = 3.0  # in average cards; clips an unusual deck's prizes to the range seen in training
_MOST_LEAD = 8.0


class Weights(NamedTuple):
    casino: Singles
    casino_setting: Singles
    casino_inner: Singles
    board: Singles
    board_setting: Singles
    board_standing: Singles
    board_inner: Singles
    out: Singles
    out_direct: Singles

    @classmethod
    def load(cls, rules: Rules) -> Self:
        with np.load(WEIGHTS / weights_file(rules)) as file:
            return cls(*(file[name].astype(np.float32) for name in cls._fields))

    def save(self, path: Path) -> None:
        halves: Any = {name: matrix.astype(np.float16) for name, matrix in self._asdict().items()}
        np.savez(path, **halves)


def weights_file(rules: Rules) -> str:
    option = "-leftovers" * rules.pass_leftovers + "-neutral" * rules.neutral_dice
    return f"{rules.name}-{rules.seats}{option}.npz"


class Casinos(NamedTuple):
    """The input of the two casino layers, as `[position][casino]`."""

    features: Singles
    prizes: Singles
    paid: Singles
    """What the casino would pay each seat if the round ended now."""


class Setting(NamedTuple):
    """The network's input from everything in a position except its casinos."""

    features: Singles
    money: Singles
    sharpness: Singles
    """A guess at the log odds that a lead of one card is worth, which the network corrects."""
    playing: Singles
    """0 once the round's dice are all placed, and otherwise 1."""


def read_casinos(positions: Positions, codes: Ints) -> Casinos:
    rules = positions.rules
    cards = (positions.cards / average_card(rules)).astype(np.float32)
    paid = casino.paid(rules, codes, cards)
    prizes = np.einsum("pck->pc", cards)[..., None]
    shares = np.concatenate([paid, cards[..., : 2 * rules.classic]], axis=2) / (prizes + 1e-9)
    prizes = np.minimum(prizes, _MOST_PRIZE)
    columns = casino.features(rules.colours).take(codes, axis=0), shares, prizes
    return Casinos(np.concatenate(columns, axis=2), prizes, paid)


def read_setting(positions: Positions) -> Setting:
    """The seats in `positions` must be counted from the mover."""
    rules, own, left = positions.rules, positions.own, positions.rounds_left[:, None]
    card = average_card(rules)
    money = centred(positions.money / card)
    held = positions.held.sum(axis=1, keepdims=True)
    # A longer game is read as one of the usual length, with leads that are smaller to match.
    shrink = np.sqrt(ROUNDS / np.maximum(left + 1, ROUNDS))
    columns = [
        np.ones_like(left),
        held == 0,
        *(own > count for count in range(DICE)),
        *(positions.neutral > count for count in range(rules.neutral_per_seat)),
        positions.starter[:, None] == np.arange(rules.seats),
        left > np.arange(ROUNDS - 1),
        np.clip(money * shrink, -_MOST_LEAD, _MOST_LEAD) / 3,
        np.tanh(centred(positions.cards_won / 2)) * (rules.classic & (left == 0)),
        np.clip(positions.cards.sum(axis=(1, 2))[:, None] / (CASINOS * card), 0, 2) - 1,
        np.clip(positions.next_card[:, None] / card - 1, -1, 1) * (left > 0),
    ]
    sharpness = 1 / np.sqrt(left + held / (DICE * rules.seats) + 0.05)
    return Setting(
        np.concatenate(columns, axis=1, dtype=np.float32),
        *(each.astype(np.float32)[:, None] for each in (money, sharpness, held > 0)),
    )


class Pass(NamedTuple):
    """The board layers' activations, as `[position][variant]`. Training needs them all."""

    standing: Singles
    first: Singles
    second: Singles
    gain: Singles
    logits: Singles
    leads: Singles


def casino_layers(weights: Weights, casinos: Casinos, setting: Setting) -> tuple[Singles, Singles]:
    first = _times(casinos.features, weights.casino)
    first += (setting.features @ weights.casino_setting)[:, None]
    second = _times(_rectified(first), weights.casino_inner)
    _rectified(second)
    second *= casinos.prizes
    return first, second


def board_layers(weights: Weights, board: Singles, paid: Singles, setting: Setting) -> Pass:
    """`board` and `paid` are sums over the casinos."""
    seats = paid.shape[2]
    now = setting.money + centred(paid)
    steep = np.tanh(now * setting.sharpness)
    standing = np.concatenate([np.clip(now, -_MOST_LEAD, _MOST_LEAD) / 3, steep], axis=2)
    first = _times(board, weights.board)
    first += _times(standing, weights.board_standing)
    first += (setting.features @ weights.board_setting)[:, None]
    second = _rectified(_times(_rectified(first), weights.board_inner))
    out = _times(second, weights.out) + _times(board, weights.out_direct)
    leads = np.where(setting.playing > 0, setting.money + centred(out[..., :seats]), now)
    gain = setting.sharpness * np.exp(np.clip(out[..., -1:], -4, 4))
    return Pass(standing, first, second, gain, gain * (leads + out[..., seats:-1]), leads)


def softmax(logits: Singles) -> Singles:
    odds = np.exp(np.maximum(logits - _largest(logits), -30))
    chances: Singles = odds / np.einsum("...s->...", odds)[..., None]
    return chances


def centred(amounts: Floats) -> Singles:
    """Subtracts the mean over the seats. NumPy's `mean` is slow along so short an axis."""
    less: Singles = amounts - np.einsum("...s->...", amounts)[..., None] / amounts.shape[-1]
    return less


def _largest(by_seat: Singles) -> Singles:
    largest: Singles = np.maximum.reduce(np.moveaxis(by_seat, -1, 0).copy())[..., None]
    return largest


def _times(inputs: Singles, matrix: Singles) -> Singles:
    return (inputs.reshape(-1, len(matrix)) @ matrix).reshape(*inputs.shape[:-1], -1)


def _rectified(sums: Singles) -> Singles:
    """ReLU, in place. NumPy compares with an array of zeros three times as fast as with 0."""
    return np.maximum(
        sums, _zeros(sums.size.bit_length())[: sums.size].reshape(sums.shape), out=sums
    )


@cache
def _zeros(bits: int) -> Singles:
    return np.zeros(1 << bits, np.float32)
