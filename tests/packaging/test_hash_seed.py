"""What the forks of tests/forking.py cannot show, as they share their parent's hash seed."""

import pytest

from helpers import croupier, house, write_tournament


@pytest.mark.slow
def test_results_do_not_depend_on_the_hash_seed(tmp_path):
    bots = [house(name, "random") for name in ("ada", "bo", "cy")]
    file = write_tournament(tmp_path, bots, deals=2, rounds=1)

    def games(hash_seed):
        where = {"cwd": tmp_path, "env": {"PYTHONHASHSEED": hash_seed}}
        croupier("run", file, "--workers", 1, "--db", f"{hash_seed}.db", **where)
        return croupier("export", "--db", f"{hash_seed}.db", **where).stdout.splitlines()

    first = games("1")
    assert len(first) == 12
    assert games("2") == first
