"""A caller's MatchSpec, checked and completed."""

from dataclasses import dataclass

from croupier.errors import InputError, SettingError
from croupier.rules import MAX_SEATS, MIN_SEATS
from croupier.text import clean_name, keyword
from croupier.v1.match_pb2 import Entrant, MatchSpec
from croupier_server.games.match import spec_of, terms_of
from croupier_server.match_service.quotas import Quotas
from croupier_server.program import Program, house_program, remote_program
from croupier_server.terms import Terms


@dataclass(frozen=True)
class Booking:
    spec: MatchSpec
    """The spec with its defaults filled in and without the seed, so it is safe to show."""
    terms: Terms
    programs: list[Program]
    """House bots and remote bots only, so no part of a command comes from the caller."""
    seed: int | None

    @property
    def processes_each(self) -> int:
        """The processes that each house bot needs: one for each seat.

        A match with a remote bot plays no deal twice, so there one process is enough.
        """
        return 1 if any(program.remote for program in self.programs) else len(self.programs)

    @property
    def processes(self) -> int:
        return self.processes_each * sum(not program.remote for program in self.programs)


def booking_of(asked: MatchSpec, quotas: Quotas) -> Booking:
    """Raises InputError, naming the field that is wrong."""
    for key in ("stage", "first_deal"):
        if getattr(asked, key):
            raise SettingError(key, "is for the tournament runner: leave it out")
    deals = asked.deals if asked.HasField("deals") else 1
    if not 1 <= deals <= quotas.max_deals:
        raise SettingError("deals", f"must be 1 to {quotas.max_deals:,} here, not {deals:,}")
    programs = _programs(asked)
    terms = _terms(asked, quotas)
    spec = spec_of(terms, {program.name: program.version for program in programs})
    spec.deals = deals
    for entrant, given in zip(spec.seats, asked.seats, strict=True):
        entrant.house = keyword(given.house)
    booking = Booking(spec, terms, programs, asked.seed if asked.HasField("seed") else None)
    if booking.processes > quotas.max_processes:
        needed = f"the house bots need {booking.processes} processes"
        raise SettingError("seats", f"{needed}, and this server runs {quotas.max_processes}")
    return booking


def _programs(asked: MatchSpec) -> list[Program]:
    if not MIN_SEATS <= (seats := len(asked.seats)) <= MAX_SEATS:
        raise SettingError("seats", f"must list {MIN_SEATS} to {MAX_SEATS} entrants, not {seats}")
    programs: dict[str, Program] = {}
    for number, entrant in enumerate(asked.seats, 1):
        try:
            program = _program(entrant)
        except InputError as error:
            raise SettingError(f"seats, entrant {number}", str(error)) from None
        if programs.setdefault(program.name.casefold(), program) is not program:
            raise SettingError("seats", f'two are named "{program.name}", letter case aside')
    return list(programs.values())


def _program(entrant: Entrant) -> Program:
    name, house = clean_name(entrant.name), keyword(entrant.house)
    return house_program(name, house) if house else remote_program(name)


def _terms(asked: MatchSpec, quotas: Quotas) -> Terms:
    if asked.rules.seats not in (0, seats := len(asked.seats)):
        raise SettingError("rules.seats", f"is {asked.rules.seats}, but there are {seats} entrants")
    whole = MatchSpec()
    whole.CopyFrom(asked)
    whole.rules.name, whole.rules.seats = keyword(asked.rules.name), seats
    return terms_of(whole, quotas.bots)
