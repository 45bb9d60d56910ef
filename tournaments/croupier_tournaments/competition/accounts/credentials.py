"""How members prove who they are: a personal secret, or an account at the school's provider."""

import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import delete, select

from croupier_tournaments.competition.accounts.actors import Actor, as_member
from croupier_tournaments.competition.accounts.members import Member, members_where, update_member
from croupier_tournaments.competition.accounts.sessions import Session
from croupier_tournaments.competition.accounts.teams import hashed, likeness, new_secret
from croupier_tournaments.competition.errors import NotAllowedError
from croupier_tournaments.competition.journal import record, recorded
from croupier_tournaments.store import Store
from croupier_tournaments.store.schema.competition import members, sessions


class Account(NamedTuple):
    """Someone whom the provider has signed in."""

    issuer: str
    subject: str
    identity: str
    """Their address or login, or "" if the provider does not vouch for one."""


class HeldCredentials(NamedTuple):
    secret: bool
    account: bool


class Credentials:
    """Members' ways to sign in. Thread-safe. Only the hash of a secret is stored."""

    def __init__(self, store: Store) -> None:
        self._store = store

    def held(self) -> dict[int, HeldCredentials]:
        """What each member can sign in with, by the member's id."""
        query = select(members.c.id, members.c.secret_hash, members.c.subject)
        with self._store.reading() as connection:
            return {id: HeldCredentials(bool(s), bool(a)) for id, s, a in connection.execute(query)}

    def issue(self, people: Sequence[Member], form: str, reset: bool) -> dict[int, str]:
        """Gives a secret to each of the people who has none, and returns those secrets by id.

        With `reset` they all get a new secret, are signed out, and have their accounts at the
        provider forgotten. Sending the same `form` again changes nothing, and returns the secrets
        that it issued before, if they still work.
        """
        key, made = hashed(f"personal {form} {reset}"), {}
        with self._store.writing() as connection:
            again = recorded(connection, key)
            hashes = dict(connection.execute(select(members.c.id, members.c.secret_hash)).all())
            for member in people:
                secret = new_secret(form, f"member {member.id} {reset}")
                if not again and (reset or not hashes[member.id]):
                    update_member(connection, member, secret_hash=hashed(secret))
                    if reset:
                        update_member(connection, member, issuer=None, subject=None)
                        connection.execute(delete(sessions).filter_by(member_id=member.id))
                elif hashes[member.id] != hashed(secret):
                    continue
                made[member.id] = secret
            if made and not again:
                whom = [member.label for member in people if member.id in made]
                named = whom[0] if len(whom) == 1 else f"{len(whom)} members"
                record(connection, f"Gave {named} a {'new ' * reset}personal link", key)
        return made

    def renew_own(self, session: Session, form: str) -> str:
        """Replaces the secret of the session's member, and ends the member's other sessions."""
        assert session.member
        secret = new_secret(form, f"own {session.member.id}")
        others = delete(sessions).where(sessions.c.token_hash != hashed(session.token))
        with self._store.writing() as connection:
            update_member(connection, session.member, secret_hash=hashed(secret))
            connection.execute(others.filter_by(member_id=session.member.id))
        return secret

    def member_with(self, account: Account) -> Actor:
        """An account's first sign-in finds its member by the identity, and ties the two together.
        From then on only the account counts, since an address can change or be reassigned."""
        tie = {"issuer": account.issuer, "subject": account.subject}
        with self._store.writing() as connection:
            tied = members.c.issuer == account.issuer, members.c.subject == account.subject
            for member in members_where(connection, *tied):
                return as_member(connection, member)
            if not account.identity:
                raise NotAllowedError(
                    "Your school signed you in, but did not confirm that your address or login is "
                    "yours. Ask the organiser for a personal link."
                )
            alike = members_where(connection, members.c.likeness == likeness(account.identity))
            if not (alike and _spelling(alike[0].identity) == _spelling(account.identity)):
                raise NotAllowedError(
                    f"The account {account.identity} is not on the class list. If you have "
                    "another, try that one. Otherwise ask the organiser to add you."
                )
            actor = as_member(connection, member := alike[0])
            issuer = connection.scalar(select(members.c.issuer).filter_by(id=member.id))
            if issuer == account.issuer:
                raise NotAllowedError(
                    f"Another account has already signed in as {account.identity}. "
                    "Ask the organiser to reset your sign-in."
                )
            update_member(connection, member, **tie)
            return actor


def _spelling(identity: str) -> bytes:
    """Stricter than `likeness`: addresses that only look alike may belong to different people, so
    only invisible marks and the case of A to Z are ignored."""
    seen = "".join(c for c in identity if unicodedata.category(c) != "Cf")
    return seen.encode(errors="replace").lower()
