"""Three or more seats of "standard": an exact strategy against modelled later seats."""

import numpy as np

from croupier import Turn
from croupier.rules import CASINOS
from croupier_bot.house.search.outlook import outlook
from croupier_solver.chance import Floats, Ints
from croupier_solver.strategy import Strategy, placements

# The model of a seat that moves later in the round. All but _DOUBT were fitted by maximum
# likelihood to 900 games of `expert`, `blocker` and `greedy` at 3 to 5 seats.
_PRIZE_POWER = 0.75  # how strongly a later seat prefers a bigger card
_RESISTANCE = 0.95  # a casino's appeal is multiplied by exp(-_RESISTANCE * its highest count)
_EFFORT = 11.5  # the sum over the casinos of the challenge rate times the dice needed to lead
_TIED = 0.22  # the share of challenged casinos that end in a tie
_DOUBT = 0.25  # the uncertainty that each later seat adds, in rounds


def turn_strategy(turn: Turn) -> Strategy:
    """The strategy for the seat to move, valid for the rest of that seat's turn."""
    rules, seat = turn.rules, turn.seat
    board = np.array(turn.board)
    dice = turn.held[seat] + int(board[:, seat].sum())
    # A strategy places every die, so `pass_leftovers` leaves none for a later seat.
    later = 0 if rules.pass_leftovers else (turn.round - 2 - seat) % rules.seats
    prizes = np.array([sum(cards) for cards in turn.prizes], float)

    endings = placements(dice).full
    # Who leads a casino depends only on the seat's own count there, so work it out for each count.
    boards = np.repeat(board[None], dice + 1, axis=0)
    boards[:, :, seat] = np.arange(dice + 1)[:, None]
    tops = boards.max(axis=2)
    leaders = boards == tops[:, :, None]
    leaders &= leaders.sum(axis=2, keepdims=True) == 1
    places = endings * CASINOS + np.arange(CASINOS)
    top, leads = tops.take(places), leaders.reshape(-1, rules.seats).take(places, axis=0)

    kept = np.exp(-later * _challenges(top, prizes))
    takings = np.einsum("ec,ecs->es", kept * prizes, leads)
    taken = ((1 - kept) * prizes).sum(axis=1) * (1 - _TIED)
    for step in range(1, later + 1):
        takings[:, (seat + step) % rules.seats] = taken / later
    return Strategy(dice, outlook(turn, takings, _DOUBT * later))


def _challenges(top: Ints, prizes: Floats) -> Floats:
    """The rate at which one later seat reaches each casino's `top` count: `[ending][casino - 1]`.

    The seat is assumed to share its dice out by appeal, so a casino is safer while others are
    easier or richer.
    """
    appeal = (prizes / prizes.max()) ** _PRIZE_POWER * np.exp(-_RESISTANCE * top) + 1e-9
    rates: Floats = appeal * _EFFORT / (appeal * (top + 1)).sum(axis=1, keepdims=True)
    return rates
