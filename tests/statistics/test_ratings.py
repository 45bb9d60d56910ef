import json
import subprocess
import sys
from itertools import combinations
from math import log, log10
from random import Random

import choix
import pytest

from croupier_tournaments.results.ranks import rank_ranges, top_chances
from deal_results import DealResults, fit, rate


def duel(first, second, wins=0, ties=0, losses=0):
    table = first, second
    return [
        DealResults(table, (1, 1), wins),
        DealResults(table, (1, 2), ties),
        DealResults(table, (2, 2), losses),
    ]


def mixed_results(rng, bots):
    results = []
    for _ in range(400):
        seats = rng.randint(2, 5)
        winners = tuple(rng.randrange(1 << seats) for _ in range(rng.randint(1, seats)))
        results.append(
            DealResults(tuple(rng.sample(range(bots), seats)), winners, rng.randint(1, 9))
        )
    return results


def gap(ratings):
    return ratings[0].rating - ratings[1].rating


def width(rating):
    return rating.high - rating.low


def ranks(bots, results):
    return rank_ranges(fit(bots, results))


AWKWARD = {
    "no games": [],
    "one game": [DealResults((0, 1), (1,), 1)],
    "nobody won": [DealResults((0, 1), (0, 0), 50)],
    "shared wins": [DealResults((0, 1, 2, 3), (15,) * 4, 1000)],
    "split deals": duel(0, 1, ties=1000),
    "unbeaten": duel(0, 1, wins=10**7) + duel(1, 2, 5, 5, 5),
    "a chain of sweeps": [r for bot in range(3) for r in duel(bot, bot + 1, wins=10**6)],
    "islands": duel(0, 1, 30, 0, 10) + duel(2, 3, 10, 0, 30),
    "a bot against itself": duel(0, 0, 5, 5, 0),
}


@pytest.mark.parametrize("results", AWKWARD.values(), ids=AWKWARD)
def test_awkward_results_give_finite_open_intervals_around_1500(results):
    ratings = rate(4, results)
    json.dumps(ratings, allow_nan=False)
    assert sum(rating.rating for rating in ratings) == pytest.approx(4 * 1500)
    for rating in ratings:
        assert rating.low < rating.rating < rating.high
    assert all(1 <= best <= worst <= 4 for best, worst in ranks(4, results))
    assert top_chances(fit(4, results), 9).sum(0) == pytest.approx([1, 2, 3, 4])


def test_fields_of_none_and_one():
    assert rate(0, []) == []
    assert (ranks(0, []), ranks(1, [])) == ([], [(1, 1)])
    assert [top_chances(fit(bots, [])).tolist() for bots in (0, 1)] == [[], [[1]]]


def test_three_wins_in_four_are_191_points():
    assert gap(rate(2, duel(0, 1, 3000, 0, 1000))) == pytest.approx(400 * log10(3), abs=0.1)


def test_a_winner_beats_each_other_seat_and_losers_are_not_compared():
    table = [DealResults((0, 1, 2), (1,), 20), DealResults((0, 1, 2), (4,), 7)]
    pairs = [(0, 1, 20), (0, 2, 20), (2, 0, 7), (2, 1, 7)]
    duels = [DealResults((winner, loser), (1,), games) for winner, loser, games in pairs]
    assert [r.rating for r in rate(3, table)] == pytest.approx([r.rating for r in rate(3, duels)])


def test_the_fit_agrees_with_choix():
    """choix minimises the same posterior by other means, from a list of (winner, loser)."""
    rng, results, pairs = Random(3), [], []
    for _ in range(300):
        table = rng.sample(range(8), rng.randint(2, 5))
        winner = table.index(max(table, key=lambda bot: bot + rng.gauss(0, 2)))
        results.append(DealResults(tuple(table), (1 << winner,), 1))
        pairs += [(table[winner], bot) for bot in table if bot != table[winner]]
    elo = 400 / log(10)
    strengths = choix.opt_pairwise(8, pairs, alpha=(elo / 500) ** 2 / 2, tol=1e-9)
    assert [r.rating for r in rate(8, results)] == pytest.approx(1500 + elo * strengths, abs=0.01)


def test_a_shared_win_is_split():
    shared = rate(3, [DealResults((0, 1, 2), (3, 3, 4), 10)])
    assert shared == rate(3, [DealResults((0, 1, 2), (1, 2, 4), 10)])


def test_games_that_nobody_won_change_nothing():
    results = duel(0, 1, 9, 3, 4)
    assert rate(2, [*results, DealResults((0, 1), (0, 0), 99)]) == rate(2, results)


def test_a_deal_whose_games_agree_counts_as_one_game():
    singles = [DealResults((0, 1), (1,), 600), DealResults((0, 1), (2,), 400)]
    doubles = duel(0, 1, wins=600, losses=400)
    assert width(rate(2, doubles)[0]) == pytest.approx(width(rate(2, singles)[0]), rel=0.01)


@pytest.mark.parametrize("deals", [1, 10, 100, 1000])
def test_a_sweep_leaves_room_for_a_loss(deals):
    """By the rule of three, a result unseen in n deals may still have a chance of 3 in n."""
    winner, loser = rate(2, duel(0, 1, wins=deals))
    assert width(winner) > 400
    assert 1 / (1 + 10 ** ((winner.low - loser.high) / 400)) > min(0.5, 3 / deals)


def test_a_few_exact_ties_prove_little():
    assert width(rate(2, duel(0, 1, ties=1))[0]) > 400
    assert width(rate(2, duel(0, 1, ties=10))[0]) > 70
    assert ranks(2, duel(0, 1, ties=10**6)) == [(1, 2), (1, 2)]


def test_one_deal_settles_no_rank_and_many_do():
    assert ranks(2, duel(0, 1, wins=1)) == [(1, 2), (1, 2)]
    results = duel(0, 1, 50, 0, 50) + duel(0, 2, wins=100) + duel(1, 2, wins=100)
    assert ranks(3, results) == [(1, 2), (1, 2), (3, 3)]


def test_a_bot_without_games_could_be_anywhere_and_blurs_nobody():
    results = duel(0, 1, 700, 0, 300)
    first, _, idle = rate(3, results)
    assert idle == pytest.approx((1500, 520, 2480), abs=0.1)
    assert ranks(3, results)[2] == (1, 3)
    assert first[:3] == pytest.approx(rate(2, results)[0][:3])


def two_groups():
    pairs = [*combinations(range(10), 2), *combinations(range(10, 20), 2)]
    return [result for pair in pairs for result in duel(*pair, 900, 0, 100)]


def test_groups_that_never_met_are_not_ranked_against_each_other():
    ratings = rate(20, two_groups())
    assert ranks(20, two_groups()) == [(rank, rank + 10) for rank in range(1, 11)] * 2
    assert min(map(width, ratings)) > 1000


def test_a_sweep_between_well_measured_groups_stays_uncertain():
    """The 9,000 deals of each bot say nothing about the gap between the groups."""
    ratings = rate(20, two_groups() + duel(0, 10, wins=100))
    assert min(map(width, ratings)) > 5 * max(map(width, rate(10, two_groups()[:135])))
    assert 1 / (1 + 10 ** ((ratings[0].low - ratings[10].high) / 400)) > 3 / 100


def test_the_order_and_grouping_of_results_make_no_difference():
    rng = Random(1)
    results = mixed_results(rng, 12)
    singly = [result._replace(deals=1) for result in results for _ in range(result.deals)]
    rng.shuffle(singly)
    assert rate(12, iter(singly)) == rate(12, results)


def test_the_numbering_of_bots_makes_no_difference():
    rng = Random(2)
    results, new = mixed_results(rng, 12), rng.sample(range(12), 12)
    renumbered = rate(12, [r._replace(table=tuple(new[bot] for bot in r.table)) for r in results])
    for bot, rating in enumerate(rate(12, results)):
        assert renumbered[new[bot]] == pytest.approx(rating)


def test_importing_loads_no_scipy():
    code = "import sys, croupier_tournaments.results.ratings; assert 'scipy' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)
