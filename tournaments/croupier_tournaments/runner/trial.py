"""Whether a bot can still play at all."""

from math import ceil

from croupier.dice import keyed
from croupier.v1.match_pb2 import GameRecord
from croupier_server.games.match import Match, spec_of
from croupier_server.games.offence import Offence
from croupier_server.log import Output
from croupier_server.program import Program, house_program
from croupier_server.referee.referee import Referee
from croupier_server.terms import Terms
from croupier_tournaments.runner.residents import never_giving_up


async def hold_trial(
    referee: Referee, program: Program, terms: Terms, secret: bytes
) -> tuple[Offence | None, Output]:
    """Its last fault, if it has one in more than `limits.restarts` games in a row; and its output.

    It plays `random` bots, in a fresh process. The deals are the same at each of its trials, so
    that being tried often does not make a rare fault fatal.
    """
    seats = terms.rules.seats
    others = [house_program(f"{program.name} {number}", "random") for number in range(1, seats)]
    lanes = {bot.name: referee.launched(bot, never_giving_up(terms)) for bot in (program, *others)}
    spec = spec_of(terms, dict.fromkeys(lanes, ""))
    spec.deals = ceil((terms.limits.restarts + 1) / seats)
    results: list[Offence | None] = []

    def on_deal(_: int, records: list[GameRecord]) -> None:
        for record in records:
            own = (fault for fault in record.faults if record.seats[fault.seat] == program.name)
            results.append(next((Offence(fault.kind, fault.message) for fault in own), None))
        if None in results:
            match.stop()

    table = {name: [lane] * seats for name, lane in lanes.items()}
    match = Match(spec, keyed(secret, "trial"), table, on_deal)
    try:
        await match.play()
    finally:
        await referee.close(*lanes.values())
    return None if None in results else results[-1], lanes[program.name].log.take()
