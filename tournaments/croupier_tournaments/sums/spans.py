"""Sets of deal numbers, as sorted spans that do not touch."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

Spans = tuple[range, ...]


class Demand(NamedTuple):
    """Deals that a table is to play."""

    table: Sequence[str]
    numbers: range


def joined(spans: Iterable[range]) -> Spans:
    merged: list[range] = []
    for span in sorted(filter(None, spans), key=lambda span: span.start):
        if merged and span.start <= merged[-1].stop:
            merged[-1] = range(merged[-1].start, max(merged[-1].stop, span.stop))
        else:
            merged.append(span)
    return tuple(merged)


def of(numbers: Iterable[int]) -> Spans:
    held = set(numbers)
    starts = sorted([number for number in held if number - 1 not in held])
    stops = sorted([number + 1 for number in held if number + 1 not in held])
    return tuple(map(range, starts, stops))


def missing(spans: Spans, wanted: range) -> Iterator[range]:
    """The parts of `wanted` that are not in `spans`."""
    start = wanted.start
    for span in (*spans, range(wanted.stop, wanted.stop)):
        if gap := range(start, min(span.start, wanted.stop)):
            yield gap
        start = max(start, span.stop)


def to_text(spans: Spans) -> str:
    return " ".join(f"{span.start}:{span.stop}" for span in spans)


def from_text(text: str) -> Spans:
    return tuple(range(*map(int, span.split(":"))) for span in text.split())
