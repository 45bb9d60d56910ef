"""Where guests dial in: remote bots whose tokens last, and which outlive any one match."""

from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

from croupier.clock import Clock
from croupier.v1.play_pb2 import Hello, Welcome
from croupier_server.games.link import Link
from croupier_server.games.seams import scatter_ids
from croupier_server.program import Program
from croupier_server.referee.guest_lane import GuestLane
from croupier_server.referee.referee import Referee
from croupier_server.terms import Terms
from croupier_server.transport.play_service import RefusalError


class Guest(NamedTuple):
    key: str
    """Identifies the guest's token, which the lobby itself does not keep."""
    program: Program


class GuestTerms(NamedTuple):
    """The terms on which guests play."""

    opponents: Terms
    """The terms of the launched bots that guests meet."""
    clock: Clock
    """The guests' own clock."""
    must_stay: bool
    """See `GuestLane`."""


class Lobby:
    """Each version of a guest has a lane. Use it only on the referee's event loop."""

    def __init__(
        self, referee: Referee, terms: GuestTerms, find: Callable[[str], Guest | None]
    ) -> None:
        self.referee, self._terms, self._find = referee, terms, find
        self.lanes: dict[Program, GuestLane] = {}
        self._keys: dict[Program, str] = {}  # The key of the token that last admitted each guest.
        scatter_ids()  # A guest may still hold games from before a restart of the host.

    def lane(self, program: Program) -> GuestLane:
        if program not in self.lanes:
            self.lanes[program] = self.referee.guest(program, *self._terms)
        return self.lanes[program]

    def admit(self, hello: Hello) -> tuple[Link, Welcome]:
        if not hello.token:
            raise RefusalError("Hello has no token")
        if not (guest := self._find(hello.token)):
            raise RefusalError("the token is wrong, or was revoked or replaced")
        admitted = self.lane(guest.program).admit(hello)
        self._keys[guest.program] = guest.key
        return admitted

    def admitted(self) -> list[Guest]:
        """The guests that are connected now."""
        return [Guest(key, each) for each, key in self._keys.items() if self.lanes[each].link]

    def review(self, admitted: Iterable[Guest], welcome: Mapping[str, Program]) -> None:
        """Cuts off each guest whose token is no longer valid. A guest that has a new version or
        name finishes its games, and dials again.

        `welcome` gives the program of each valid token, by the token's key. Read it after
        `admitted`, or a guest that dials in between the two with a new token would be cut off.
        """
        for key, program in admitted:
            if self._keys.get(program) == key:
                lane = self.lanes[program]
                if key not in welcome:
                    lane.send_away()
                elif welcome[key] != program and not lane.leaving:
                    lane.leave(dials_again=True)

    async def move_to(self, terms: GuestTerms) -> None:
        """Call when no match is in play. If the terms are new, every bot dials again."""
        if terms != self._terms:
            self._terms = terms
            await self._drop(list(self.lanes))

    async def clear(self) -> None:
        """Drops the lanes that are out, offline or still have games. No match may be in play."""
        lanes = self.lanes.items()
        await self._drop([p for p, lane in lanes if lane.out or lane.admission or not lane.link])

    async def _drop(self, programs: list[Program]) -> None:
        for program in programs:
            self._keys.pop(program, None)
        await self.referee.close(*map(self.lanes.pop, programs))
