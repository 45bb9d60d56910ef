"""Schedules that hold every possible table, in an order that restarts few bots.

A table is a rising tuple of indices, so a schedule is a box with one axis for each seat. The box is
walked as a database joins tables too large for memory: a block of each axis but the last stays
resident while the last streams past.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import product
from operator import lt

from croupier_tournaments.schedule.reuse import grouped_for_reuse
from croupier_tournaments.schedule.tables import Group, Table, as_table

_Box = tuple[range, ...]


def round_robin(names: Iterable[str], seats: int, resident: int) -> Iterator[Table]:
    """Every table of `seats` of the names, once."""
    field = sorted(names)
    return _tables(field, (range(len(field)),) * seats, resident)


def gauntlet(
    challengers: Iterable[str], names: Iterable[str], seats: int, resident: int
) -> Iterator[Table]:
    """Every table of exactly one challenger and `seats - 1` of the other names, once."""
    first = sorted(challengers)
    field = first + sorted(set(names).difference(first))
    others = range(len(first), len(field))
    return _tables(field, (range(len(first)), *[others] * (seats - 1)), resident)


def _tables(field: Sequence[str], box: _Box, resident: int) -> Iterator[Table]:
    if not all(box):
        return iter(())
    all_fit = len(field) <= resident
    tiles = [box] if all_fit else _split(box, _resident_widths(box, resident))
    tables = (as_table(group, field) for tile in tiles for group in _z_order(tile))
    # With more seats, a tile is only some of the tables that its bots can make. Taking the others
    # too cuts the starts of 20 bots at five seats, 8 resident, from 6,090 to 1,959.
    return tables if all_fit or len(box) == 2 else grouped_for_reuse(tables, resident)


def _resident_widths(box: _Box, resident: int) -> list[int]:
    streamed = max(1, resident // (4 * len(box)))
    # The block that has just streamed past is more recent than the held ones, so it needs room too.
    room = resident - 2 * streamed
    widths = []
    for axes_left, axis in zip(range(len(box) - 1, 0, -1), box, strict=False):
        widths.append(max(1, min(len(axis), room // axes_left)))
        room -= widths[-1]
    return [*widths, streamed]


def _split(box: _Box, widths: Sequence[int], lowest: int = 0) -> Iterator[_Box]:
    """The tiles of those widths that hold a rising tuple, the last axis changing fastest."""
    if not box:
        yield ()
        return
    for at in range(0, len(box[0]), widths[0]):
        part = box[0][at : at + widths[0]]
        if part.stop > lowest:
            for rest in _split(box[1:], widths[1:], max(part.start, lowest) + 1):
                yield part, *rest


def _z_order(box: _Box) -> Iterator[Group]:
    """Halves the box again and again, so that a run of tables of any length has few bots."""
    longest = max(map(len, box))
    if longest <= 2:
        yield from (group for group in product(*box) if all(map(lt, group, group[1:])))
        return
    for tile in _split(box, [(longest + 1) // 2] * len(box)):
        yield from _z_order(tile)
