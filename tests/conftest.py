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


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Tests that share a costly fixture go to one process, which then sets it up once."""
    for item in items:
        shared = [
            used.baseid
            for name in item.fixturenames
            for used in item._fixtureinfo.name2fixturedefs.get(name, ())[-1:]
            if used.scope != "function" and "/" in used.baseid
        ]
        if shared and not item.get_closest_marker("xdist_group") and _is_everyday(item):
            item.add_marker(pytest.mark.xdist_group(max(shared, key=len)))


def _is_everyday(item):
    return {mark.name for mark in item.iter_markers()} <= {"parametrize", "slow", "usefixtures"}
