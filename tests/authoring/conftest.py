import pytest

from authoring.sample_bots import FAILS_IN_ROUND_2, write_bot
from helpers import export, house, play


@pytest.fixture(scope="session")
def played(tmp_path_factory):
    """A folder with a tournament in which "flaky" forfeits in seat 0, and its exported games."""
    folder = tmp_path_factory.mktemp("played")
    flaky = {"name": "flaky", "command": write_bot(folder, "flaky", FAILS_IN_ROUND_2)}
    bots = [house("greedy"), house("[red]random", "random"), flaky]
    play(folder, bots, "--workers", 1, deals=4, clock={"move": 0.25, "bank": 0.5})
    return folder, export(folder)
