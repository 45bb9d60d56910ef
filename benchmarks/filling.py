"""Fills a tournament with a million games in less time than playing them would take."""

import secrets
from itertools import combinations
from math import ceil, comb
from random import Random

from croupier import Rules
from croupier.dice import Deal
from croupier.game import Game
from croupier.record import make_record
from croupier.v1.match_pb2 import Entrant, GameRecord, MatchSpec
from croupier_tournaments.store import Store, Tournament
from croupier_tournaments.sums.part import Part

GAMES = 1_000_000
_DIFFERENT_DEALS = 1000


def fill(store: Store, tournament: Tournament, stage: str) -> None:
    """Every pair of its bots gets copies of real two-seat games, under their own names and new
    ids. They have the size and sums of played ones, and would not pass `verify`."""
    rng, played = Random(1), store.played(tournament, stage)
    samples = [_random_deal(tournament.rules, rng) for _ in range(_DIFFERENT_DEALS)]
    versions = {entry.name: entry.version for entry in store.entries(tournament) if entry.counts}
    deals = ceil(GAMES / 2 / comb(len(versions), 2))
    for table in combinations(sorted(versions), 2):
        first = played[table][-1].stop if table in played else 0
        seats = [Entrant(name=name, version=versions[name]) for name in table]
        part = Part(MatchSpec(seats=seats, stage=stage))
        for number in range(first, first + deals):
            records, id = rng.choice(samples), secrets.token_hex(8)
            for record, names in zip(records, (table, table[::-1]), strict=True):
                record.deal, record.seats[:] = id, names
            part.add_deal(number, records)
        store.add(tournament, [part])


def _random_deal(rules: Rules, rng: Random) -> list[GameRecord]:
    deal, records = Deal(rng.randbytes(32)), []
    for rotation in range(2):
        game = Game(rules, deal)
        while not game.state.over:
            game.play(rng.choice(game.state.legal))
        record = make_record(game, secret=b"", label="\n" * 60, rotation=rotation, seats="ab")
        record.seconds.extend([0.001, 0.001])
        records.append(record)
    return records
