"""One round of a Swiss tournament."""

from collections.abc import Sequence

from croupier_tournaments.schedule.tables import Group, Table, Tally, as_table, replaced

_REACH = 16  # how many tables away a bot may be moved to avoid a rematch


def swiss_round(ranking: Sequence[str], seats: int, planned: Sequence[Table]) -> list[Table]:
    """Tables of neighbours in `ranking` (best first), avoiding those who met in `planned`.

    The bots left over are those with the most tables so far, the lowest ranked first.
    """
    tally = Tally(ranking, planned)
    by_claim = sorted(range(len(ranking)), key=tally.tables.__getitem__)
    waiting = sorted(by_claim[: len(ranking) - len(ranking) % seats])
    groups = []
    while waiting:
        seated = [waiting.pop(0)]
        while len(seated) < seats:
            seated.append(_nearest_stranger(seated, waiting[: _REACH * seats], tally))
            waiting.remove(seated[-1])
        groups.append(tuple(sorted(seated)))
    for at in reversed(range(len(groups))):
        while _swap_out_rematch(groups, at, tally):
            pass
    return [as_table(group, ranking) for group in sorted(groups)]


def _nearest_stranger(seated: list[int], waiting: list[int], tally: Tally) -> int:
    return min(waiting, key=lambda bot: tally.meetings(bot, seated))


def _swap_out_rematch(groups: list[Group], at: int, tally: Tally) -> bool:
    """Swaps one of a table's bots with the nearest in rank that leaves fewer rematches, if any."""
    here = groups[at]
    swaps = [
        (abs(bot - guest), bot, guest, other_at)
        for bot in here
        if tally.meetings(bot, here)
        for other_at in range(max(0, at - _REACH), min(len(groups), at + _REACH + 1))
        if other_at != at
        for guest in groups[other_at]
    ]
    for _, bot, guest, other_at in sorted(swaps):
        there = groups[other_at]
        new_here, new_there = replaced(here, bot, guest), replaced(there, guest, bot)
        before = tally.meetings(bot, here) + tally.meetings(guest, there)
        if tally.meetings(guest, new_here) + tally.meetings(bot, new_there) < before:
            groups[at], groups[other_at] = new_here, new_there
            return True
    return False
