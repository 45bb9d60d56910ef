"""Game records: writing one from a finished game, and reading one as JSON."""

import hashlib
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain
from operator import sub
from typing import Any

from croupier.dice import Deal, mac
from croupier.game import Game
from croupier.moves import Move
from croupier.rules import CASINOS, Rules
from croupier.turn import grouped
from croupier.v1.match_pb2 import Fault, GameRecord
from croupier.wire import fault_name, rules_from_proto, rules_to_json, rules_to_proto


@lru_cache(maxsize=16)
def recorded_rules(rules: Rules) -> bytes:
    message = rules_to_proto(rules)
    if not rules.custom_deck:
        del message.deck[:]
    return GameRecord(rules=message).SerializeToString()


def make_record(
    game: Game,
    *,
    secret: bytes,
    label: str,
    rotation: int,
    seats: Sequence[str],
    faults: Sequence[Fault] = (),
) -> GameRecord:
    state, moves, starts = game.state, game.moves, game.round_starts
    faces, counts, stops = moves[0::3], moves[1::3], moves[2::3]
    purses = [*game.purses, *state.money]
    money, winners = game.outcome()
    forfeits = [(fault.seat, fault.move, fault_name(fault.kind)) for fault in faults]
    summed = checksum(game.deal, rotation, seats, forfeits, bytes(faces + counts + stops))
    record = GameRecord(
        deal=game.deal.id,
        rotation=rotation,
        key=game.deal.key,
        label=label,
        seats=seats,
        prizes=[*chain.from_iterable(game.prizes)],
        prize_counts=[*map(len, game.prizes)],
        payouts=[*map(sub, purses[len(money) :], purses)],
        round_lengths=[*map(sub, [*starts[1:], len(faces)], starts)],
        movers=game.movers,
        rolls=game.rolls,
        faces=faces,
        counts=counts,
        stops=stops,  # type: ignore[arg-type]  # they are bools
        neutral_rolls=game.neutral_rolls or None,
        money=money,
        winners=winners,
        faults=faults or None,
        checksum=summed,
        seal=seal(secret, summed),
    )
    record.MergeFromString(recorded_rules(state.rules))
    return record


def checksum(
    deal: Deal,
    rotation: int,
    seats: Sequence[str],
    forfeits: Sequence[tuple[int, int, str]],
    moves: bytes,
) -> bytes:
    """Hashes what a replay cannot confirm: who sat where, and which legal moves they chose."""
    faults = " ".join([f"{seat}:{move}:{kind}" for seat, move, kind in forfeits])
    head = "\n".join([deal.id, str(rotation), *seats, faults, ""])
    return hashlib.sha256(head.encode() + moves).digest()[:16]


def seal(secret: bytes, checksum: bytes) -> bytes:
    return mac(secret)(b"seal " + checksum)[:16]


def game_id(record: GameRecord) -> str:
    return f"{record.deal}-{record.rotation}"


def recorded_moves(record: GameRecord) -> list[Move]:
    return list(map(Move, record.faces[:], record.counts[:], record.stops[:]))


def forced_moves(record: GameRecord) -> list[bool]:
    """For each move, whether the referee made it for a seat that had forfeited."""
    since = {fault.seat: fault.move for fault in record.faults}
    return [seat in since and index >= since[seat] for index, seat in enumerate(record.movers[:])]


def to_json(record: GameRecord) -> dict[str, Any]:
    """The public part of a record. It leaves out times and what only the bot's author may read."""
    rules = rules_from_proto(record.rules)
    rolls, neutral_rolls = record.rolls[:], record.neutral_rolls[:]
    moves = []
    for index, (seat, move, forced) in enumerate(
        zip(record.movers[:], recorded_moves(record), forced_moves(record), strict=True)
    ):
        entry = {"seat": seat, "roll": rolls[6 * index : 6 * index + 6], **move._asdict()}
        if neutral_rolls:
            entry["neutral_roll"] = neutral_rolls[6 * index : 6 * index + 6]
        if forced:
            entry["forced"] = True
        moves.append(entry)
    casinos = grouped(record.prizes[:], record.prize_counts[:])
    rounds, first = [], 0
    for index, length in enumerate(record.round_lengths):
        rounds.append(
            {
                "prizes": [list(c) for c in casinos[CASINOS * index : CASINOS * (index + 1)]],
                "moves": moves[first : first + length],
                "payouts": record.payouts[rules.seats * index : rules.seats * (index + 1)],
            }
        )
        first += length
    return {
        "game": game_id(record),
        "deal": record.deal,
        "rotation": record.rotation,
        **rules_to_json(rules),
        "seats": record.seats[:],
        "rounds": rounds,
        "money": record.money[:],
        "winners": record.winners[:],
        "faults": [
            {"seat": fault.seat, "kind": fault_name(fault.kind), "move": fault.move}
            for fault in record.faults
        ],
        "label": record.label,
        "key": record.key.hex(),
        "checksum": record.checksum.hex(),
        "seal": record.seal.hex(),
    }
