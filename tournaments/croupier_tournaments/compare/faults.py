"""The faults in a comparison's or a tuning's games, and whether they leave it without a verdict."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass
from typing import Any

from croupier.record import game_id
from croupier.wire import fault_name
from croupier_tournaments.compare.pairing import NEW, OLD, Side
from croupier_tournaments.results.yardstick import yardstick_failure
from croupier_tournaments.runner.orders import Bot, bot_of
from croupier_tournaments.sums.part import GameRow, unpack


@dataclass
class _Faults:
    """One bot's faults of one kind, with the first as an example."""

    bot: str
    kind: str
    game: str
    message: str
    count: int = 0


class FaultCount:
    """Counts faults by each bot's role. The yardstick is every bot but the new one."""

    def __init__(self) -> None:
        self._faults: dict[tuple[str, str], _Faults] = {}
        self.out: dict[str, str] = {}
        """Why each bot was put out, by role."""

    def add(self, side: Side, games: Iterable[GameRow]) -> bool:
        """Counts the games' faults. Returns whether any bot other than the new bot faulted."""
        spoiled = False
        for record in (unpack(game.record) for game in games if game.faulted):
            for fault in record.faults:
                bot, kind = _role(side, record.seats[fault.seat]), fault_name(fault.kind)
                first = _Faults(bot, kind, game_id(record), fault.message)
                self._faults.setdefault((bot, kind), first).count += 1
                spoiled |= bot != NEW
        return spoiled

    def add_out(self, side: Side, out: Mapping[Bot, str]) -> None:
        for name, program in side.programs.items():
            if bot_of(program) in out:
                self.out[_role(side, name)] = out[bot_of(program)]

    def failure(self, spoiled: int, deals: int) -> str:
        """Why there can be no verdict, or "" if the yardstick has not failed."""
        for role, why in self.out.items():
            if role != NEW:
                return f"{_called(role)} is out: it {why}"
        faults = [each for each in self._faults.values() if each.bot != NEW]
        who = " and ".join(sorted({_called(each.bot) for each in faults}))
        return yardstick_failure(who, spoiled, deals, (each.kind for each in faults))

    def to_json(self) -> list[dict[str, Any]]:
        return list(map(asdict, self._faults.values()))


def _called(role: str) -> str:
    return "the old bot" if role == OLD else role


def _role(side: Side, name: str) -> str:
    return side.roles.get(name) or f"{name} (field)"
