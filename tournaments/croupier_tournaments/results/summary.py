"""Finds one stored game, and summarises a game."""

from contextlib import suppress
from typing import Any

from croupier.errors import InputError
from croupier.v1.match_pb2 import GameRecord
from croupier.wire import fault_name
from croupier_tournaments.store import Store, Tournament
from croupier_tournaments.store.games import FoundGame


def find_game(store: Store, id: str, name: str | None) -> tuple[GameRecord, Tournament]:
    """Looks in the tournament of that name, or by default in the latest that has the game."""
    if name is not None:
        return store.game(id, tournament := store.tournament(name)), tournament
    for tournament in reversed(store.tournaments()):
        with suppress(InputError):
            return store.game(id, tournament), tournament
    return store.game(id), store.tournament()  # This raises an error that gives the reason.


def summary(game: FoundGame) -> dict[str, Any]:
    """A game's summary for a bot's author. Unlike an export, it has the faults' messages."""
    record = game.record
    return {
        "game": game.id,
        "seats": record.seats[:],
        "money": record.money[:],
        "winners": record.winners[:],
        "moves": len(record.movers),
        "faults": [
            {"seat": fault.seat, "kind": fault_name(fault.kind), "message": fault.message}
            for fault in record.faults
        ],
    }
