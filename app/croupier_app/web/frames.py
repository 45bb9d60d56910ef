"""Turns a game into the frames that the browser's viewer shows. The viewer knows no rules."""

from collections.abc import Collection, Sequence
from operator import add
from typing import Any

from croupier.payout import paid_colours
from croupier.replay import PlayedMove, narrate
from croupier.rules import Rules
from croupier.state import State
from croupier.text import printable
from croupier.turn import Turn
from croupier.v1.match_pb2 import GameRecord
from croupier.wire import MAX_NOTE, fault_name

Frame = dict[str, Any]


def replay_of(record: GameRecord, noted_seats: Collection[int] = ()) -> dict[str, Any]:
    """The viewer's data for a finished game. Only `noted_seats` show notes and causes of faults."""
    steps = list(narrate(record))
    frames = frames_of([step for _, step in steps], None, noted_seats)
    end, last = steps[-1]
    end.apply(last.move)
    frames.append(frames[-1] | {"id": "end", "money": record.money[:]})
    return {
        **table_of(end.rules, record.seats),
        "winners": record.winners[:],
        "moves": len(record.movers),
        "rounds": len(record.round_lengths),
        "frames": frames,
        "tieBreak": _tie_break(record, end),
        "forfeits": [{"seat": f.seat, "lost": end.money[f.seat]} for f in record.faults],
    }


def table_of(rules: Rules, names: Sequence[str]) -> dict[str, Any]:
    """The data that board.js needs to draw a game, besides the frames."""
    return {"seats": list(names), "rounds": rules.rounds, "classic": rules.classic}


def frames_of(
    steps: Sequence[PlayedMove], due: Turn | None, noted_seats: Collection[int] = ()
) -> list[Frame]:
    """The frames of a game so far. `due` is the turn after `steps`, or None if the game is over.

    Later moves only append frames. A frame's `id` is the URL fragment that links to the frame.
    """
    turns = [*(step.turn for step in steps), due]
    frames = [_round(turns[0])] if turns[0] else []
    for step, following in zip(steps, turns[1:], strict=True):
        same_round = following if step.payouts is None else None
        shown = _position(step.turn) | {"board": step.board} | _hands(step.turn.rules, same_round)
        frames.append({"id": f"move-{step.number}", **shown, **_move(step)})
        if step.turn.seat in noted_seats and step.note:
            frames[-1]["note"] = printable(step.note)
        if step.turn.seat in noted_seats and step.fault and step.fault.message.strip():
            frames[-1]["cause"] = printable(step.fault.message.strip().split("\n")[-1][:MAX_NOTE])
        if step.payouts is not None:
            frames.append(
                {"id": f"payout-{step.turn.round}", **shown, **_payout(step, step.payouts)}
            )
            frames += [_round(following)] if following else []
    return frames


def turn_frame(turn: Turn, number: int) -> Frame:
    """The frame of a turn that waits for a person's move. `number` counts moves from 1."""
    return {"id": "turn", "number": number, **_position(turn), **_throw(turn), "legal": turn.legal}


def _round(first: Turn) -> Frame:
    return {"id": f"round-{first.round}", **_position(first)}


def _position(turn: Turn) -> Frame:
    seen = {"round": turn.round, "prizes": turn.prizes, "money": turn.money, "board": turn.board}
    return seen | _hands(turn.rules, turn)


def _hands(rules: Rules, turn: Turn | None) -> Frame:
    """Each seat's dice left to place at `turn`, as (own, neutral). All zero without a turn."""
    if turn is None:
        return {"hands": [(0, 0)] * rules.seats}
    pairs = zip(turn.held, turn.neutral_held, strict=True)
    return {"hands": [(held - neutral, neutral) for held, neutral in pairs]}


def _throw(turn: Turn) -> Frame:
    neutral = {"neutral": turn.neutral_roll} if turn.rules.neutral_dice else {}
    return {"seat": turn.seat, "roll": turn.roll, **neutral}


def _tie_break(record: GameRecord, end: State) -> dict[str, Any] | None:
    """What breaks a tie for the most money, and each tied seat's count. None if there is no tie."""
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
    frame = _throw(step.turn) | step.move._asdict()
    if step.forced:
        frame["forced"] = True
    if step.fault:
        frame["fault"] = fault_name(step.fault.kind).replace("_", " ")
    return frame


def _payout(step: PlayedMove, payouts: Sequence[int]) -> Frame:
    turn, classic = step.turn, step.turn.rules.classic
    return {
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
