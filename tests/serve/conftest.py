import pytest

from serving import Server


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """One with the default settings, for the tests that need no other."""
    with Server(tmp_path_factory.mktemp("server")) as running:
        yield running
