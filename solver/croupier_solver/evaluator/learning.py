"""The network's gradients, and the optimiser that applies them."""

import numpy as np

from croupier_solver.evaluator import network
from croupier_solver.evaluator.casino import Singles
from croupier_solver.evaluator.network import CHANCE, LEAD, Weights
from croupier_solver.evaluator.positions import Positions

_CASINO_WIDTH, _SUM_WIDTH, _BOARD_WIDTH, _LAST_WIDTH = 56, 48, 112, 56
_LEAD_WEIGHT = 0.2  # the weight of the leads' squared error; the chances' cross-entropy has 1
_MOMENTUM, _MEMORY = 0.9, 0.99
_STEPS_A_BASIS = 20


def random_weights(example: Positions, rng: np.random.Generator) -> Weights:
    casino = network.read_casinos(example, example.codes).features.shape[2]
    setting, seats = network.read_setting(example).features.shape[1], example.rules.seats

    def matrix(rows: int, columns: int, scale: float) -> Singles:
        return rng.normal(0, scale / rows**0.5, (rows, columns)).astype(np.float32)

    return Weights(
        matrix(casino, _CASINO_WIDTH, 1),
        matrix(setting, _CASINO_WIDTH, 0.7),
        matrix(_CASINO_WIDTH, _SUM_WIDTH, 1),
        matrix(_SUM_WIDTH, _BOARD_WIDTH, 0.3),
        matrix(setting, _BOARD_WIDTH, 0.7),
        matrix(2 * seats, _BOARD_WIDTH, 0.7),
        matrix(_BOARD_WIDTH, _LAST_WIDTH, 1),
        matrix(_LAST_WIDTH, 2 * seats + 1, 0.05),
        matrix(_SUM_WIDTH, 2 * seats + 1, 0.01),
    )


def gradients(weights: Weights, after: Positions, targets: Singles) -> Weights:
    """The gradients of the mean loss. `targets` are the values that the positions should have."""
    casinos, setting = network.read_casinos(after, after.codes), network.read_setting(after)
    inner, outer = network.casino_layers(weights, casinos, setting)
    board, paid = (np.einsum("pcx->px", each)[:, None] for each in (outer, casinos.paid))
    up = network.board_layers(weights, board, paid, setting)

    # Each variable below is the loss's gradient at the layer that it is named after.
    logits = network.softmax(up.logits) - targets[:, None, CHANCE]
    leads = network.centred(logits * up.gain + _LEAD_WEIGHT * (up.leads - targets[:, None, LEAD]))
    gain = np.einsum("pvs,pvs->pv", logits, up.logits)[..., None]
    out = np.concatenate([leads * setting.playing, logits * up.gain, gain], axis=2)[:, 0] / len(
        paid
    )
    second = out @ weights.out.T * (up.second[:, 0] > 0)
    first = second @ weights.board_inner.T * (up.first[:, 0] > 0)
    summed = first @ weights.board.T + out @ weights.out_direct.T
    outers = summed[:, None] * casinos.prizes
    outers *= outer > 0
    inners = _flat(outers) @ weights.casino_inner.T
    inners *= _flat(inner) > 0
    return Weights(
        _flat(casinos.features).T @ inners,
        setting.features.T @ np.einsum("pcx->px", inners.reshape(inner.shape)),
        _flat(inner).T @ _flat(outers),
        _flat(board).T @ first,
        setting.features.T @ first,
        _flat(up.standing).T @ first,
        _flat(up.first).T @ second,
        _flat(up.second).T @ out,
        _flat(board).T @ out,
    )


def _flat(layer: Singles) -> Singles:
    return layer.reshape(-1, layer.shape[-1])


class Soap:
    """The SOAP optimiser for one matrix: Adam, in the eigenbases of its gradients' covariances."""

    def __init__(self, matrix: Singles) -> None:
        self._matrix, self._steps = matrix, 0
        self._mean, self._square = np.zeros_like(matrix), np.zeros_like(matrix)
        self._scatters = [np.zeros((size, size), np.float32) for size in matrix.shape]
        self._bases: list[Singles] = []

    def step(self, gradient: Singles, rate: float) -> None:
        for scatter, side in zip(self._scatters, (gradient, gradient.T), strict=True):
            scatter += (1 - _MEMORY) * (side @ side.T - scatter)
        if self._steps % _STEPS_A_BASIS == 0:
            self._bases = [np.linalg.eigh(scatter)[1] for scatter in self._scatters]
        self._steps += 1
        rows, columns = self._bases
        self._mean += (1 - _MOMENTUM) * (gradient - self._mean)
        self._square += (1 - _MEMORY) * ((rows.T @ gradient @ columns) ** 2 - self._square)
        spread = np.sqrt(self._square / (1 - _MEMORY**self._steps)) + 1e-8
        step = np.clip(rows.T @ self._mean @ columns / spread, -2, 2)
        self._matrix -= rate * (rows @ step @ columns.T)
