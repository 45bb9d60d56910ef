"""Checks one game, in its exported form, against the rules, its dice and the secret."""

from collections.abc import Mapping
from typing import Any

from croupier.dice import Deal, keyed, seatings
from croupier.game import Game
from croupier.moves import Move, forfeit_move
from croupier.record import make_record, to_json
from croupier.rules import Rules
from croupier.v1.match_pb2 import Fault
from croupier.wire import FAULT_KINDS

Line = Mapping[str, Any]


class MismatchError(Exception):
    """The message says where a record first differs from its replay."""


def prove(line: Line, secret: bytes | None) -> None:
    """Raises MismatchError unless an exported game agrees with its replay.

    Without the secret, the game's key, seating order and seal cannot be checked.
    """
    try:
        game = _replayed(line)
        _check_summary(line, game, secret)
        _check_label(line, game, secret)
    except KeyError as error:
        raise MismatchError(f"the record has no {error}, or an unknown one") from None
    except (ValueError, TypeError, IndexError, AttributeError, OverflowError) as error:
        raise MismatchError(f"the record is malformed: {str(error)[:200]}") from None


def _expect(place: str, recorded: object, true: object, source: str = "the replay") -> None:
    if recorded != true:
        raise MismatchError(f"{place}: the record has {recorded!r:.200}, {source} gives {true!r}")


def _replayed(line: Line) -> Game:
    game = Game(Rules(line["rules"], **line["options"]), Deal(bytes.fromhex(line["key"])))
    _expect("deal", line["deal"], game.deal.id, "the key")
    _expect("seats", len(line["seats"]), game.state.rules.seats, "options.seats")
    state, forfeits = game.state, {fault["move"]: fault["seat"] for fault in line["faults"]}
    for number, round in enumerate(line["rounds"], 1):
        if state.over or state.round != number:
            raise MismatchError(f"round {number}: it cannot start after move {len(game.movers)}")
        _expect(f"round {number}, prizes", round["prizes"], list(map(list, state.prizes)))
        before = state.money
        for recorded in round["moves"]:
            place = f"round {number}, move {len(game.movers) + 1}"
            if state.over or state.round != number:
                raise MismatchError(f"{place}: the round was over before it")
            if forfeits.get(len(game.movers)) == state.seat and state.seat not in game.forfeits:
                game.forfeit()
            _play(game, recorded, place)
        if state.round == number and not state.over:
            raise MismatchError(f"round {number}, move {len(game.movers) + 1}: it is missing")
        paid = [now - then for now, then in zip(state.money, before, strict=True)]
        _expect(f"round {number}, payouts after move {len(game.movers)}", round["payouts"], paid)
    if not state.over:
        raise MismatchError(f"round {state.round}: it is missing")
    return game


def _play(game: Game, recorded: Line, place: str) -> None:
    state = game.state
    _expect(f"{place}, seat", recorded["seat"], state.seat)
    _expect(f"{place}, roll", recorded["roll"], list(state.roll or ()))
    if state.rules.neutral_dice:
        _expect(f"{place}, neutral_roll", recorded["neutral_roll"], list(state.neutral_roll))
    move, forced = Move(*(recorded[key] for key in Move._fields)), state.seat in game.forfeits
    _expect(f"{place}, forced", recorded.get("forced", False), forced, "the list of faults")
    if forced:
        _expect(place, move, forfeit_move(state.legal), "the forfeit policy")
    try:
        game.play(move)
    except ValueError as error:
        raise MismatchError(f"{place}: {error}") from None


def _check_summary(line: Line, game: Game, secret: bytes | None) -> None:
    kinds = {fault["seat"]: FAULT_KINDS[fault["kind"]] for fault in line["faults"]}
    faults = [Fault(seat=seat, kind=kinds[seat], move=at) for seat, at in game.forfeits.items()]
    record = make_record(
        game,
        secret=secret or b"",
        label=line["label"],
        rotation=line["rotation"],
        seats=line["seats"],
        faults=faults,
    )
    true = to_json(record)
    for key in ("money", "winners", "faults", "game"):
        _expect(key, line[key], true[key])
    for key in ("checksum", "seal") if secret else ("checksum",):
        if line[key] != true[key]:
            raise MismatchError(f"{key}: a move, a fault or a bot's name is not the one recorded")


def _check_label(line: Line, game: Game, secret: bytes | None) -> None:
    _, stage, number, _, *bots = line["label"].split("\n")
    versions = dict(zip(bots[::2], bots[1::2], strict=True))
    _expect("stage", line["stage"], stage, "the label")
    _expect("seats", sorted(line["seats"]), sorted(versions), "the label")
    if any(versions.values()):
        _expect("versions", line["versions"], [versions[n] for n in line["seats"]], "the label")
    if secret:
        _expect("key", line["key"], keyed(secret, line["label"]).hex(), "the secret")
        orders, turned = seatings(secret, stage, versions), line["rotation"]
        order = list(orders[int(number) % len(orders)])
        _expect("seats", line["seats"], order[turned:] + order[:turned], "the secret")
