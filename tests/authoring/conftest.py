import pytest

from authoring.sample_bots import FAILS_IN_ROUND_2, write_bot
from croupier_tournaments import run_tournament
from helpers import house, write_tournament


@pytest.fixture(scope="session")
def played(tmp_path_factory):
    """A folder with a tournament in which "flaky" forfeits in seat 0, and its exported games."""
    folder = tmp_path_factory.mktemp("played")
    flaky = {"name": "flaky", "command": write_bot(folder, "flaky", FAILS_IN_ROUND_2)}
    bots = [house("greedy"), house("[red]random", "random"), flaky]
    file = write_tournament(folder, bots, deals=4, clock={"move": 0.25, "bank": 0.5})
    results = run_tournament(file, db=folder / "croupier.db", workers=1, progress=False)
    return folder, list(results.games())
