"""Who is signed in. Sessions are in the store, so that they outlast a restart."""

import time
from dataclasses import dataclass, field

from sqlalchemy import delete, insert, select, update

from croupier_tournaments.competition.accounts.teams import TEAM_COLUMNS, Team, hashed, new_secret
from croupier_tournaments.store import Store
from croupier_tournaments.store.schema.competition import sessions, teams

SESSION_SECONDS = 14 * 86_400
_MOST = 50  # for each team; the oldest make way


@dataclass(frozen=True)
class Session:
    token: str = field(repr=False)
    team: Team | None
    """None for the organiser."""
    notice: str = ""
    """A refusal that is still to be shown."""

    @property
    def form_token(self) -> str:
        """Proves that a form came from a page which was served to this session."""
        return hashed(f"form {self.token}")


class Sessions:
    def __init__(self, store: Store) -> None:
        self._store = store

    def begin(self, team: Team | None) -> Session:
        token, now, id = new_secret(), time.time(), team.id if team else None
        theirs = select(sessions.c.token_hash).where(sessions.c.team_id == id)
        oldest = theirs.order_by(sessions.c.expires.desc()).offset(_MOST - 1)
        row = {"token_hash": hashed(token), "team_id": id, "expires": now + SESSION_SECONDS}
        with self._store.writing() as connection:
            over = (sessions.c.expires < now) | sessions.c.token_hash.in_(oldest)
            connection.execute(delete(sessions).where(over))
            connection.execute(insert(sessions).values(**row, notice=""))
        return Session(token, team)

    def find(self, token: str) -> Session | None:
        query = (
            select(*TEAM_COLUMNS, sessions.c.notice)
            .select_from(sessions.outerjoin(teams))
            .where(sessions.c.token_hash == hashed(token), sessions.c.expires > time.time())
        )
        with self._store.reading() as connection:
            row = connection.execute(query).first()
        if row is None:
            return None
        return Session(token, None if row.id is None else Team._make(row[:-1]), row.notice)

    def set_notice(self, session: Session, notice: str) -> None:
        its = sessions.c.token_hash == hashed(session.token)
        with self._store.writing() as connection:
            connection.execute(update(sessions).where(its).values(notice=notice))

    def end(self, session: Session) -> None:
        its = sessions.c.token_hash == hashed(session.token)
        with self._store.writing() as connection:
            connection.execute(delete(sessions).where(its))
