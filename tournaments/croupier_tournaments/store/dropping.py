"""Deletes the games of versions that no longer play, and keeps their matches' totals."""

import json
from collections.abc import Iterator

from sqlalchemy import delete, select, update

from croupier_tournaments.store.faults import FaultStore, set_aside
from croupier_tournaments.store.matches import Dropped, read_matches
from croupier_tournaments.store.schema.results import entries, games, match_entries, matches
from croupier_tournaments.store.tournaments import Tournament, read_entries

_GAMES_AT_ONCE = 5000  # per transaction, roughly, so that other writers hardly wait


class DroppingStore(FaultStore):
    def old_games(self, tournament: Tournament) -> tuple[dict[int, int], int]:
        """Counts, by match, the stored games of versions that no longer play. Also returns the
        number of games that have been dropped already."""
        columns = matches.c.id, matches.c.lineup, matches.c.deals, matches.c.dropped
        with self.reading() as connection:
            current = {str(e.id) for e in read_entries(connection, tournament) if e.current}
            rows = connection.execute(select(*columns).filter_by(tournament_id=tournament.id)).all()
        old, dropped, seats = {}, 0, tournament.rules.seats
        for id, lineup, deals, text in rows:
            gone = Dropped.from_text(text).deals if text else 0
            dropped += gone * seats
            if deals > gone and not current.issuperset(lineup.split()):
                old[id] = (deals - gone) * seats
        return old, dropped

    def drop_old_games(self, tournament: Tournament) -> Iterator[int]:
        """Yields how many games each transaction drops. The caller may stop at any time."""
        old = self.old_games(tournament)[0]
        while old:
            dropped = 0
            with self.writing() as connection:
                current = {str(e.id) for e in read_entries(connection, tournament) if e.current}
                while old and dropped < _GAMES_AT_ONCE:
                    row = connection.execute(select(matches).filter_by(id=old.popitem()[0])).one()
                    # A team may have made an old version current again since `old` was read.
                    if not current.issuperset(row.lineup.split()):
                        sums = json.dumps([row.played, row.scores, row.outcomes, row.detail])
                        connection.execute(
                            update(matches).filter_by(id=row.id).values(dropped=sums)
                        )
                        its = delete(games).filter_by(match_id=row.id)
                        dropped += connection.execute(its).rowcount
            yield dropped

    def set_aside_unadjustable(self, tournament: Tournament) -> None:
        """Sets aside the matches that count again, but have neither their games nor usable luck.
        One such match would leave every bot without adjusted results."""
        old_versions = select(match_entries.c.match_id).join(entries)
        old_versions = old_versions.where(
            entries.c.tournament_id == tournament.id, ~entries.c.current
        )
        with self.reading() as connection:
            restored = read_matches(
                connection,
                tournament,
                read_entries(connection, tournament),
                matches.c.tournament_id == tournament.id,
                matches.c.dropped.is_not(None),
                matches.c.id.not_in(old_versions),
            )
        if lost := [m for m in restored if m.counts and not m.tally.luck_of(m.deals)]:
            with self.writing() as connection:
                set_aside(connection, lost)
