"""Recognises the people of a class list: in its other rows, and among the class's members."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence

from croupier.errors import InputError
from croupier_tournaments.competition.accounts.members import Member
from croupier_tournaments.competition.accounts.teams import likeness
from croupier_tournaments.competition.rosters.columns import IDENTIFIERS, is_blank, meaning
from croupier_tournaments.competition.rosters.people import Listed, Skipped

_MOST_SHOWN = 10

_Person = Listed | Member


def each_once(listed: list[Listed]) -> tuple[list[Listed], list[Skipped]]:
    """Leaves out the rows that repeat a person. Raises InputError if they contradict each other."""
    kept: dict[object, Listed] = {}
    repeats, conflicts = [], []
    for each in listed:
        key = (likeness(each.identity) or (likeness(each.name),)) if each.is_person else each.line
        if (first := kept.setdefault(key, each)) is each:
            continue
        if _differ(first.team, each.team):
            conflicts.append(
                f'has {each.identity or each.name} in two teams: "{first.team}" on line '
                f'{first.line}, and "{each.team}" on line {each.line}.'
            )
        elif _differ(first.name, each.name):
            conflicts.append(
                f'gives {each.identity} to two people: "{first.name}" on line {first.line}, and '
                f'"{each.name}" on line {each.line}.'
            )
        elif each.team and not first.team:
            kept[key] = each
            repeats.append(Skipped(first.line, f"repeats line {each.line}", first.cells))
        else:
            repeats.append(Skipped(each.line, f"repeats line {first.line}", each.cells))
    if conflicts:
        more = f" It has {n:,} more like them." if (n := len(conflicts) - _MOST_SHOWN) > 0 else ""
        raise InputError(f"{' It '.join(conflicts[:_MOST_SHOWN])}{more} Correct the file.")
    return list(kept.values()), repeats


def _differ(one: str | None, other: str | None) -> bool:
    return bool(one and other and likeness(one) != likeness(other))


def match(listed: Sequence[Listed], members: Iterable[Member]) -> dict[int, Member]:
    """The member whom each row describes, if any, by the row's index in `listed`.

    Rows are matched first by identity, and then by any address, login or student number that the
    row and the member share, since a school's systems export different columns. A name counts only
    if the row or the member has no identity. A value that two people share matches nobody.
    """
    left = {member.id: member for member in members}
    held = {member.likeness: member for member in left.values()}
    matched = {}
    for at, each in enumerate(listed):
        if (member := held.get(likeness(each.identity))) and left.pop(member.id, None):
            matched[at] = member
    for keys in _identifiers, _name:
        rows = _sole_holders({at: e for at, e in enumerate(listed) if at not in matched}, keys)
        ids = _sole_holders(left, keys)
        for key, at in rows.items():
            if at in matched or (member := left.get(ids.get(key, 0))) is None:
                continue
            if keys is _identifiers or not (member.identity and listed[at].identity):
                matched[at] = left.pop(member.id)
    return matched


def _identifiers(person: _Person) -> list[str]:
    cells = (cell for heading, cell in person.cells.items() if meaning(heading) in IDENTIFIERS)
    return [each for each in (person.identity, *cells) if not is_blank(each)]


def _name(person: _Person) -> list[str]:
    return [person.name] if person.name else []


def _sole_holders(
    people: Mapping[int, _Person], keys: Callable[[_Person], list[str]]
) -> dict[str, int]:
    holders = defaultdict(set)
    for id, person in people.items():
        for key in keys(person):
            holders[likeness(key)].add(id)
    return {key: ids.pop() for key, ids in holders.items() if len(ids) == 1}
