"""Creating, following and cancelling matches, and what becomes of their games."""

import hashlib
import math

import pytest

from croupier.record import to_json
from croupier.v1 import match_service_pb2 as pb
from croupier.v1.game_pb2 import FAULT_KIND_EXCEPTION
from croupier.v1.play_pb2 import Moves
from helpers import by_name, croupier, export, house, play, standings, wait_until
from serving import PATIENT, play_together, refused

GREEDY, RANDOM = house("greedy"), house("random")
SHORT = {"name": "single-throw", "rounds": 1}


@pytest.fixture(scope="module")
def house_match(server):
    id, tokens = server.create(RANDOM, GREEDY, deals=40, seed=7)
    assert not tokens
    return server.watch(id)


def test_house_bots_play_each_deal_in_both_seatings(house_match):
    games, match = house_match
    assert (match.state, match.games_played, match.error) == (pb.MATCH_STATE_FINISHED, 80, "")
    assert [game.rotation for game in games] == [0, 1] * 40
    assert [game.deal for game in games[::2]] == [game.deal for game in games[1::2]]
    assert [score.name for score in match.scores] == ["random", "greedy"]
    for score in match.scores:
        seats = [(game, list(game.seats).index(score.name)) for game in games]
        assert score.money == sum(game.money[seat] for game, seat in seats)
        assert score.wins == sum(1 / len(g.winners) for g, seat in seats if seat in g.winners)


@pytest.mark.slow
def test_a_match_is_a_tournament_in_the_store(server, house_match):
    games, match = house_match
    folder, which = server.folder, ("--tournament", match.id)
    table = standings(folder, *which)
    assert (table["games"], table["finished"], table["ranked_by"]) == (80, True, "win_share")
    assert by_name(table)["greedy"]["win_share"] == match.scores[1].wins / 80
    for line, game in zip(export(folder, *which), games, strict=True):
        assert to_json(game).items() <= line.items()
    assert "80 games verified" in croupier("verify", *which, cwd=folder).stdout
    secret = bytes.fromhex(croupier("reveal", *which, cwd=folder).stdout)
    assert hashlib.sha256(secret).hexdigest() == match.commitment


@pytest.mark.slow
def test_a_seed_gives_the_games_that_a_run_plays(house_match, tmp_path):
    play(tmp_path, [GREEDY, RANDOM], "--workers", 1, deals=40, seed=7, clock=PATIENT)
    seals = [line["seal"] for line in export(tmp_path)]
    assert seals == [game.seal.hex() for game in house_match[0]]


def test_the_spec_comes_back_with_defaults_and_without_the_seed(server):
    seats = [{"name": " Zoë ", "version": "mine"}, {"name": "b"}, house("c", "Greedy")]
    created = server.call("CreateMatch", spec={"seats": seats, "seed": 1234})
    spec = created.match.spec
    assert (spec.rules.name, spec.rules.seats, spec.rules.rounds) == ("standard", 3, 4)
    assert (spec.deals, spec.batch, spec.clock.move, spec.HasField("seed")) == (1, 1024, 0.1, False)
    assert [(bot.name, bot.house) for bot in spec.seats] == [
        ("Zoë", ""),
        ("b", ""),
        ("c", "greedy"),
    ]
    assert spec.seats[0].version == "remote"
    assert set(created.tokens) == {"Zoë", "b"} and len(set(created.tokens.values())) == 2
    assert server.get(created.match.id) == created.match
    assert server.cancel(created.match.id).spec == spec


@pytest.mark.parametrize(
    ("spec", "words"),
    [
        ({"seats": [GREEDY]}, "seats: must list 2 to 5 entrants, not 1"),
        ({"seats": [{"name": str(n)} for n in range(6)]}, "not 6"),
        ({"seats": [{"name": "a"}, {"name": "A"}]}, 'two are named "A"'),
        ({"seats": [GREEDY, {}]}, "entrant 2: a name has 1 to 64 characters"),
        ({"seats": [GREEDY, {"name": "a\x1b[2J"}]}, "control character U+001B"),
        ({"seats": [GREEDY, house("a", "gredy")]}, 'Did you mean "greedy"?'),
        ({"deals": 0}, "deals: must be 1 to 100,000"),
        ({"batch": 0}, "batch: must be 1 to 1024"),
        ({"rules": {"name": "clasic"}}, 'Did you mean "classic"?'),
        ({"rules": {"seats": 3}}, "rules.seats: is 3, but there are 2 entrants"),
        ({"rules": {"neutral_dice": True}}, "neutral_dice: is allowed only"),
        ({"clock": {"move": math.nan}}, "clock.move: must be"),
        ({"stage": "final"}, "stage: is for the tournament runner"),
        ({"first_deal": 3}, "first_deal: is for the tournament runner"),
    ],
)
def test_a_bad_spec_is_refused_by_name(server, spec, words):
    with refused("INVALID_ARGUMENT", words):
        server.call("CreateMatch", spec={"seats": [GREEDY, RANDOM]} | spec)


def test_no_field_of_a_spec_is_run(server, tmp_path):
    command = f"touch {tmp_path / 'ran'}"
    for name in (command, f"greedy; {command}", "policy", "search.playouts", "../solver"):
        with refused("INVALID_ARGUMENT", "is not one of: random, greedy"):
            server.create(GREEDY, house("a", name))
    id, _ = server.create(GREEDY | {"version": command}, house("$(touch ran)", "random"))
    assert server.watch(id)[1].state == pb.MATCH_STATE_FINISHED
    assert not (tmp_path / "ran").exists() and not (server.folder / "ran").exists()


@pytest.mark.parametrize("id", ["", "match-000000000000", "\0", "x" * 100_000], ids=len)
def test_an_unknown_id_is_not_found(server, id):
    for call in (server.get, server.cancel, server.watch):
        with refused("NOT_FOUND", "there is no match"):
            call(id)


def test_bytes_that_are_no_request_are_refused(server):
    with refused("INVALID_ARGUMENT", "not a CreateMatchRequest"):
        server.channel.unary_unary("/croupier.v1.MatchService/CreateMatch")(b"\xff\xff\xff")


def test_the_list_goes_from_newest_to_oldest_in_pages(server):
    ids = [server.create("a", "b")[0] for _ in range(5)]
    server.cancel(ids[3])
    first = server.call("ListMatches", page_size=2)
    assert [match.state for match in first.matches] == [
        pb.MATCH_STATE_WAITING,
        pb.MATCH_STATE_CANCELLED,
    ]
    ids.insert(0, server.create("a", "b")[0])  # a newer one does not shift the pages
    second = server.call("ListMatches", page_size=3, page_token=first.next_page_token)
    assert [match.id for match in (*first.matches, *second.matches)] == ids[:0:-1]
    with refused("INVALID_ARGUMENT", "page_token"):
        server.call("ListMatches", page_token="2")
    for id in ids:
        server.cancel(id)


def test_play_starts_when_every_bot_is_ready_at_once(server):
    id, tokens = server.create("a", "b", rules=SHORT)
    early = server.dial(tokens["a"]).ready()
    late = server.dial(tokens["b"]).welcomed()
    assert server.get(id).state == pb.MATCH_STATE_WAITING
    back = server.dial(tokens["a"], resume=early.welcome.resume).welcomed()
    late.send(ready={})
    assert server.get(id).state == pb.MATCH_STATE_WAITING
    back.send(ready={})
    play_together(back, late)
    match = server.get(id)  # a stream ends only when its match has
    assert (match.state, match.games_played) == (pb.MATCH_STATE_FINISHED, 2)
    assert len(back.results) == len(late.results) == 2
    assert not any(score.faults for score in match.scores)


@pytest.mark.slow
def test_a_deal_shows_only_when_all_its_games_are_played(server):
    """The bot is behind on one game, and every other game of the match is over."""
    id, tokens = server.create("a", GREEDY, deals=3, rules=SHORT)
    watcher = server.call("WatchMatch", id=id)
    assert next(watcher).match.state == pb.MATCH_STATE_WAITING
    bot = server.dial(tokens["a"], max_batch=1).ready()
    for _ in range(5):
        bot.answer(bot.turns())
    assert bot.turns()
    wait_until(lambda: server.get(id).games_played >= 4)
    match = server.cancel(id)
    assert (match.state, match.games_played) == (pb.MATCH_STATE_CANCELLED, 4)
    *events, last = watcher
    numbers = [event.game.label.split("\n")[2] for event in events if event.HasField("game")]
    assert (numbers, last.match) == (["0", "0", "1", "1"], match)
    assert sum(score.wins for score in match.scores) == 4
    assert bot.turns() is None
    assert server.cancel(id) == match
    assert "4 games verified" in croupier("verify", "--tournament", id, cwd=server.folder).stdout


def test_cancelling_a_finished_match_changes_nothing(server, house_match):
    assert server.cancel(house_match[1].id) == house_match[1]


def test_only_its_author_reads_a_bots_fault(server):
    id, tokens = server.create("a", "b", rules=SHORT)
    failing, other = (server.dial(tokens[name]).ready() for name in "ab")
    failing.answer = lambda turns: failing.send(
        moves=Moves(failures=[{"game": turn.game, "message": "my plan"} for turn in turns])
    )
    play_together(failing, other)
    assert [result.fault_message for result in failing.results] == ["my plan"] * 2
    games, match = server.watch(id)
    assert [fault.kind for game in games for fault in game.faults] == [FAULT_KIND_EXCEPTION] * 2
    assert [score.faults for score in match.scores] == [2, 0]
    assert "my plan" not in f"{games} {match} {other.results} {server.stderr}"
    assert not any(game.seconds for game in games)


def test_a_bot_that_dials_in_never_meets_a_deal_twice(server):
    id, tokens = server.create("a", GREEDY, RANDOM, deals=4, seed=1)
    server.dial(tokens["a"]).ready().play()
    games, match = server.watch(id)
    assert len({game.key for game in games}) == match.games_played == 12
    assert sorted(list(game.seats).index("a") for game in games) == [0] * 4 + [1] * 4 + [2] * 4


def test_a_long_match_stores_deals_as_it_goes_and_keeps_them_when_cancelled(server):
    id, tokens = server.create("a", house("greedy"), deals=100_000, rules={"rounds": 1})
    bot, answered = server.dial(tokens["a"]).ready(), 0
    while answered < 100:  # enough for a few games, and not for a move in each of many
        answered += len(turns := bot.turns())
        bot.answer(turns, notes=[{"game": turn.game, "text": "private"} for turn in turns])
    stored = wait_until(lambda: server.get(id).games_played)
    assert server.cancel(id).games_played >= stored
    games = server.watch(id)[0]
    assert len(games) >= stored and not any(game.notes for game in games)
