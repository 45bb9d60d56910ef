"""The games that visitors play by hand. Each move is stored as it is made, so a kill loses none."""

import secrets
import time
from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass
from enum import StrEnum, auto
from typing import Any, NamedTuple

from sqlalchemy import Row, delete, insert, select, update

from croupier.clock import Clock
from croupier.dice import new_secret
from croupier.errors import InputError
from croupier.moves import Move, refusal
from croupier.rules import Rules
from croupier_server.games.offence import Offence
from croupier_tournaments.competition.accounts.throttle import Throttle
from croupier_tournaments.competition.errors import NotAllowedError, TooOftenError
from croupier_tournaments.competition.file import CompetitionFile
from croupier_tournaments.interactive.play import CasualGame, Reply
from croupier_tournaments.store import Store
from croupier_tournaments.store.schema.competition import hand_games

IDLE_MINUTES = 15
GAMES_AN_HOUR = 30
KEPT_GAMES = 500
"""How many ended games are kept. Beyond that, the oldest are deleted."""

_OPEN = hand_games.c.ending.is_(None)


class Ending(StrEnum):
    OVER = auto()
    LEFT = auto()
    IDLE = auto()


class SeatedBot(NamedTuple):
    """A bot at the table: a house bot, or else one of a team's uploads."""

    name: str
    house: str | None = None
    upload_id: int | None = None


@dataclass
class HandGame:
    id: str
    """The id cannot be guessed, and is all that a visitor needs to play against house bots."""
    team_id: int | None
    """Set if a team's versions play. Only that team may then see the game."""
    clock: Clock
    rivals: list[SeatedBot]
    game: CasualGame
    ending: Ending | None

    @property
    def waits_for_a_bot(self) -> bool:
        return not (self.ending or self.game.persons_turn)

    @property
    def teams_seats(self) -> list[int]:
        pairs = zip(self.game.bots_seats, self.rivals, strict=True)
        return [seat for seat, rival in pairs if rival.upload_id]


class HandGames:
    """Thread-safe."""

    def __init__(self, store: Store) -> None:
        self._store, self._up_since = store, time.time()
        self._starts = Throttle(GAMES_AN_HOUR, 60, "new games")
        self._starts.limit = f"{GAMES_AN_HOUR} new games an hour"

    def start(
        self,
        file: CompetitionFile,
        id: str,
        visitor: str,
        rivals: Sequence[SeatedBot],
        seat: int | None = None,
        team_id: int | None = None,
    ) -> None:
        """Does nothing if there is a game with that id. The game keeps the rules and the clock that
        `file` has now, and gets a dice secret of its own. Without a `seat`, one is drawn.

        `visitor` identifies the player, for the limits on one player's open and new games.
        """
        terms, limits = file.terms(), file.by_hand
        seat = secrets.randbelow(terms.rules.seats) if seat is None else seat
        if not (0 <= seat < terms.rules.seats == len(rivals) + 1):
            raise InputError(f"A game now has {terms.rules.seats} seats. Choose again.")
        settings = {"rules": asdict(terms.rules), "clock": asdict(terms.clock)}
        row = {"id": id, "visitor": visitor, "team_id": team_id, "secret": new_secret()}
        seating = {"seat": seat, "rivals": _told_apart(rivals)}
        with self._store.writing() as connection:
            if connection.scalar(select(hand_games.c.id).filter_by(id=id)):
                return
            if not limits.games_at_once:
                raise NotAllowedError("This competition has no games by hand.")
            playing = list(connection.scalars(select(hand_games.c.visitor).where(_OPEN)))
            if playing.count(visitor) >= limits.per_address:
                raise TooOftenError(
                    f"You, or others at your address, have the limit of {limits.per_address} games "
                    "going. Finish or leave one, or wait for an idle one to end",
                    60 * IDLE_MINUTES,
                )
            if len(playing) >= limits.games_at_once:
                raise TooOftenError(f"All {limits.games_at_once} tables are taken", 120)
            self._starts.count(visitor)
            ended = select(hand_games.c.id).where(~_OPEN).order_by(hand_games.c.touched.desc())
            oldest = hand_games.c.id.in_(ended.offset(KEPT_GAMES))
            connection.execute(delete(hand_games).where(oldest))
            fresh = {"replies": [], "replied": 0, "touched": time.time()}
            connection.execute(
                insert(hand_games).values(**row, **fresh, settings=settings | seating)
            )

    def get(self, id: str) -> HandGame | None:
        with self._store.reading() as connection:
            row = connection.execute(select(hand_games).filter_by(id=id)).first()
        return _hand_game(row) if row else None

    def move(self, hand: HandGame, number: int, move: Move) -> None:
        """Makes the person's move, which is the game's move `number`, from 1. Nothing happens if
        that move has been made already, so one that is sent twice counts once."""
        game = hand.game
        if hand.ending or number <= len(game.steps):
            return
        if number > len(game.steps) + 1 or not game.persons_turn:
            raise InputError("It is not your turn.")
        if move not in game.state.legal:
            raise InputError(str(refusal(move, game.state.roll, game.rules.name)))
        self.add(hand, Reply(move))

    def add(self, hand: HandGame, reply: Reply) -> bool:
        """Plays the reply and stores it. Returns False, and leaves `hand` of no further use, if the
        stored game has moved on or ended since `hand` was read."""
        game = hand.game
        unchanged = hand_games.c.id == hand.id, hand_games.c.replied == len(game.replies), _OPEN
        game.play(reply)
        values = {"replies": list(map(_to_json, game.replies)), "replied": len(game.replies)}
        if game.state.over:
            hand.ending = Ending.OVER
            values |= {"ending": hand.ending, "visitor": None}
        change = update(hand_games).where(*unchanged).values(values | {"touched": time.time()})
        with self._store.writing() as connection:
            return bool(connection.execute(change).rowcount)

    def end(self, ids: Collection[str], ending: Ending) -> None:
        change = update(hand_games).where(hand_games.c.id.in_(ids), _OPEN)
        with self._store.writing() as connection:
            connection.execute(change.values(ending=ending, visitor=None))

    def end_idle(self) -> set[str]:
        """Returns the ids of the games still open. The host's downtime does not count as idle."""
        query = select(hand_games.c.id, hand_games.c.touched).where(_OPEN)
        with self._store.reading() as connection:
            touched = {
                row.id: max(row.touched, self._up_since) for row in connection.execute(query)
            }
        if idle := {id for id, when in touched.items() if time.time() > when + 60 * IDLE_MINUTES}:
            self.end(idle, Ending.IDLE)
        return set(touched) - idle


def _told_apart(rivals: Sequence[SeatedBot]) -> list[SeatedBot]:
    """Numbers the copies of a bot that has several seats."""
    names = [rival.name for rival in rivals]
    return [
        rival._replace(name=f"{rival.name} #{names[: at + 1].count(rival.name)}")
        if names.count(rival.name) > 1
        else rival
        for at, rival in enumerate(rivals)
    ]


def _hand_game(row: Row[Any]) -> HandGame:
    settings = row.settings
    rivals = list(map(SeatedBot._make, settings["rivals"]))
    names = [rival.name for rival in rivals]
    game = CasualGame(Rules(**settings["rules"]), "You", names, settings["seat"], bytes(row.secret))
    for each in row.replies:
        game.play(_from_json(each))
    ending = Ending(row.ending) if row.ending else None
    return HandGame(row.id, row.team_id, Clock(**settings["clock"]), rivals, game, ending)


def _to_json(reply: Reply) -> dict[str, Any]:
    kind = "move" if isinstance(reply.answer, Move) else "fault"
    return {kind: reply.answer, **({"note": reply.note} if reply.note else {})}


def _from_json(stored: dict[str, Any]) -> Reply:
    answer = Move(*stored["move"]) if "move" in stored else Offence(*stored["fault"])
    return Reply(answer, stored.get("note", ""))
