"""The podium shows the figure that the teams are ranked by, so its figures are in order."""

import re
from types import SimpleNamespace

import pytest

from croupier_app.web.links import Links
from croupier_app.web.live.leaderboard import podium
from croupier_app.web.results import ResultPages
from croupier_tournaments.results.standings import Standing


def standing(rank, name, **figures):
    unused = ("mean_money", "rating_low", "rating_high", "faults", "decisions", "seconds")
    place = {"rank": rank, "best_rank": rank, "worst_rank": rank, "stage": "final"}
    return Standing(name=name, version="", games=20, **place, **dict.fromkeys(unused, 0), **figures)


ROWS = [
    standing(1, "Owls", win_share=0.45, adjusted_win_share=0.6, rating=1530),
    standing(2, "Bats", win_share=0.55, adjusted_win_share=0.4, rating=1470),
]


@pytest.mark.parametrize(
    ("ranked_by", "shown"),
    [
        ("win_share", ["45.0% of", "55.0% of"]),
        ("adjusted_win_share", ["60.0% of", "40.0% of"]),
        ("rating", ["Rated 1530 in", "Rated 1470 in"]),
        ("adjusted_rating", ["Rated 1530 in", "Rated 1470 in"]),
    ],
)
def test_the_podium_shows_what_the_ranking_is_by(ranked_by, shown):
    live = SimpleNamespace(file=SimpleNamespace(name="Cup"), final_played=True, results_held=False)
    published = SimpleNamespace(standings=SimpleNamespace(rows=ROWS, ranked_by=ranked_by))
    page = podium(ResultPages(published, {"live": live, "links": Links(), "policy": ""})).decode()
    assert re.findall(r"<small>(.*?) 20 games", page) == shown
    assert ("luck is taken out" in page) == ranked_by.startswith("adjusted")
