"""The database of tournaments and their games: SQLite, or PostgreSQL by URL."""

from croupier_tournaments.store.dropping import DroppingStore
from croupier_tournaments.store.games import StoredGame
from croupier_tournaments.store.logs import LogStore
from croupier_tournaments.store.tournaments import Entry, Stage, Tournament

__all__ = ["Entry", "Stage", "Store", "StoredGame", "Tournament"]


class Store(DroppingStore, LogStore):
    """Use as `with Store.open(db) as store`. Thread-safe."""
