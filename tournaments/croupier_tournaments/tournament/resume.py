"""Whether a plan may go on with the tournament that is stored under its name."""

from collections.abc import Iterator
from dataclasses import asdict

from croupier.clock import Clock
from croupier.errors import InputError, option
from croupier.rules import Rules
from croupier.text import printable
from croupier_server.program import Program
from croupier_tournaments.store import Store, Tournament
from croupier_tournaments.tournament.plan import Plan


def to_resume(store: Store, plan: Plan) -> Tournament | None:
    """The stored tournament to go on with, or None if a new one is to be made. Raises InputError if
    its games contradict the plan."""
    if (stored := store.find_tournament(plan.name)) is None:
        return None
    if not stored.runs and store.has_games(stored):  # a kept comparison, or a served match
        return None
    differences = list(_differences(store, stored, plan))
    if differences and store.has_games(stored):
        raise InputError(
            f'"{plan.name}" has games that were played on other terms: {"; ".join(differences)}. '
            f"Put that back to go on. {_fresh()}"
        )
    return None if differences else stored


def changes(store: Store, tournament: Tournament, plan: Plan) -> Iterator[str]:
    """How the plan's bots differ from those that were entered."""
    entries = store.entries(tournament)
    before = {entry.name: entry.version for entry in entries if entry.current}
    known = {(entry.name, entry.version) for entry in entries}
    for name, program in plan.programs.items():
        if name not in before:
            if entries:
                yield f'"{name}" joins the tournament.'
        elif before[name] != program.version:
            change = (
                f"is back at version {program.version}, whose games count again"
                if (name, program.version) in known
                else f"has changed to a new version {program.version}, "
                "so its tables are played again"
            )
            old = f"The games of version {before[name]} are kept but not counted."
            yield f'"{name}" {change}. {old}{_edited(program, tournament.last_run)}'
    for name in sorted(before.keys() - plan.programs.keys()):
        yield f'"{name}" is no longer entered. Its games are kept but not counted.'


def _edited(program: Program, since: float) -> str:
    """Names a command bot's newer files, so that its author can spot one that should not count."""
    if program.copy_of is not None or not (folder := program.folder):
        return ""
    newer = [name for name in program.files if (folder / name).stat().st_mtime > since]
    return f" Changed: {printable(', '.join(newer[:5]))}." if newer else ""


def closed(tournament: Tournament) -> InputError:
    return InputError(
        f'"{tournament.name}" is closed to further play, because its secret was revealed. '
        + _fresh()
    )


def _fresh() -> str:
    return f"Give {option('fresh')} to start anew and keep the old results."


def _differences(store: Store, stored: Tournament, plan: Plan) -> Iterator[str]:
    old = _fixed(stored.rules, stored.clock, stored.seed)
    new = _fixed(plan.terms.rules, plan.terms.clock, plan.seed)
    for stage in store.stages(stored):
        for position, planned in enumerate(plan.stages):
            if planned.name == stage.name and store.has_games(stored, stage.name):
                key = f"stages[{position}].format" if position else "format"
                old[key], new[key] = stage.format, planned.schedule.format
    for key in old:
        if old[key] != new[key]:
            yield f"{key} was {old[key]} and is now {new[key]}"


def _fixed(rules: Rules, clock: Clock, seed: int | None) -> dict[str, object]:
    options = asdict(rules) | {"deck": list(rules.deck) if rules.custom_deck else "the usual one"}
    return {
        "rules": options.pop("name"),
        **options,
        "seed": "unset" if seed is None else seed,
        **{f"clock.{key}": value for key, value in asdict(clock).items()},
    }
