"""Finding a bot's faults in the store."""

from collections.abc import Iterator

from croupier_tournaments.store.games import Games, StoredGame
from croupier_tournaments.store.matches import StoredMatch
from croupier_tournaments.store.schema.results import games


class Faults(Games):
    def faulted_games(self, match: StoredMatch, position: int) -> Iterator[StoredGame]:
        return self.games_of(match, games.c.faulted.bitwise_and(1 << position) != 0)
