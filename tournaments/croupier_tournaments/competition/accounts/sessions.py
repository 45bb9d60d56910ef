"""Who is signed in. Sessions are in the store, so that they outlast a restart."""

import time
from dataclasses import dataclass, field

from sqlalchemy import delete, insert, select, update

from croupier_tournaments.competition.accounts.actors import ORGANISER, Actor, as_member, as_team
from croupier_tournaments.competition.accounts.members import members_where
from croupier_tournaments.competition.accounts.teams import hashed, new_secret
from croupier_tournaments.store import Store
from croupier_tournaments.store.schema.competition import members, sessions

SESSION_SECONDS = 14 * 86_400
_MOST = 50
"""The most sessions for one member, one team or the organiser. Beyond that, the oldest end."""


@dataclass(frozen=True, kw_only=True)
class Session(Actor):
    """A member's team and role are read afresh for each request, so a change applies at once."""

    token: str = field(repr=False)
    notice: str = ""
    """A message that the user has yet to be shown, such as why a request was refused."""

    @property
    def form_token(self) -> str:
        """Proves that a form came from a page which was served to this session. It changes with
        the team, so that a form which was filled in for one team cannot act for another."""
        return hashed(f"form {self.token} {self.team_id}")


class Sessions:
    def __init__(self, store: Store) -> None:
        self._store = store

    def begin(self, actor: Actor) -> Session:
        token, now = new_secret(), time.time()
        owner = {
            "member_id": actor.member.id if actor.member else None,
            "team_id": None if actor.member else actor.team_id,
        }
        theirs = select(sessions.c.token_hash).filter_by(**owner)
        oldest = theirs.order_by(sessions.c.expires.desc()).offset(_MOST - 1)
        row = {"token_hash": hashed(token), "expires": now + SESSION_SECONDS, "notice": ""}
        with self._store.writing() as connection:
            over = (sessions.c.expires < now) | sessions.c.token_hash.in_(oldest)
            connection.execute(delete(sessions).where(over))
            connection.execute(insert(sessions).values(**row, **owner))
        return Session(actor.role, actor.team, actor.member, token=token)

    def find(self, token: str) -> Session | None:
        its = sessions.c.token_hash == hashed(token), sessions.c.expires > time.time()
        with self._store.reading() as connection:
            if (row := connection.execute(select(sessions).where(*its)).first()) is None:
                return None
            if row.member_id:
                [member] = members_where(connection, members.c.id == row.member_id)
                if member.dropped:
                    return None
                actor = as_member(connection, member)
            else:
                actor = as_team(connection, row.team_id) if row.team_id else ORGANISER
        return Session(actor.role, actor.team, actor.member, token=token, notice=row.notice)

    def set_notice(self, session: Session, notice: str) -> None:
        its = sessions.c.token_hash == hashed(session.token)
        with self._store.writing() as connection:
            connection.execute(update(sessions).where(its).values(notice=notice))

    def end(self, session: Session) -> None:
        its = sessions.c.token_hash == hashed(session.token)
        with self._store.writing() as connection:
            connection.execute(delete(sessions).where(its))
