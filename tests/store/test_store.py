"""Each test that takes `db` runs on SQLite and on PostgreSQL."""

import json
import math
import sqlite3
import stat
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module
from pkgutil import walk_packages
from random import Random

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.operations import Operations
from sqlalchemy import insert, text, update

import croupier_tournaments
from croupier import Rules
from croupier.clock import Clock
from croupier.dice import Deal, deal_label, keyed, seatings
from croupier.errors import CroupierError, InputError
from croupier.game import Game
from croupier.record import game_id, make_record
from croupier.v1.match_pb2 import Entrant, MatchSpec
from croupier_server.log import MAX_LOG, Output
from croupier_tournaments.results.standings import standings
from croupier_tournaments.results.verify import verify_store
from croupier_tournaments.store import Stage, Store, migrations
from croupier_tournaments.store.schema.competition import competitions
from croupier_tournaments.store.schema.results import metadata
from croupier_tournaments.sums import spans
from croupier_tournaments.sums.part import Part, unpack
from croupier_tournaments.sums.tally import SUMS
from croupier_tournaments.tournament.reveal import reveal
from helpers import house
from tournament.commands import croupier, export, play

NAMES = ["Robert'); DROP TABLE games;--", "Zed", "ada %s", "آوا"]


@pytest.fixture
def store(db):
    with Store.open(db, create=True) as store:
        yield store


def begin(store, names=NAMES, seats=2):
    tournament = store.create_tournament("cup", Rules(seats=seats), Clock(), seed=1)
    store.enter(tournament, dict.fromkeys(names, "1"))
    store.save_stage(tournament, Stage("main", 0, "round-robin"))
    return tournament


def part(tournament, names, numbers):
    """Random games, made as the referee makes them."""
    seats = [Entrant(name=name, version="1") for name in names]
    played = Part(
        MatchSpec(seats=seats, stage="main", first_deal=numbers.start, deals=len(numbers))
    )
    secret, orders = tournament.secret, seatings(tournament.secret, "main", names)
    for number in numbers:
        label, records = deal_label("main", dict.fromkeys(names, ""), number), []
        order = orders[number % len(orders)]
        for turn in range(len(names)):
            game, rng = Game(tournament.rules, Deal(keyed(secret, label))), Random(f"{label}{turn}")
            while not game.state.over:
                game.play(rng.choice(game.state.legal))
            seated = order[turn:] + order[:turn]
            records.append(
                make_record(game, secret=secret, label=label, rotation=turn, seats=seated)
            )
            records[-1].seconds.extend([0.5] * len(names))
        played.add_deal(number, records)
    return played


def test_the_migrations_make_the_schema(store):
    for module in walk_packages(croupier_tournaments.__path__, "croupier_tournaments."):
        if ".migrations." not in module.name:
            import_module(module.name)  # some add tables
    with store.reading() as connection:
        context = MigrationContext.configure(
            connection, opts={"version_table": migrations.VERSION_TABLE}
        )
        assert compare_metadata(context, metadata) == []


def test_games_come_back_as_they_went_in_whatever_the_order(store):
    tournament = begin(store, seats=3)
    late, early = (part(tournament, NAMES[1:], numbers) for numbers in (range(4, 6), range(2)))
    assert store.add(tournament, [late, early]) == 12
    assert store.played(tournament, "main") == {tuple(NAMES[1:]): (range(2), range(4, 6))}
    records = [unpack(game[-1]) for each in (early, late) for game in each.games]
    assert [game.record for game in store.find_games(tournament)] == records
    assert store.game(game_id(records[7]).upper()) == records[7]
    assert store.game(records[6].deal[:8]) == records[6]
    assert verify_store(store, tournament).games == 12


def test_a_part_that_comes_twice_counts_once_even_at_the_same_moment(store):
    tournament = begin(store)
    twice = part(tournament, NAMES[:2], range(20))
    with ThreadPoolExecutor(4) as threads:
        added = sorted(threads.map(lambda _: store.add(tournament, [twice]), range(4)))
    assert added == [0, 0, 0, 40]
    assert standings(store, tournament).games == verify_store(store, tournament).games == 40


def test_sums_stored_without_names_are_migrated_and_added_to(store):
    tournament = begin(store)
    first = part(tournament, NAMES[:2], range(3))
    store.add(tournament, [first])
    before = standings(store, tournament).rows
    unnamed = " ".join(str(first.tally.sums[name][at]) for at in range(2) for name in SUMS)
    with store.writing() as connection:
        connection.execute(text("UPDATE matches SET scores = :scores"), {"scores": unnamed})
        with Operations.context(MigrationContext.configure(connection)):
            import_module(f"{migrations.__name__}.versions.0008_stored_scores").upgrade()
    assert standings(store, tournament).rows == before
    store.add(tournament, [part(tournament, NAMES[:2], range(3, 5))])
    assert verify_store(store, tournament).games == 10


def test_a_failed_write_stores_nothing(store):
    tournament = begin(store)
    with pytest.raises(KeyError):
        store.add(tournament, [part(tournament, t, range(2)) for t in (NAMES[:2], ["Zed", "x"])])
    assert not store.has_games(tournament)


def test_games_are_found_by_bot_opponent_and_result(store):
    tournament = begin(store)
    store.add(tournament, [part(tournament, t, range(30)) for t in (NAMES[:2], NAMES[1:3])])
    every = [game.record for game in store.find_games(tournament, bot="zed", opponent="ADA %s")]
    assert len(every) == 60
    won = [game for game in every if game.winners == [list(game.seats).index("Zed")]]
    assert [
        game.record
        for game in store.find_games(tournament, bot="Zed", opponent="ada %s", result="win")
    ] == won
    counts = [
        len([game.record for game in store.find_games(tournament, bot="Zed", result=r)])
        for r in ("win", "tie", "loss")
    ]
    assert sum(counts) == 120
    assert [game.record for game in store.find_games(tournament, fault="any")] == []


@pytest.mark.parametrize("deals", [0, 1])
def test_standings_of_next_to_nothing_are_finite_and_unsure(store, deals):
    tournament = begin(store)
    store.add(tournament, [part(tournament, NAMES[:2], range(1))][:deals])
    table = json.loads(json.dumps(standings(store, tournament).to_json(), allow_nan=False))
    assert [row["games"] for row in table["standings"]] == [2 * deals] * 2 + [0, 0]
    for row in table["standings"]:
        assert 400 < row["rating_high"] - row["rating_low"] < math.inf
        assert (row["best_rank"], row["worst_rank"]) == (1, 4)


def test_a_log_keeps_its_end(store):
    tournament = begin(store)
    for data in (b"\0\xff" * MAX_LOG, b"the end"):
        store.add_logs(tournament, {("Zed", "1"): Output(data)})
    log = store.log(next(entry for entry in store.entries(tournament) if entry.name == "Zed"))
    assert (len(log.data), log.data[-8:], log.dropped) == (MAX_LOG, b"\xffthe end", MAX_LOG + 7)


def test_a_claim_is_for_one_holder_and_one_name(store, db):
    with Store.open(db) as other:
        refused = pytest.raises(CroupierError, match="already being run")
        with store.claim("cup"), other.claim("plate"), refused, other.claim("cup"):
            pass
        with other.claim("cup"):
            pass


def test_nothing_is_added_after_the_reveal(store):
    tournament = begin(store)
    assert store.reveal(tournament).revealed
    with pytest.raises(CroupierError, match="closed"):
        store.add(tournament, [part(tournament, NAMES[:2], range(1))])


def test_a_competition_keeps_both_secrets_until_it_has_finished(store):
    ladder, final = (store.create_tournament(n, Rules(), Clock()) for n in ("ladder", "final"))
    row = {"name": "cup", "ladder_id": ladder.id, "final_id": final.id, "paused": False}
    for change in insert(competitions).values(row), update(competitions).values(frozen=1):
        with store.writing() as connection:
            connection.execute(change)
        for tournament in ladder, final:
            for attempt in store.reveal, lambda each: reveal(store, each, unfinished=True):
                with pytest.raises(InputError, match='belongs to the competition "cup"'):
                    attempt(tournament)
        store.save_stage(final, Stage("final", 0, "round-robin", finished=True))
    assert not any(tournament.revealed for tournament in store.tournaments())
    with store.writing() as connection:
        connection.execute(update(competitions).values(finished=2))
    assert reveal(store, final).revealed


def test_a_newer_schema_is_refused(store, db):
    with store.writing() as connection:
        connection.execute(text(f"UPDATE {migrations.VERSION_TABLE} SET version_num = '9999'"))
    with pytest.raises(InputError, match="newer Croupier"):
        Store.open(db)


@pytest.mark.slow
def test_the_commands_give_the_same_games_on_any_database(db, tmp_path):
    bots = [house("greedy"), house("random")]
    play(tmp_path, bots, "--db", db, deals=3)
    assert "6 of 10 games" in play(tmp_path, bots, "--db", db).stderr
    play(tmp_path, bots)
    assert export(tmp_path, "--db", db) == export(tmp_path)
    assert "10 games verified" in croupier("verify", "--db", db).stdout


def test_a_new_file_is_private_and_another_programs_is_left_alone(tmp_path):
    Store.open(tmp_path / "new.db", create=True).close()
    assert stat.S_IMODE((tmp_path / "new.db").stat().st_mode) == 0o600
    sqlite3.connect(other := tmp_path / "other.db").execute(
        "CREATE TABLE mine (x)"
    ).connection.close()
    before = other.read_bytes()
    with pytest.raises(InputError, match="not a Croupier database"):
        Store.open(other, create=True)
    assert other.read_bytes() == before


def test_spans_agree_with_sets():
    rng = Random(1)
    for _ in range(500):
        wanted, *had = (range(*sorted(rng.choices(range(30), k=2))) for _ in range(4))
        joined = spans.from_text(spans.to_text(spans.joined(had)))
        assert [n for span in joined for n in span] == sorted(set().union(*had))
        missing = [n for gap in spans.missing(joined, wanted) for n in gap]
        assert missing == sorted(set(wanted).difference(*had))
