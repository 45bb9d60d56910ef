"""Every release's database gives the games and standings that it gave then, and verifies."""

import pytest

from authoring.reading import read
from croupier_tournaments import load_results
from released.releases import Release


@pytest.fixture(scope="module", params=["0003", "0006"])
def release(request):
    return Release(request.param)


@pytest.fixture(scope="module")
def opened(release, tmp_path_factory):
    return [release.copied(tmp_path_factory.mktemp("released"))]


def within(new, old):
    """The new value without the keys that have been added since."""
    if isinstance(old, dict):
        return {key: within(new[key], value) for key, value in old.items()}
    if isinstance(old, list) and len(new) == len(old):
        return list(map(within, new, old))
    return new


def test_it_has_the_same_games(release, opened):
    for name in release.standings:
        assert read(opened, "export", "--all", "--tournament", name).stdout == release.exported(
            name
        )


def test_it_has_the_same_standings(release, opened):
    for name, then in release.standings.items():
        assert within(load_results(opened[0] / "croupier.db", name).to_json(), then) == then


def test_it_verifies(release, opened):
    for name in release.standings:
        verified = read(opened, "verify", "--tournament", name).stdout
        assert verified.startswith(f"{len(release.games(name))} games verified")


def test_its_exports_verify(release, opened, tmp_path):
    for name in filter(release.games, release.standings):
        (tmp_path / "all.jsonl").write_text(release.exported(name))
        verified = read(opened, "verify", tmp_path / "all.jsonl").stdout
        assert verified.startswith(f"{len(release.games(name))} games verified")
