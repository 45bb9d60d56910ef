"""The lane of a remote bot that has a lasting token, and comes and goes as it likes."""

import hashlib
import secrets
from collections.abc import Sequence

from croupier.v1.game_pb2 import FAULT_KIND_CRASH, FAULT_KIND_NO_START
from croupier.v1.play_pb2 import Hello, Welcome
from croupier.wire import clock_to_proto, rules_to_proto
from croupier_server.games.fault_policy import fatal_run
from croupier_server.games.link import Link
from croupier_server.games.meter import RefereeTime
from croupier_server.games.offence import Offence
from croupier_server.games.seams import Dealer, Engine
from croupier_server.program import Program
from croupier_server.referee.remote_lane import RemoteLane
from croupier_server.terms import Terms
from croupier_server.transport.play_service import HUNG_UP, RefusalError

DIAL_SECONDS = 3600.0
"""How long a guest is told to keep dialling, so that it outlasts a restart of the host."""

_ABSENT = Offence(FAULT_KIND_NO_START, "was not online")
_SENT_AWAY = Offence(FAULT_KIND_CRASH, "was disconnected by the host, and may dial again")


def games_at_once(terms: Terms) -> int:
    """The most games that a guest has open on a ladder. They are too few for a fatal run, so
    losing them all to one absence does not put it out."""
    return (fatal_run(terms) - 1) * terms.rules.seats


class GuestLane(RemoteLane):
    """A guest is dealt games only while it is online. A game that was dealt is always finished: if
    the bot is not back within the grace period, it forfeits the game, and stays in.

    A guest that `must_stay`, as in a final, is dealt its games whether it is online or not. It is
    put out if they wait for longer than the grace period.
    """

    own_clock = True

    def __init__(
        self, program: Program, terms: Terms, games: Engine, time: RefereeTime, must_stay: bool
    ) -> None:
        super().__init__(program, terms, games, time)
        self._must_stay = must_stay
        if not must_stay:
            self.window.fits = min(self.window.fits, games_at_once(terms))
        self.leaving = False
        """If true, the bot is dealt nothing more, and its stream ends once its games are over."""
        self._dials_again = False
        # The bot forfeits each of these games at its next turn there.
        self._abandoned: dict[int, Offence] = {}
        messages = rules_to_proto(terms.rules), clock_to_proto(terms.clock)
        written = b"\n".join(each.SerializeToString(deterministic=True) for each in messages)
        self._terms_mark = hashlib.sha256(written).hexdigest()[:16]

    @property
    def online(self) -> bool:
        return bool(self.link and self.link.ready)

    @property
    def available(self) -> bool:
        return self.online and not (self.leaving or self.out)

    def admit(self, hello: Hello) -> tuple[Link, Welcome]:
        """A new process replaces the one that is connected, which may be dead unnoticed."""
        if hello.resume and not hello.resume.startswith(self._terms_mark):
            # The kits set a bot up once, so it would go on playing by the old rules.
            raise RefusalError("the rules or the clock have changed: start the bot again")
        if self.link and not hello.resume:
            self.link.fail(HUNG_UP)
        link, welcome = super().admit(hello)
        self.closing = self.leaving = False
        welcome.grace = DIAL_SECONDS
        return link, welcome

    def leave(self, dials_again: bool) -> None:
        """Lets the bot finish its games. Then it is told to exit, unless it `dials_again`."""
        if self.link and not self._must_stay:
            self.leaving, self._dials_again = True, dials_again
            self._stop_dealers()

    def send_away(self) -> None:
        """Ends the connection now. The bot's games wait for it, as they do when it hangs up."""
        if self.link:
            self.link.fail(_SENT_AWAY)

    async def close(self) -> None:
        """Drops the lane's games. The bot dials again, and gets another lane."""
        if self.link:
            self.link.on_failure = None
        self.send_away()
        self.link = None

    def join(self, dealer: Dealer) -> None:
        if self._must_stay and not (self.online or self.dealers):
            self._away = self._time.now(), _ABSENT
        super().join(dealer)
        if not (self._must_stay or self.available):
            dealer.stop()

    def offer(self, ids: Sequence[int]) -> None:
        if self._abandoned:
            lost, ids = self._abandoned.keys() & ids, [i for i in ids if i not in self._abandoned]
            for id in lost:
                self.games.forfeit([id], self._abandoned[id])
        super().offer(ids)

    def finish(self, ids: Sequence[int], results: Sequence[bytes]) -> None:
        for id in ids:
            self._abandoned.pop(id, None)
        super().finish(ids, results)

    def tick(self) -> None:
        super().tick()
        if self.leaving and not self.admission:
            if self._dials_again:
                self.send_away()
            else:
                self.closing = True  # This ends the stream with OK. The next `admit` undoes it.
                self.woken.set()

    def _new_resume(self) -> str:
        return self._terms_mark + secrets.token_hex(24)

    def _give_up(self, reason: Offence) -> None:
        if not self._must_stay:
            self._away, self.blame.owed = None, 0.0
            games = *self.admission.open, *self.admission.held_back
            self._abandoned = dict.fromkeys(games, reason)
            self._offer_anew()
        elif self.dealers:
            super()._give_up(reason)

    def _lost(self, link: Link, offence: Offence) -> None:
        if not self._must_stay:
            self._stop_dealers()
        if self.admission:
            super()._lost(link, HUNG_UP if offence is _SENT_AWAY else offence)
        else:  # Between games, going away costs nothing.
            self.link, self._away = None, (self._time.now(), offence)

    def _stop_dealers(self) -> None:
        for dealer in self.dealers:
            dealer.stop()
