import psutil
import pytest

from croupier_server.launchers.docker.cleanup import PID
from croupier_server.launchers.docker.engine import engine
from helpers import wait_until
from hosting import Host
from sandbox_fixtures import need_image, python_image  # noqa: F401


@pytest.mark.docker
@pytest.mark.usefixtures("python_image")
def test_a_replaced_versions_containers_end_while_the_ladder_plays_on(tmp_path):
    ladder = {"house_bots": ["random"], "games_per_bot": 1_000_000}
    with Host(tmp_path, docker=True, ladder=ladder) as host:
        team, seen = host.team("Ada"), set()

        def containers():
            workers = {str(each.pid) for each in psutil.Process(host.process.pid).children()}
            return {c["Id"] for c in engine().containers() if c["Labels"].get(PID) in workers}

        for number in range(2):
            assert team.outcome(team.upload(setup=f"# {number}"))["status"] == "accepted"
            wait_until(lambda: len(containers() - seen) == len(containers()) == 2)
            seen.update(containers())
        assert len(seen) == 4
        wait_until(lambda: host.games("ladder").get("Ada"))
