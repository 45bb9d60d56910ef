"""Stores the tail of each bot version's output."""

from collections.abc import Mapping

from sqlalchemy import Connection, delete, insert, select

from croupier_server.log import Output
from croupier_tournaments.store.schema.results import logs
from croupier_tournaments.store.tournaments import (
    Entry,
    Tournament,
    TournamentStore,
    entry_ids,
    read_entries,
)


class LogStore(TournamentStore):
    def add_logs(self, tournament: Tournament, outputs: Mapping[tuple[str, str], Output]) -> None:
        """`outputs` is by name and version."""
        if not outputs:
            return
        with self.writing() as connection:
            known = {entry.id: entry for entry in read_entries(connection, tournament)}
            for bot, id in entry_ids(list(known.values())).items():
                if more := outputs.get(bot):
                    entry = known[id]
                    whole = _read(connection, entry).then(more)
                    connection.execute(delete(logs).where(logs.c.entry_id == entry.id))
                    connection.execute(insert(logs).values(entry_id=entry.id, **whole._asdict()))

    def log(self, entry: Entry) -> Output:
        with self.reading() as connection:
            return _read(connection, entry)


def _read(connection: Connection, entry: Entry) -> Output:
    query = select(logs.c.data, logs.c.dropped).where(logs.c.entry_id == entry.id)
    return Output(*connection.execute(query).first() or ())
