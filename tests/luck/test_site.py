import pytest

from helpers import wait_until
from hosting import Host, Visitor, in_seconds

pytestmark = pytest.mark.slow


def test_a_competition_takes_the_luck_out_of_its_ladder_and_its_final(tmp_path):
    def adjusted(part):
        table = host.json(f"/{part}/standings.json")
        return table["games"] and table["standings"][0].get("adjusted_win_share") and table

    with Host(tmp_path, rules="classic") as host:
        wait_until(lambda: host.games("ladder"))
        assert "Adjusted" not in Visitor(host).get("/ladder/").text
        host.restart(rank_by="adjusted")
        assert wait_until(lambda: adjusted("ladder"))["ranked_by"] == "adjusted_rating"
        assert "rating with the luck taken out" in Visitor(host).get("/ladder/").text
        host.restart(deadline=in_seconds(1))
        host.wait_for("finished")
        assert wait_until(lambda: adjusted("final"))["ranked_by"] == "adjusted_win_share"
        assert ">Adjusted</th>" in Visitor(host).get("/final/").text
