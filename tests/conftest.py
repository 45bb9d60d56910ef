import os
import signal

import pytest


@pytest.fixture(scope="session", autouse=True)
def _own_surroundings(tmp_path_factory):
    """Keeps the tests away from the user's database and cache."""
    os.environ.pop("CROUPIER_DB", None)
    base = tmp_path_factory.getbasetemp()
    shared = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base
    os.environ["CROUPIER_CACHE"] = str(shared / "cache")
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job's is ignored
