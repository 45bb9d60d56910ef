from random import Random

import pytest

from croupier.dice import Deal, keyed
from croupier.game import Game
from croupier.record import make_record
from croupier.v1.match_pb2 import Fault
from croupier.wire import FAULT_KINDS
from croupier_bot.house.policy import spiteful


@pytest.fixture(scope="session")
def recorded():
    """Deal `number`, played as `blocker` plays but for a share of `slips`, which are random.

    A seat forfeits when `quits(state)`.
    """

    def record(rules, number, slips=0.0, quits=lambda state: False, rotation=0):
        game, rng, faults = Game(rules, Deal(keyed(b"luck", str(number)))), Random(rotation), []
        while not (state := game.state).over:
            if quits(state):
                faults.append(
                    Fault(seat=state.seat, kind=FAULT_KINDS["exception"], move=len(game.movers))
                )
                game.forfeit()
            else:
                slipped = rng.random() < slips
                game.play(rng.choice(state.legal) if slipped else spiteful(rules).choose(state))
            game.play_forfeited()
        names = list("abcde"[: rules.seats])
        seats = names[rotation:] + names[:rotation]
        return make_record(
            game, secret=b"", label="", rotation=rotation, seats=seats, faults=faults
        )

    return record
