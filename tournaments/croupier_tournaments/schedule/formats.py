"""Which class draws the tables of each format."""

from collections.abc import Sequence

from croupier_tournaments.config.tournament import Schedule
from croupier_tournaments.schedule.adaptive import AdaptiveTables
from croupier_tournaments.schedule.stage import Heat, StageTables


def tables_class(schedule: Schedule) -> type[StageTables]:
    return AdaptiveTables if schedule.format == "adaptive" else StageTables


def stage_tables(
    schedule: Schedule, names: Sequence[str], seats: int, key: bytes, heats: list[Heat]
) -> StageTables:
    """The tables of a stage of any format, with those added that its bots lack."""
    tables = tables_class(schedule)(schedule, names, seats, key, list(heats))
    tables.top_up()
    return tables
