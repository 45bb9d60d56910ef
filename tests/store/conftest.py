import os
import secrets

import pytest
from sqlalchemy import create_engine, text

from croupier_tournaments.store.engines import url_of


@pytest.fixture(params=["sqlite", pytest.param("postgresql", marks=pytest.mark.postgres)])
def db(request, tmp_path):
    """What to give as --db: nothing is there yet."""
    if request.param == "sqlite":
        yield str(tmp_path / "a ?#%20 é.db")
        return
    assert "CROUPIER_TEST_POSTGRES" in os.environ, "set it to the URL of a server to test on"
    server, name = url_of(os.environ["CROUPIER_TEST_POSTGRES"]), f"test_{secrets.token_hex(6)}"
    engine = create_engine(server, isolation_level="AUTOCOMMIT")
    with engine.connect() as connection:
        connection.execute(text(f"CREATE DATABASE {name}"))
        yield server.set(drivername="postgresql", database=name).render_as_string(False)
        connection.execute(text(f"DROP DATABASE {name} WITH (FORCE)"))
    engine.dispose()
