"""Bots that are put out, and those that the stored games show would have been."""

from itertools import groupby

import sqlalchemy as sa
from alembic import op

from croupier_tournaments.sums.part import unpack

revision = "0006"
down_revision = "0005"

_RESTARTS = 10  # the default: a tournament's limits were not stored
_GIVEN_UP = "forfeits the rest of the match"

# A served match and a kept comparison put nobody out.
_FAULTY_MATCHES = sa.text("""
    SELECT m.id, m.lineup FROM matches m
    JOIN tournaments t ON t.id = m.tournament_id
    JOIN stages s ON s.tournament_id = t.id AND s.name = m.stage
    WHERE s.format != 'match' AND t.name NOT IN ('compare', 'compare-new', 'compare-old')
    AND m.detail LIKE '%{"%{"%'
    ORDER BY m.id
""")
_FORFEITED = sa.text("""
    SELECT number FROM games WHERE match_id = :match AND (faulted & :bit) != 0
    GROUP BY number HAVING count(*) = :seats ORDER BY number
""")
_LAST_FAULTED = sa.text("""
    SELECT record FROM games WHERE match_id = :match AND (faulted & :bit) != 0
    ORDER BY number DESC, rotation DESC LIMIT 1
""")
_PUT_OUT = sa.text("""UPDATE entries SET "out" = :reason WHERE id = :id AND "out" = '' """)


def upgrade() -> None:
    op.add_column("entries", sa.Column("out", sa.Text, nullable=False, server_default=""))
    connection = op.get_bind()
    for match, lineup in connection.execute(_FAULTY_MATCHES).all():
        seats = len(entries := lineup.split())
        for position, entry in enumerate(entries):
            which = {"match": match, "bit": 1 << position, "seats": seats}
            if (last := connection.scalar(_LAST_FAULTED, which)) is None:
                continue
            deals = enumerate(connection.scalars(_FORFEITED, which))
            runs = [len(list(run)) for _, run in groupby(deals, lambda each: each[1] - each[0])]
            if max(runs, default=0) * seats > _RESTARTS:
                reason = f"faulted in more than {_RESTARTS} games in a row"
            elif _was_given_up(bytes(last), position):
                reason = "forfeited the rest of a match"
            else:
                continue
            connection.execute(_PUT_OUT, {"id": int(entry), "reason": reason})


def _was_given_up(packed: bytes, position: int) -> bool:
    try:
        record = unpack(packed)
    except Exception:  # a damaged game is for `verify` to report
        return False
    name = sorted(record.seats)[position]
    return any(
        record.seats[f.seat] == name and f.message.startswith(_GIVEN_UP) for f in record.faults
    )
