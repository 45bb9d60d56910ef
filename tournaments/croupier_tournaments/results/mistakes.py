"""Sorts a bot's mistakes into kinds, by how the move differs from the better one."""

from enum import Enum

from croupier import Move, Turn


class MistakeKind(Enum):
    """A mistake gets the first kind that fits. To lead is to have the most dice on a casino now."""

    STOPPED = "Stopping when it was better to throw again"
    NO_PRIZE = "Placing dice on a casino with no card"
    ALREADY_WON = "Adding dice to a casino that it already leads"
    TOO_MANY = "Placing too many dice on the right casino"
    TOO_FEW = "Placing too few dice on the right casino"
    LEFT_RIVAL = "Leaving a rival a lead that it could have tied or taken"
    TIED = "Drawing level with a rival, which cancels both"
    BEHIND = "Placing dice where it stays behind"
    OVERSPENT = "Spending more dice than a move on another casino needed"
    SMALLER_PRIZE = "Choosing a smaller prize"
    OTHER_CASINO = "Choosing the wrong casino for another reason"

    @property
    def key(self) -> str:
        """The kind's name in JSON and in tables."""
        return self.name.lower()


def kind_of(turn: Turn, played: Move, better: Move) -> MistakeKind:
    (lead_before, lead), (better_before, better_lead) = _leads(turn, played), _leads(turn, better)
    prize, better_prize = (max(turn.prizes[move.face - 1], default=0) for move in (played, better))
    same_casino = played.face == better.face
    fits = {
        MistakeKind.STOPPED: played.stop,
        MistakeKind.NO_PRIZE: not (prize or same_casino),
        MistakeKind.ALREADY_WON: lead_before > 0
        and not (same_casino and played.count < better.count),
        MistakeKind.TOO_MANY: same_casino and played.count > better.count,
        MistakeKind.TOO_FEW: same_casino,
        MistakeKind.LEFT_RIVAL: better_before < 0 <= better_lead and not lead_before < 0 <= lead,
        MistakeKind.TIED: lead == 0 and turn.neutral_roll[played.face - 1] < played.count,
        MistakeKind.BEHIND: lead < 0,
        MistakeKind.OVERSPENT: played.count > better.count,
        MistakeKind.SMALLER_PRIZE: prize < better_prize,
    }
    return next((kind for kind, fit in fits.items() if fit), MistakeKind.OTHER_CASINO)


def _leads(turn: Turn, move: Move) -> tuple[int, int]:
    """The mover's dice on the move's casino less the most of another colour, before and after."""
    others, neutral = list(turn.board[move.face - 1]), turn.neutral_roll[move.face - 1]
    own = others.pop(turn.seat)
    before = own - max(others)
    others[-1] += neutral
    return before, own + move.count - neutral - max(others)
