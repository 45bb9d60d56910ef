"""The fitness test: whether a bot that has faulted can still play at all."""

from math import ceil

from croupier.dice import keyed
from croupier.v1.match_pb2 import GameRecord
from croupier.wire import FaultKind
from croupier_server.games.fault_policy import out_for
from croupier_server.games.match import Match, spec_of
from croupier_server.games.offence import Offence
from croupier_server.log import Output
from croupier_server.program import Program, house_program
from croupier_server.referee.referee import Referee
from croupier_tournaments.runner.orders import Order


async def fitness_test(
    referee: Referee, program: Program, order: Order
) -> tuple[Offence | None, Output]:
    """Why the bot is out, if it is, and its output.

    It plays `random` bots in a fresh process, until it finishes a game with no fault. The deals are
    the same at each of its tests, so that being tested often does not make a rare fault fatal.
    """
    terms, seats = order.terms, order.terms.rules.seats
    others = [house_program(f"{program.name} {number}", "random") for number in range(1, seats)]
    lanes = {bot.name: referee.launched(bot, terms) for bot in (program, *others)}
    spec = spec_of(terms, dict.fromkeys(lanes, ""))
    spec.deals = ceil((terms.limits.restarts + 1) / seats)
    kinds: list[FaultKind | None] = []

    def on_deal(_: int, records: list[GameRecord]) -> None:
        for record in records:
            own = (
                fault.kind for fault in record.faults if record.seats[fault.seat] == program.name
            )
            kinds.append(next(own, None))
        if None in kinds:
            match.stop()

    table = {name: [lane] * seats for name, lane in lanes.items()}
    match = Match(spec, keyed(order.secret, "trial"), table, on_deal)
    await match.play()
    await referee.close(*lanes.values())
    kind = None if None in kinds else kinds[-1]
    return None if kind is None else out_for(kind, terms), lanes[program.name].log.take()
