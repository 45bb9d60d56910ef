"""Which bots are alike, and the evidence for each pair."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain, combinations
from statistics import median
from typing import NamedTuple

import numpy as np

from croupier.text import printable
from croupier_tournaments.competition.copies.choices import NO_CHOICE
from croupier_tournaments.competition.copies.code import Files, Lines, passages
from croupier_tournaments.competition.copies.traits import Subject, Traits

SIMILAR_CODE, SAME_CHOICES = 0.4, 0.9
MOST_PAIRS = 100
_LIKE_THE_KIT = 0.98
_FEWEST_MARKS, _FEWEST_POSITIONS = 30, 50
_CROWD = 10  # with at least this many teams, code that most of them share counts as course material
_PASSAGES, _LINES, _COLUMNS = 3, 25, 160


class Excerpt(NamedTuple):
    lines: Lines
    text: str


class Pair(NamedTuple):
    one: Subject
    other: Subject
    same_content: bool
    code_share: float
    """The fraction of the smaller bot's own code that the other bot has too."""
    agreed: int
    asked: int
    """The number of positions in which both bots gave a move."""
    same_choices: bool
    theirs_alone: int = 0
    """The number of positions in which both bots made the same move, and no other bot made it."""
    same_files: Sequence[str] = ()
    passages: Sequence[tuple[Excerpt, Excerpt]] = ()

    @property
    def similar_code(self) -> bool:
        return self.code_share >= SIMILAR_CODE

    @property
    def strength(self) -> tuple[float, ...]:
        signs = self.same_content, self.similar_code, self.same_choices
        return sum(signs), max(self.code_share, self.agreed / max(self.asked, 1))


class Likenesses(NamedTuple):
    pairs: list[Pair]
    """At most MOST_PAIRS of the `found` pairs, with the strongest evidence first."""
    found: int
    usual_agreement: float | None
    """The median, over all pairs, of the share of positions in which both made the same move."""
    like_the_kit: list[Subject]
    """Teams that play as the starter kit does. Their choices are no evidence."""
    gaps: list[tuple[Subject, str]]


def likenesses(teams: Sequence[Traits], house: Sequence[Traits], kit: Traits) -> Likenesses:
    bots = [*teams, *house]
    moves = np.array([bot.choices for bot in (*bots, kit)])
    answered = moves != NO_CHOICE
    agreed = np.array([((moves == row) & answered).sum(axis=1) for row in moves])
    asked = np.array([(answered & row).sum(axis=1) for row in answered])
    agreement = np.where(asked >= _FEWEST_POSITIONS, agreed / np.maximum(asked, 1), np.nan)
    plain = agreement[-1] >= _LIKE_THE_KIT
    marks = _telling_marks(teams, house)

    def measured(a: int, b: int) -> Pair:
        shared = len(marks[a] & marks[b])
        return Pair(
            bots[a].subject,
            bots[b].subject,
            bool(bots[a].files) and bots[a].files.keys() == bots[b].files.keys(),
            shared / min(len(marks[a]), len(marks[b])) if shared >= _FEWEST_MARKS else 0.0,
            int(agreed[a, b]),
            int(asked[a, b]),
            bool(agreement[a, b] >= SAME_CHOICES and not (plain[a] or plain[b])),
        )

    def shown(a: int, b: int, pair: Pair) -> Pair:
        alone = answered[a] & (moves[a] == moves[b]) & ((moves == moves[a]).sum(axis=0) == 2)
        stretches = passages(bots[a].marks, bots[b].marks, marks[a] & marks[b])[:_PASSAGES]
        ours, theirs = pair.one.files(), pair.other.files()
        return pair._replace(
            theirs_alone=int(alone.sum()),
            same_files=[name for hash, name in bots[a].files.items() if hash in bots[b].files],
            passages=[(_excerpt(ours, x), _excerpt(theirs, y)) for x, y in stretches],
        )

    couples = [(a, b) for a, b in combinations(range(len(bots)), 2) if a < len(teams)]
    found = [(a, b, pair) for a, b in couples if (pair := measured(a, b)).strength[0]]
    found.sort(key=lambda each: each[2].strength, reverse=True)
    usual = [float(agreement[a, b]) for a, b in couples if asked[a, b] >= _FEWEST_POSITIONS]
    return Likenesses(
        [shown(*each) for each in found[:MOST_PAIRS]],
        len(found),
        median(usual) if usual else None,
        [team.subject for at, team in enumerate(teams) if plain[at]],
        [(bot.subject, gap) for bot in bots for gap in bot.gaps],
    )


def _telling_marks(teams: Sequence[Traits], house: Sequence[Traits]) -> list[set[int]]:
    holders = Counter(chain.from_iterable(team.marks for team in teams))
    common = {mark for mark, n in holders.items() if len(teams) >= _CROWD and 2 * n > len(teams)}
    common.difference_update(*(bot.marks for bot in house))
    return [bot.marks.keys() - common for bot in (*teams, *house)]


def _excerpt(files: Files, lines: Lines) -> Excerpt:
    text = files[lines.file].decode(errors="replace").split("\n")[lines.first - 1 : lines.last]
    cut = [line[:_COLUMNS] for line in text[:_LINES]] + ["..."] * (len(text) > _LINES)
    return Excerpt(lines, printable("\n".join(cut)))
