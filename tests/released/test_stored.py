"""Every release's database gives the games and standings that it gave then, and verifies."""

import sqlite3
from contextlib import closing

import pytest

from authoring.reading import read
from croupier_tournaments import compare_bots, load_results
from croupier_tournaments.competition.bouts import Bouts, Score
from croupier_tournaments.competition.jobs import JobQueue
from croupier_tournaments.store import Store
from released.releases import QUIET, Release

# These are worked out from the stored sums, by a method that a release may improve.
INTERVALS = "rating_low", "rating_high", "best_rank", "worst_rank", "adjusted_low", "adjusted_high"


@pytest.fixture(scope="module", params=["0003", "0006"])
def release(request):
    return Release(request.param)


@pytest.fixture(scope="module")
def opened(release, tmp_path_factory):
    return [release.copied(tmp_path_factory.mktemp("released"))]


def within(new, old):
    """The new value without the keys that have been added since, and with the old intervals."""
    if isinstance(old, dict):
        return {k: value if k in INTERVALS else within(new[k], value) for k, value in old.items()}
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


def test_each_bots_matches_are_found(opened):
    with Store.open(opened[0] / "croupier.db") as store:
        for tournament in store.tournaments():
            every = store.matches(tournament)
            for name in {entry.name for entry in store.entries(tournament)}:
                assert store.matches(tournament, name) == [m for m in every if name in m.names]


@pytest.mark.parametrize(("seed", "kept_as"), [(1 << 60, "compare@2"), (3, "compare-2@1")])
def test_a_comparison_kept_at_0003_is_told_from_a_tournament(tmp_path, seed, kept_as):
    db = Release("0003").copied(tmp_path) / "croupier.db"
    with closing(sqlite3.connect(db)) as connection, connection:
        settings = f"json_set(settings, '$.seed', {seed})"
        connection.execute(
            f"UPDATE tournaments SET name = 'compare', settings = {settings} WHERE id = 3"
        )
        first = "SELECT min(id) FROM entries WHERE tournament_id = 3"
        connection.execute(f"UPDATE entries SET name = 'candidate' WHERE id = ({first})")
    kept = compare_bots("random", "random", max_deals=1, keep=True, db=db, **QUIET)
    assert kept.tournaments == [kept_as]


def test_a_bout_keeps_its_score_but_not_its_verdict_over_a_broken_baseline(tmp_path):
    db = Release("0006").copied(tmp_path) / "croupier.db"
    with closing(sqlite3.connect(db)) as connection, connection:
        broken = "json_set(score, '$.opponent_faults', 8)"
        connection.execute(f"UPDATE bouts SET score = {broken} WHERE id = 4")
    with Store.open(db) as store:
        dice, teacher, *_ = Bouts(store).of_milestone(
            '["Week 3", 1798698502.0, ["dice", "teacher"], 4]'
        )
    assert dice.score.interval == pytest.approx(Score.of([1, 1, 1, 0.5], 2).interval)
    assert (teacher.score.share, teacher.score.verdict(0.5)) == (1, "no verdict")


def test_what_a_host_had_waiting_is_in_the_job_queue(tmp_path):
    db = Release("0006").copied(tmp_path) / "croupier.db"
    with closing(sqlite3.connect(db)) as connection, connection:
        upload = (
            "INSERT INTO uploads (id, team_id, filename, time, failures) VALUES (?, 1, '', 0, ?)"
        )
        connection.executemany(upload, [(90, 2), (91, 0)])
        bout = "INSERT INTO bouts (id, upload_id, baseline, deals) VALUES (?, ?, 'dice', 4)"
        connection.executemany(bout, [(90, 90), (91, 1)])  # The first waits for its build.
        connection.execute("UPDATE bouts SET score = NULL WHERE id = 4")
    with Store.open(db) as store:
        waiting = {
            kind: [(job.subject, job.failures) for job in JobQueue(store).waiting(kind)]
            for kind in ("build", "trial", "milestone")
        }
    assert waiting.pop("build") == [(7, 0), (91, 0), (90, 2)]  # The release left 7 in the queue.
    assert waiting == {"trial": [(91, 0)], "milestone": [(4, 0)]}


def test_it_verifies(release, opened):
    for name in release.standings:
        verified = read(opened, "verify", "--tournament", name).stdout
        assert verified.startswith(f"{len(release.games(name))} games verified")


def test_its_exports_verify(release, opened, tmp_path):
    for name in filter(release.games, release.standings):
        (tmp_path / "all.jsonl").write_text(release.exported(name))
        verified = read(opened, "verify", tmp_path / "all.jsonl").stdout
        assert verified.startswith(f"{len(release.games(name))} games verified")
