"""A bot's faults in the store, and what follows from them."""

from collections.abc import Iterator, Sequence

from sqlalchemy import ColumnElement, func, select, update

from croupier_tournaments.store.games import Games, StoredGame
from croupier_tournaments.store.matches import SET_ASIDE, StoredMatch
from croupier_tournaments.store.schema.results import entries, games, matches, stages
from croupier_tournaments.store.tournaments import Tournament, read_entries


class Faults(Games):
    def faulted_games(self, match: StoredMatch, position: int) -> Iterator[StoredGame]:
        return self.games_of(match, _faulted(position))

    def forfeited_deals(
        self,
        tournament: Tournament,
        stage: str,
        lineup: Sequence[tuple[str, str]],
        position: int,
        numbers: range,
    ) -> list[int]:
        """Those of `numbers` in which the bot at that position has a fault in every game."""
        with self.reading() as connection:
            ids = {(e.name, e.version): str(e.id) for e in read_entries(connection, tournament)}
            query = (
                select(games.c.number)
                .join(matches)
                .where(
                    matches.c.tournament_id == tournament.id,
                    matches.c.stage == stage,
                    matches.c.lineup == " ".join([ids[bot] for bot in lineup]),
                    games.c.number.between(numbers.start, numbers.stop),
                    _faulted(position),
                )
            )
            whole = query.group_by(games.c.number).having(func.count() == len(lineup))
            return list(connection.scalars(whole))

    def put_out(self, tournament: Tournament, bot: tuple[str, str], reason: str) -> bool:
        """Whether it was still in. If so no stage is finished, since each may have had it."""
        its = entries.c.name == bot[0], entries.c.version == bot[1], entries.c.out == ""
        change = update(entries).where(entries.c.tournament_id == tournament.id, *its)
        with self.writing() as connection:
            if not connection.execute(change.values(out=reason)).rowcount:
                return False
            every = stages.c.tournament_id == tournament.id
            connection.execute(update(stages).where(every).values(finished=False))
        return True

    def undo_draw(self, tournament: Tournament, stage: str) -> None:
        """Forgets a stage's tables, and sets aside the matches that counted in it."""
        ids = [
            match.id
            for match in self.matches(tournament)
            if match.stage == stage
            and not match.set_aside
            and all(entry.counts for entry in match.lineup)
        ]
        its = stages.c.tournament_id == tournament.id, stages.c.name == stage
        with self.writing() as connection:
            for id in ids:
                aside = f"{stage}{SET_ASIDE}{id}"
                connection.execute(update(matches).where(matches.c.id == id).values(stage=aside))
            connection.execute(update(stages).where(*its).values(heats=[]))


def _faulted(position: int) -> ColumnElement[bool]:
    return games.c.faulted.bitwise_and(1 << position) != 0
