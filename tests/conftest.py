import gc
import os
import signal

import pytest

SLOWEST_FIRST = ("toolchains", "docker", "browser", "slow")

# On a busy machine, NumPy's threads spend most of their time waiting for each other. It reads this
# as it loads, so a fixture would come too late.
os.environ["OPENBLAS_NUM_THREADS"] = "1"
gc.set_threshold(50_000)  # as the `croupier` command does


@pytest.fixture(scope="session", autouse=True)
def _own_surroundings(tmp_path_factory):
    """Keeps the tests away from the user's database and cache."""
    os.environ.pop("CROUPIER_DB", None)
    base = tmp_path_factory.getbasetemp()
    shared = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base
    os.environ["CROUPIER_CACHE"] = str(shared / "cache")
    os.environ["MAVEN_OPTS"] = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"  # halves a short build
    os.environ["GOFLAGS"] = "'-gcflags=all=-N -l -dwarf=false'"  # so does not optimising
    os.environ["NPM_CONFIG_PREFER_OFFLINE"] = "true"  # saves a third of an `npm ci`
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job's is ignored


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    if "PYTEST_XDIST_WORKER" in os.environ:
        _group_by_shared_fixture(items)
        _start_with_the_slowest_files(items)


def pytest_collection_finish():
    gc.freeze()  # What is loaded by now is no garbage, and searching it takes half a second.


def _start_with_the_slowest_files(items):
    """Otherwise a core would be idle at the end, while one long test finishes."""
    marks = {(item.path, mark.name) for item in items for mark in item.iter_markers()}
    items.sort(key=lambda item: [(item.path, name) not in marks for name in SLOWEST_FIRST])


def _group_by_shared_fixture(items):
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
