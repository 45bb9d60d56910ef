"""Runs the bots of the games that visitors play by hand, and ends the games that are idle."""

import threading
import time
from dataclasses import replace

from croupier.errors import InputError
from croupier_server.program import Program, house_program
from croupier_tournaments.competition.competition import Competition
from croupier_tournaments.competition.field import program_of
from croupier_tournaments.competition.hand_games import HandGame, SeatedBot
from croupier_tournaments.competition.threads.base import HostThread
from croupier_tournaments.interactive.play import CasualBots

_TURN_SECONDS = 0.5
"""After this long, a game's bots begin nothing more until the other games have had their turn."""
_SWEEP_SECONDS = 2


class HandGamesThread(HostThread):
    """Bots move only when a visitor's page asks for it, so a game that is left costs no work."""

    pause = _SWEEP_SECONDS

    def __init__(self, competition: Competition) -> None:
        super().__init__("Games by hand", competition)
        self._running: dict[str, CasualBots] = {}
        self._lock = threading.Lock()  # Only one bot starts or moves at a time, in all games.

    def advance(self, id: str) -> None:
        """Lets the game's bots move for a short while, or until it is the person's turn."""
        games = self.competition.hand_games
        with self._lock:
            end, hand = time.monotonic() + _TURN_SECONDS, games.get(id)
            while hand and hand.waits_for_a_bot and time.monotonic() < end:
                if self.stopping.is_set():
                    return
                opponents = self._opponents(hand)
                if opponents.prepare(hand.game) and not games.add(hand, opponents.ask(hand.game)):
                    return

    def step(self) -> None:
        """Ends the idle games, and stops the bots of all games that have ended."""
        games, running = self.competition.hand_games, set(self._running)
        still_open = games.end_idle()
        self.activity = f"{len(still_open)} in play" if still_open else "Idle"
        for id in running - still_open:
            with self._lock:
                opponents = self._running.pop(id, None)
            if opponents:
                with opponents:
                    if (hand := games.get(id)) and hand.game.state.over:
                        opponents.tell(hand.game.outcome())

    def close(self) -> None:
        """Stops every bot. The games stay open, and go on with new processes."""
        with self._lock:
            while self._running:
                self._running.popitem()[1].close()

    def _opponents(self, hand: HandGame) -> CasualBots:
        if hand.id not in self._running:
            terms = replace(self.competition.file.terms(), rules=hand.game.rules, clock=hand.clock)
            self._running[hand.id] = CasualBots(
                hand.game, terms, [*map(self._program, hand.rivals)]
            )
        return self._running[hand.id]

    def _program(self, rival: SeatedBot) -> Program:
        if rival.house:
            return house_program(rival.name, rival.house)
        upload = self.competition.uploads.get(rival.upload_id or 0, None)
        if not (upload and upload.submission and upload.status == "accepted"):
            raise InputError(f"{rival.name} has been withdrawn, so this game cannot go on.")
        return replace(program_of(self.competition, upload.submission), name=rival.name)
