"""A bot's faults in the store, and what follows from them."""

from collections.abc import Collection, Iterable, Iterator, Mapping

from sqlalchemy import ColumnElement, Connection, func, select, update

from croupier_tournaments.store.games import GameStore, StoredGame
from croupier_tournaments.store.matches import SET_ASIDE, StoredMatch, seating
from croupier_tournaments.store.schema.results import entries, games, matches, stages
from croupier_tournaments.store.tournaments import Entry, Tournament, read_entries
from croupier_tournaments.sums.part import Forfeits


class FaultStore(GameStore):
    def faulted_games(self, match: StoredMatch, position: int) -> Iterator[StoredGame]:
        return self.games_of(match, _faulted(position))

    def may_have_faulted(self, entry: Entry) -> bool:
        """Whether any bot faulted at any of the entry's tables. Quick, since it parses no match."""
        some_kind = matches.c.detail.like('%"fault_kinds"%"%')
        query = select(matches.c.id).where(seating([entry]), some_kind).limit(1)
        with self.reading() as connection:
            return bool(connection.scalar(query))

    def forfeits(self, tournament: Tournament, stage: str) -> Iterator[Forfeits]:
        """The forfeits of each bot that has faulted in a match that counts in the stage."""
        for match in self.matches(tournament):
            lineup = tuple((entry.name, entry.version) for entry in match.lineup)
            for position, kinds in enumerate(match.tally.fault_kinds):
                if kinds and match.counts and match.stage == stage:
                    its = games.c.match_id == match.id, _faulted(position)
                    query = select(games.c.number).where(*its).group_by(games.c.number)
                    with self.reading() as connection:
                        whole = connection.scalars(query.having(func.count() == len(lineup))).all()
                    yield Forfeits(lineup, lineup[position], whole, kinds)

    def put_out(self, tournament: Tournament, bot: tuple[str, str], reason: str) -> bool:
        """Puts the bot out and reopens every stage. Returns False if the bot was already out."""
        its = entries.c.name == bot[0], entries.c.version == bot[1], entries.c.out == ""
        change = update(entries).where(entries.c.tournament_id == tournament.id, *its)
        with self.writing() as connection:
            if not connection.execute(change.values(out=reason)).rowcount:
                return False
            _reopen_stages(connection, tournament)
        return True

    def conditions(self, tournament: Tournament) -> dict[Entry, dict[str, object]]:
        """The limits and other settings under which each entry last played, as far as known."""
        its = entries.c.tournament_id == tournament.id
        with self.reading() as connection:
            rows = connection.execute(select(entries.c.id, entries.c.conditions).where(its))
            by_id = {row.id: row.conditions for row in rows}
            return {entry: by_id[entry.id] for entry in read_entries(connection, tournament)}

    def set_conditions(
        self,
        tournament: Tournament,
        by_name: Mapping[str, dict[str, object]],
        pardoned: Collection[Entry],
    ) -> list[Entry]:
        """Stores the current entries' conditions. Pardoned entries come back in, and the matches in
        which they faulted are set aside. Returns the pardoned entries that were out or had
        faults."""
        stale = [
            entry
            for entry, stored in self.conditions(tournament).items()
            if entry.current and stored != by_name[entry.name]
        ]
        faulted = [
            (entry, match)
            for match in (self.matches(tournament) if pardoned else ())
            for entry in match.at_fault
            if entry in pardoned and not match.set_aside
        ]
        relieved = {entry for entry, _ in faulted} | {entry for entry in pardoned if entry.out}
        with self.writing() as connection:
            for entry in stale:
                values = {
                    "conditions": by_name[entry.name],
                    "out": "" if entry in pardoned else entry.out,
                }
                connection.execute(update(entries).where(entries.c.id == entry.id).values(values))
            if relieved:
                set_aside(connection, (match for _, match in faulted))
                _reopen_stages(connection, tournament)
        return sorted(relieved, key=lambda entry: entry.name)

    def undo_draw(self, tournament: Tournament, stage: str) -> None:
        """Forgets a stage's tables, and sets aside the matches that counted in it."""
        counted = [
            match
            for match in self.matches(tournament)
            if match.stage == stage
            and not match.set_aside
            and all(entry.counts for entry in match.lineup)
        ]
        its = stages.c.tournament_id == tournament.id, stages.c.name == stage
        with self.writing() as connection:
            set_aside(connection, counted)
            connection.execute(update(stages).where(*its).values(heats=[]))


def set_aside(connection: Connection, stored: Iterable[StoredMatch]) -> None:
    for match in stored:
        aside = f"{match.stage}{SET_ASIDE}{match.id}"
        connection.execute(update(matches).where(matches.c.id == match.id).values(stage=aside))


def _reopen_stages(connection: Connection, tournament: Tournament) -> None:
    every = stages.c.tournament_id == tournament.id
    connection.execute(update(stages).where(every).values(finished=False))


def _faulted(position: int) -> ColumnElement[bool]:
    return games.c.faulted.bitwise_and(1 << position) != 0
