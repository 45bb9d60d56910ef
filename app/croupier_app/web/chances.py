"""What the evaluator adds to a game's frames: winning chances, lucky throws and costly moves."""

import threading
from functools import lru_cache

from croupier.v1.match_pb2 import GameRecord
from croupier_app.web.frames import Frame
from croupier_solver.evaluator.review import LUCKY, Moment
from croupier_tournaments.results.analysis import moments

_one_at_a_time = threading.Lock()  # so that a site's visitors take no more than a core


def add_chances(frames: list[Frame], record: GameRecord, advice: bool) -> None:
    """Only with `advice` are costly moves marked, with the better one."""
    with _one_at_a_time:
        chances, found = _moments(record.SerializeToString(deterministic=True))
    each_move = iter(found)
    for frame in frames:
        if "seat" in frame:
            moment = next(each_move)
            chances = moment.chances
            if abs(moment.luck) >= LUCKY:
                frame["luck"] = round(moment.luck, 3)
            if advice and moment.better:
                frame |= {"loss": round(moment.loss, 3), "better": moment.better._asdict()}
        frame["chances"] = [round(chance, 3) for chance in chances]


@lru_cache(maxsize=256)
def _moments(record: bytes) -> tuple[list[float], list[Moment]]:
    return moments(GameRecord.FromString(record))
