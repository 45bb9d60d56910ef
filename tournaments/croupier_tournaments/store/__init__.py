"""The database of tournaments and their games: SQLite, or PostgreSQL by URL."""

from croupier_tournaments.store.faults import Faults
from croupier_tournaments.store.games import StoredGame
from croupier_tournaments.store.logs import Logs
from croupier_tournaments.store.tournaments import Entry, Stage, Tournament

__all__ = ["Entry", "Stage", "Store", "StoredGame", "Tournament"]


class Store(Faults, Logs):
    """Use as `with Store.open(db) as store`. Any thread may use it."""
