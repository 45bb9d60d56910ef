"""What the evaluator adds to a game's frames: winning chances, lucky throws and costly moves."""

import threading
from functools import lru_cache
from typing import NamedTuple

from threadpoolctl import threadpool_limits

from croupier.moves import Move
from croupier.v1.match_pb2 import GameRecord
from croupier_app.web.frames import Frame
from croupier_solver.evaluator.review import LUCKY, Moment, moments

_one_at_a_time = threading.Lock()  # Limits evaluation to one core, however many visitors ask.


def add_chances(frames: list[Frame], record: GameRecord, advice: bool) -> None:
    """Adds `chances` to each frame: each seat's chance of winning after it, in whole percent.

    A move's frame also gets `lucky` (true or false) if the throw changed the mover's chance a lot,
    and, with `advice`, `better` if there was a better move. Either comes with `thrown`: the chances
    after the throw and before the move. The viewer's graph and captions read only these fields.
    """
    with _one_at_a_time:
        found = _moments(record.SerializeToString(deterministic=True), advice)
    each_move, chances = iter(found), found[0].before
    for frame in frames:
        if "seat" in frame:
            before, thrown, chances, better = next(each_move)
            if abs(luck := thrown[frame["seat"]] - before[frame["seat"]]) >= LUCKY:
                frame |= {"thrown": _percents(thrown), "lucky": luck > 0}
            if better:
                frame |= {"thrown": _percents(thrown), "better": better._asdict()}
        frame["chances"] = _percents(chances)


class Costly(NamedTuple):
    frame: Frame
    points: int
    """The fall in the seat's chance of winning, as the graph shows it."""
    played: Move
    better: Move


def costliest(frames: list[Frame], seat: int) -> list[Costly]:
    """The seat's moves for which `add_chances` found a better move, the costliest first."""
    found = [
        Costly(
            frame,
            frame["thrown"][seat] - frame["chances"][seat],
            Move(frame["face"], frame["count"], frame["stop"]),
            Move(**frame["better"]),
        )
        for frame in frames
        if "better" in frame and frame["seat"] == seat
    ]
    return sorted(found, key=lambda each: -each.points)


def _percents(chances: list[float]) -> list[int]:
    return [round(100 * chance) for chance in chances]


@lru_cache(maxsize=256)
def _moments(record: bytes, advice: bool) -> list[Moment]:
    with threadpool_limits(1):
        return moments(GameRecord.FromString(record), advice)
