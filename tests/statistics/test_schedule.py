from collections import Counter
from itertools import combinations
from math import ceil, comb
from random import Random

import pytest

from croupier_tournaments.config.tournament import Schedule
from croupier_tournaments.runner.reuse import TABLES_AT_ONCE, grouped_for_reuse
from croupier_tournaments.schedule.balanced import balanced
from croupier_tournaments.schedule.stage import StageTables
from croupier_tournaments.schedule.swiss import swiss_round

KEY = b"key"


def field(bots):
    return [f"bot{number:04}" for number in range(bots)]


def shuffled(names, seed=0):
    return Random(seed).sample(names, len(names))


def starts(tables, resident):
    """How many bots a worker starts if it drops the least recently used first."""
    live, started = [], 0
    for table in tables:
        started += len(set(table).difference(live))
        live = [*(name for name in live if name not in table), *table][-resident:]
    return started


def table_counts(tables, names):
    counts = Counter(name for table in tables for name in table)
    return [counts[name] for name in names]


def meetings(tables, names):
    counts = Counter(pair for table in tables for pair in combinations(table, 2))
    return [counts[pair] for pair in combinations(names, 2)]


def spread(numbers):
    return max(numbers) - min(numbers)


def connected(tables):
    reached, size = set(tables[0]), 0
    while len(reached) > size:
        size = len(reached)
        for table in tables:
            if reached.intersection(table):
                reached.update(table)
    return all(reached.issuperset(table) for table in tables)


def tables_of(names, seats, **schedule):
    draw = StageTables(Schedule(deals=1, **schedule), names, seats, KEY, [])
    return [demand.table for demand in draw.demands({})]


@pytest.mark.parametrize("seats", [2, 3, 4, 5])
def test_complete_schedules_have_each_table_once_whatever_the_order_of_names(seats):
    names = field(9)
    every = list(combinations(names, seats))
    assert tables_of(shuffled(names), seats) == every
    gauntlet = tables_of(shuffled(names), seats, format="gauntlet", challengers=names[3:5])
    assert sorted(gauntlet) == [table for table in every if len({*table} & {*names[3:5]}) == 1]


@pytest.mark.parametrize(
    ("bots", "seats", "resident", "most"),
    [(60, 2, 60, 60), (60, 2, 16, 190), (60, 2, 8, 400), (30, 3, 12, 200), (16, 5, 8, 700)],
)
def test_round_robin_starts_few_bots(bots, seats, resident, most):
    assert starts(grouped_for_reuse(tables_of(field(bots), seats), resident), resident) <= most


def test_gauntlet_keeps_its_challengers_alive():
    tables = tables_of(names := field(100), 2, format="gauntlet", challengers=names[50:54])
    assert starts(grouped_for_reuse(tables, 8), 8) <= 110


@pytest.mark.parametrize("seats", [2, 3, 4, 5])
@pytest.mark.parametrize("bots", [5, 6, 7, 11, 21])
def test_balanced_keeps_its_promises(bots, seats):
    names, possible = field(bots), comb(bots - 1, seats - 1)
    near_complete = {possible - 1, possible, possible + 1, 2 * possible} if possible < 50 else set()
    for budget in {1, 2, 3, 7} | near_complete - {0}:
        tables = list(balanced(names, seats, budget, KEY))
        assert all(list(table) == sorted(set(table)) and len(table) == seats for table in tables)
        assert len(tables) == ceil(bots * budget / seats)
        assert set(table_counts(tables, names)) <= {budget, budget + 1}
        assert max(Counter(tables).values()) == ceil(budget / possible)
        assert connected(tables) == (len(tables) * (seats - 1) >= bots - 1)
        assert spread(meetings(tables, names)) <= 2


@pytest.mark.parametrize("seats", [2, 3, 5])
def test_two_tables_each_connect_a_large_field(seats):
    for key in range(5):
        assert connected(list(balanced(field(101), seats, 2, bytes([key]))))


@pytest.mark.parametrize(("bots", "seats", "budget"), [(7, 3, 3), (9, 3, 4), (13, 4, 4)])
def test_balanced_finds_small_designs_in_which_every_pair_meets_once(bots, seats, budget):
    assert set(meetings(balanced(field(bots), seats, budget, KEY), field(bots))) == {1}


@pytest.mark.slow
def test_balanced_plans_five_seats_for_1000_bots():
    names = field(1000)
    tables = list(balanced(names, 5, 100, KEY))
    assert set(table_counts(tables, names)) == {100}
    assert len(set(tables)) == 20_000
    assert sum(met > 1 for met in meetings(tables, names)) < 500


def test_balanced_depends_on_the_key_and_not_on_the_order_of_names():
    names = field(15)
    tables = list(balanced(names, 3, 4, KEY))
    assert list(balanced(shuffled(names), 3, 4, KEY)) == tables
    assert set(balanced(names, 3, 4, b"other")) != set(tables)


def test_the_spare_seat_favours_no_name():
    names = field(5)
    plans = (balanced(names, 2, 1, b"%d" % key) for key in range(500))
    lucky = Counter(table_counts(plan, names).index(2) for plan in plans)
    assert all(70 < lucky[bot] < 130 for bot in range(5))


def test_balanced_adds_nothing_when_it_need_not_or_cannot():
    names = field(8)
    assert list(balanced(names, 3, 5, KEY, list(balanced(names, 3, 5, KEY)))) == []
    assert list(balanced(names, 3, 0, KEY)) == []
    assert list(balanced(names[:2], 3, 5, KEY)) == []


@pytest.mark.parametrize("seats", [2, 4])
def test_a_newcomer_meets_the_field_evenly(seats):
    *names, newcomer = field(21)
    planned = list(balanced(names, seats, 12, KEY))
    added = list(balanced(field(21), seats, 12, KEY, planned))
    assert table_counts(added, [newcomer]) == [len(added)] == [12]
    assert spread(table_counts(added, names)) == 1


def test_newcomers_do_not_just_play_each_other():
    names = field(23)
    added = list(balanced(names, 4, 12, KEY, list(balanced(names[:20], 4, 12, KEY))))
    assert table_counts(added, names[20:]) == [12] * 3
    assert max(meetings(added, names[20:])) <= 3


def test_a_raised_budget_completes_the_round_robin():
    names = field(10)
    planned = list(balanced(names, 2, 4, KEY))
    assert sorted([*planned, *balanced(names, 2, 9, KEY, planned)]) == list(combinations(names, 2))


def test_tables_with_a_withdrawn_bot_still_count():
    withdrawn, *names = field(9)
    planned = list(balanced(field(9), 3, 4, KEY))
    added = list(balanced(names, 3, 7, KEY, planned))
    assert table_counts(added, [withdrawn]) == [0]
    assert set(table_counts(planned + added, names)) <= {7, 8}


def test_swiss_seats_neighbours():
    assert swiss_round("fedcba", 2, []) == [("e", "f"), ("c", "d"), ("a", "b")]
    assert swiss_round("gfedcba", 3, []) == [("e", "f", "g"), ("b", "c", "d")]
    assert swiss_round("ab", 3, []) == []


def test_swiss_goes_no_further_than_it_must_to_avoid_a_rematch():
    planned = [("a", "d"), ("b", "c"), ("e", "f")]
    assert swiss_round("abcdef", 2, planned) == [("a", "b"), ("c", "e"), ("d", "f")]


def can_pair(names, planned):
    return not names or any(
        (names[0], other) not in planned and can_pair([n for n in names[1:] if n != other], planned)
        for other in names[1:]
    )


@pytest.mark.parametrize("bots", [4, 8, 10])
def test_swiss_has_a_rematch_only_when_it_must(bots):
    names = field(bots)
    for seed in range(30):
        planned = []
        for number in range(bots + 1):
            tables = swiss_round(shuffled(names, 100 * seed + number), 2, planned)
            assert table_counts(tables, names) == [1] * bots
            assert set(tables).isdisjoint(planned) == can_pair(names, planned)
            planned += tables


@pytest.mark.parametrize(("bots", "seats"), [(7, 2), (11, 4), (9, 5)])
def test_swiss_bots_sit_out_in_turn(bots, seats):
    names, planned = field(bots), []
    for number in range(bots):
        planned += swiss_round(shuffled(names, number), seats, planned)
        assert spread(table_counts(planned, names)) <= 1
    assert len(planned) == bots * (bots // seats)


def test_swiss_avoids_rematches_among_1000_bots_whose_ranks_never_move():
    names, planned = field(1000), []
    for _ in range(6):
        planned += swiss_round(names, 5, planned)
    assert max(meetings(planned, names)) == 1


@pytest.mark.parametrize(("seats", "budget", "gain"), [(2, 30, 6), (5, 40, 2.5)])
def test_grouping_keeps_the_tables_and_saves_starts(seats, budget, gain):
    tables = list(balanced(field(60), seats, budget, KEY))
    tables += tables[:10]
    grouped = list(grouped_for_reuse(tables, 16))
    assert sorted(grouped) == sorted(tables)
    assert starts(grouped, 16) * gain < starts(tables, 16)


def test_grouping_keeps_the_tables_of_more_than_one_window():
    tables = list(combinations(field(140), 2))
    assert len(tables) > TABLES_AT_ONCE
    assert sorted(grouped := list(grouped_for_reuse(tables, 32))) == tables
    assert starts(grouped, 32) < 600
