"""The settings that may change while a tournament goes on, and that can cause or cure a fault.

A fault says little about a bot once they have changed. So the tables at which it faulted are played
again, and if it was put out, it comes back in.
"""

from collections.abc import Iterator, Mapping
from dataclasses import asdict

from croupier_server.program import Program
from croupier_server.terms import Terms
from croupier_tournaments.store import Entry, Store, Tournament


def reconsider(
    store: Store, tournament: Tournament, programs: Mapping[str, Program], terms: Terms
) -> list[str]:
    """Call after entering the programs. Returns a note for each bot that gets another chance."""
    if tournament.revealed:
        return []
    changes = dict(changed_entries(store, tournament, programs, terms))
    now = {name: _conditions(program, terms) for name, program in programs.items()}
    return [
        f'"{entry.name}" {"is back in, and " * bool(entry.out)}plays the tables at which it '
        f"faulted again, since {changes[entry]}. Their old games are kept but not counted."
        for entry in store.set_conditions(tournament, now, pardoned=changes)
    ]


def changed_entries(
    store: Store, tournament: Tournament, programs: Mapping[str, Program], terms: Terms
) -> Iterator[tuple[Entry, str]]:
    """The entries of these programs that last played under other conditions, with what differs."""
    for entry, before in store.conditions(tournament).items():
        if (program := programs.get(entry.name)) and program.version == entry.version:
            differences = [
                f"{key} was {before[key]} and is now {value}"
                for key, value in _conditions(program, terms).items()
                if before.get(key, value) != value
            ]
            if differences:
                yield entry, "; ".join(differences)


def _conditions(program: Program, terms: Terms) -> dict[str, object]:
    image = (program.built_in or program.image or "").removeprefix("sha256:")[:12]
    return {f"limits.{key}": value for key, value in asdict(terms.limits).items()} | {
        "batch": terms.batch,
        "concurrency": program.concurrency or "unset",
        "its sandbox": f"the image {image}" if image else "none",
    }
