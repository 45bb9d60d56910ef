"""A game as the pictures that the viewer steps through. The viewer itself knows no rules."""

from collections.abc import Collection, Sequence
from operator import add
from typing import Any

from croupier.payout import paid_colours
from croupier.replay import PlayedMove, narrate
from croupier.state import State
from croupier.text import printable
from croupier.v1.match_pb2 import GameRecord
from croupier.wire import fault_name

Frame = dict[str, Any]


def replay_of(record: GameRecord, noted_seats: Collection[int] = ()) -> dict[str, Any]:
    """A frame's `id` is the fragment of a link to it. Only `noted_seats` have their notes shown."""
    frames: list[Frame] = []
    steps = list(narrate(record))
    for _, step in steps:
        turn = step.turn
        shown = {"round": turn.round, "prizes": turn.prizes, "money": turn.money}
        if not frames or frames[-1]["round"] != turn.round:
            frames.append({"id": f"round-{turn.round}", **shown, "board": turn.board})
        frames.append({"id": f"move-{step.number}", **shown, **_move(step)})
        if turn.seat in noted_seats and (note := record.notes.get(step.number - 1)):
            frames[-1]["note"] = printable(note)
        if step.payouts is not None:
            frames.append({"id": f"payout-{turn.round}", **shown, **_payout(step, step.payouts)})
    end, last = steps[-1]
    end.apply(last.move)
    frames.append(frames[-1] | {"id": "end", "money": record.money[:]})
    return {
        "seats": record.seats[:],
        "winners": record.winners[:],
        "moves": len(record.movers),
        "rounds": len(record.round_lengths),
        "frames": frames,
        "tieBreak": _tie_break(record, end),
        "forfeits": [{"seat": f.seat, "lost": end.money[f.seat]} for f in record.faults],
    }


def _tie_break(record: GameRecord, end: State) -> dict[str, Any] | None:
    """If several seats that could win have the most money: what is counted, and their counts."""
    forfeited, most = {fault.seat for fault in record.faults}, max(record.money)
    level = [s for s, money in enumerate(record.money) if money == most and s not in forfeited]
    if len(level) < 2:
        return None
    classic = end.rules.classic
    counts = end.cards_won if classic else tuple(map(sum, zip(*end.board, strict=True)))
    return {
        "by": "notes won" if classic else "dice placed in the last round",
        "counts": [(seat, counts[seat]) for seat in level],
    }


def _move(step: PlayedMove) -> Frame:
    turn = step.turn
    frame = {"board": step.board, "seat": turn.seat, "roll": turn.roll, **step.move._asdict()}
    if turn.rules.neutral_dice:
        frame["neutral"] = turn.neutral_roll
    if step.forced:
        frame["forced"] = True
    if step.fault:
        frame["fault"] = fault_name(step.fault.kind).replace("_", " ")
    return frame


def _payout(step: PlayedMove, payouts: Sequence[int]) -> Frame:
    turn, classic = step.turn, step.turn.rules.classic
    return {
        "board": step.board,
        "money": list(map(add, turn.money, payouts)),
        "gains": payouts,
        "takers": [
            paid_colours(dice, classic)[: len(cards)]
            for dice, cards in zip(step.board, turn.prizes, strict=True)
        ],
        "tied": [_tied(dice, classic) for dice in step.board],
    }


def _tied(dice: Sequence[int], classic: bool) -> list[int]:
    """The colours that lose their claim on a casino because their dice are tied."""
    return [
        colour
        for colour, count in enumerate(dice)
        if count and dice.count(count) > 1 and (classic or count == max(dice))
    ]
