"""One round of a Swiss tournament."""

from collections.abc import Iterator, Sequence
from itertools import islice

from croupier_tournaments.schedule.tables import Group, Meetings, Table, as_table, replaced

_REACH = 16  # how many tables away a bot may be moved to avoid a rematch
_SEARCHED_BOTS = 64  # in a field up to this size, a search follows if swaps leave a rematch
_SEARCH_STEPS = 20_000


def swiss_round(ranking: Sequence[str], seats: int, planned: Sequence[Table]) -> list[Table]:
    """Tables of neighbours in `ranking` (best first), avoiding those who met in `planned`.

    The bots left over are those with the most tables so far, the lowest ranked first.
    """
    tally = Meetings(ranking, planned)
    by_claim = sorted(range(len(ranking)), key=tally.tables.__getitem__)
    playing = sorted(by_claim[: len(ranking) - len(ranking) % seats])
    groups = _neighbours(playing, seats, tally)
    rematch = any(tally.meetings(bot, group) for group in groups for bot in group)
    if rematch and len(playing) <= _SEARCHED_BOTS:
        orders = islice(_without_rematches([], playing, seats, tally), _SEARCH_STEPS)
        if order := next((order for order in orders if len(order) == len(playing)), None):
            groups = [tuple(order[at : at + seats]) for at in range(0, len(order), seats)]
    return [as_table(group, ranking) for group in sorted(groups)]


def _neighbours(playing: list[int], seats: int, tally: Meetings) -> list[Group]:
    waiting, groups = playing[:], []
    while waiting:
        seated = [waiting.pop(0)]
        while len(seated) < seats:
            seated.append(_nearest_stranger(seated, waiting[: _REACH * seats], tally))
            waiting.remove(seated[-1])
        groups.append(tuple(sorted(seated)))
    # A swap may leave a rematch at a table already passed, but each lowers the total.
    while sum(_swap_out_rematch(groups, at, tally) for at in reversed(range(len(groups)))):
        pass
    return groups


def _nearest_stranger(seated: list[int], waiting: list[int], tally: Meetings) -> int:
    return min(waiting, key=lambda bot: tally.meetings(bot, seated))


def _swap_out_rematch(groups: list[Group], at: int, tally: Meetings) -> bool:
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


def _without_rematches(
    order: list[int], waiting: list[int], seats: int, tally: Meetings
) -> Iterator[list[int]]:
    """Each step of a depth-first search that fills tables in turn, nearest in rank first."""
    yield order
    seated = order[len(order) - len(order) % seats :]
    for bot in waiting if seated else waiting[:1]:
        if not seated or (bot > seated[-1] and not tally.meetings(bot, seated)):
            rest = [other for other in waiting if other != bot]
            yield from _without_rematches([*order, bot], rest, seats, tally)
