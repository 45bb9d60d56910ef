import time

import pytest
from sqlalchemy import text

from croupier_tournaments.store import Store
from croupier_tournaments.store.claims import ClaimedError
from helpers import wait_until
from store.conftest import db  # noqa: F401

pytestmark = [pytest.mark.postgres, pytest.mark.parametrize("db", ["postgresql"], indirect=True)]
HOLDERS = (
    "FROM pg_locks JOIN pg_database ON database = oid "
    "WHERE locktype = 'advisory' AND granted AND datname = current_database()"
)


def ask(store, query):
    with store.reading() as connection:
        return connection.scalars(text(query)).all()


@pytest.fixture
def stores(db):  # noqa: F811
    with Store.open(db, create=True) as store, Store.open(db) as other:
        yield store, other


def test_a_claim_outlasts_the_timeout_for_idle_sessions(stores):
    store, other = stores
    with store.writing() as connection:
        name = store.engine.url.database
        connection.execute(text(f"ALTER DATABASE {name} SET idle_session_timeout = '300ms'"))
    store.engine.dispose()
    with store.claim("cup"):
        holder = ask(other, f"SELECT pid {HOLDERS}")
        time.sleep(1)
        assert ask(other, f"SELECT pid {HOLDERS}") == holder != []


def test_a_claim_is_taken_again_when_its_connection_is_cut(stores):
    store, other = stores
    with store.claim("cup"):
        holder = ask(other, f"SELECT pid {HOLDERS}")
        ask(other, f"SELECT pg_terminate_backend(pid, 10000) {HOLDERS}")
        wait_until(lambda: ask(other, f"SELECT pid {HOLDERS}") not in ([], holder))
        with pytest.raises(ClaimedError, match="already being run"), other.claim("cup"):
            pass


def test_a_runner_that_lost_its_claim_writes_no_more(stores):
    store, other = stores
    with store.claim("cup"), other.engine.connect() as rival:
        [key] = ask(other, f"SELECT (classid::bigint << 32) | objid::bigint {HOLDERS}")
        rival.execute(text(f"SELECT pg_terminate_backend(pid), pg_advisory_lock({key}) {HOLDERS}"))
        with pytest.raises(ClaimedError, match="another process took over"), store.writing():
            pass
