"""The podium: who is on it, how sure it is, and what its page and the standings say of that."""

import json
import re
from types import SimpleNamespace

import pytest

from croupier import Rules
from croupier.clock import Clock
from croupier_app.terminal.standings import show_standings
from croupier_app.web.links import Links
from croupier_app.web.live.leaderboard import podium_page
from croupier_app.web.results import ResultPages
from croupier_tournaments.results.cycles import CycleStep
from croupier_tournaments.results.podium import podium
from croupier_tournaments.results.standings import Cycle, Standing, standings
from croupier_tournaments.store import Entry, Stage, Tournament
from croupier_tournaments.store.matches import Sums
from croupier_tournaments.sums.tally import SUMS, WHOLE_WIN
from deal_results import DealResults, fit


def standing(rank, name, **figures):
    unused = ("mean_money", "rating_low", "rating_high", "faults", "decisions", "seconds")
    place = {"rank": rank, "best_rank": rank, "worst_rank": rank, "stage": "final"}
    figures = dict.fromkeys([*unused, "win_share", "rating"], 0) | figures
    return Standing(name=name, version="", games=20, **place, **figures)


def table(rows, wins, **more):
    """`wins[a][b]` is how many games a won against b."""
    results = [
        DealResults((a, b), (1,), won) for a, row in enumerate(wins) for b, won in enumerate(row)
    ]
    rated = [row.name for row in rows]
    return SimpleNamespace(rows=rows, rated=rated, fit=fit(len(rows), results), **more)


def page_of(found):
    live = SimpleNamespace(
        file=SimpleNamespace(name="Cup"), final_played=True, results_held=False, past_seasons=[]
    )
    surroundings = {"live": live, "links": Links(), "policy": ""}
    published = SimpleNamespace(standings=found)
    return podium_page(ResultPages(published, surroundings, podium(found, bool))).decode()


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
    page = page_of(table(ROWS, [[0, 12], [8, 0]], ranked_by=ranked_by, cycles=[]))
    assert re.findall(r"<small>(.*?) 20 games", page) == shown
    assert ("luck is taken out" in page) == ranked_by.startswith("adjusted")
    assert re.findall(r"(\d)\d% sure", page) == ["8", "8"]
    assert "transitive" not in page


def test_a_cycle_is_named_beside_the_podium():
    steps = [CycleStep("<Bats>", "Owls", "head_to_head"), CycleStep("Owls", "<Bats>", "rating")]
    page = page_of(table(ROWS, [], ranked_by="rating", cycles=[Cycle("final", steps)]))
    said = "&lt;Bats&gt; beats Owls, yet Owls is rated above &lt;Bats&gt;."
    assert said in re.sub("<.*?>", "", page)


def test_the_json_and_the_terminal_name_a_cycle(capsys):
    """At each table, the first bot swept 300 deals and the second 100."""
    entries = [Entry(id, name, "", True, False, "", "") for id, name in enumerate("abc")]
    scores = dict.fromkeys(SUMS, (0, 0)) | {"wins": [600 * WHOLE_WIN, 200 * WHOLE_WIN]}
    played = 400, json.dumps(scores), "1 1 300 2 2 100"
    stages = [Stage("main", 0, "round-robin")]
    sums = Sums(entries, stages, [("main", ids, *played) for ids in ("0 1", "1 2", "2 0")])
    store = SimpleNamespace(sums=lambda _: sums, stages=lambda _: stages)
    found = standings(store, Tournament(0, "cup", 1, Rules(), Clock(), None, b"", "", False, 1, 0))
    steps = [{"ahead": a, "behind": b, "by": "head_to_head"} for a, b in ("ca", "ab", "bc")]
    assert found.to_json()["cycles"] == [{"stage": "main", "steps": steps}]
    assert [row["chance_first"] for row in found.records()] == pytest.approx([1 / 3] * 3, abs=0.02)
    show_standings(store, found)
    assert '"c" beats "a"; "a" beats "b"; "b" beats "c".' in capsys.readouterr().out


WINS = [[0, 900, 900, 900], [100, 0, 500, 900], [100, 500, 0, 900], [100, 100, 100, 0]]


@pytest.mark.parametrize(
    ("ranks", "eligible", "places", "chance"),
    [
        ([1, 2, 3, 4], "abcd", [(1, "a", 1), (2, "b", 0.5), (3, "c", 0.5)], 0.5),
        ([1, 2, 2, 4], "abcd", [(1, "a", 1), (2, "bc", 1)], 1),
        ([1, 2, 3, 4], "bd", [(1, "b", 1), (2, "d", 1)], 1),
        ([1, 2, 3, 4], "", [], 1),
    ],
)
def test_places_and_their_chances_are_among_the_eligible(ranks, eligible, places, chance):
    found = podium(table(list(map(standing, ranks, "abcd")), WINS), eligible.count)
    names = ["".join(row.name for row in place.rows) for place in found.places]
    assert [(p.number, n, p.chance) for p, n in zip(found.places, names, strict=True)] == places
    assert (found.chance, found.others) == (chance, len(eligible) < 4)
