"""The settings in force for a season, which come from the file and from the organiser's page.

If both set a rule, the later change wins. A season that has finished keeps the settings that it was
played with, so the file's changes wait for the next season.
"""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any, NamedTuple, Self

from croupier.errors import InputError
from croupier_tournaments.competition.file import (
    Baseline,
    CompetitionFile,
    FinalSection,
    Milestone,
)
from croupier_tournaments.competition.times import placed
from croupier_tournaments.config.game import ClockSection
from croupier_tournaments.config.validation import validated
from croupier_tournaments.store import Tournament


class Chosen(NamedTuple):
    """What the organiser chose on the page when a season began."""

    rules: Mapping[str, tuple[Any, Any]] = {}
    """For each key that differs from the file: the value chosen, and the file's at that time."""
    champions: tuple[int, ...] = ()
    """The seasons whose champions play as baselines."""

    @classmethod
    def of(cls, written: CompetitionFile, rules: Mapping[str, Any], champions: list[int]) -> Self:
        pairs = {key: (value, getattr(written, key)) for key, value in rules.items()}
        return cls({key: pair for key, pair in pairs.items() if pair[0] != pair[1]}, (*champions,))

    def still_holding(self, written: CompetitionFile) -> Self:
        """Drops each chosen rule whose key has since been edited in the file. If the remaining
        rules do not fit the edited file, they are dropped too."""
        rules = {key: pair for key, pair in self.rules.items() if getattr(written, key) == pair[1]}
        try:
            for_open_season(written, holding := self._replace(rules=rules), None)
        except InputError:
            return self._replace(rules={})
        return holding


def for_open_season(
    written: CompetitionFile, chosen: Chosen, started: float | None, source: str = "the file"
) -> CompetitionFile:
    """Milestones whose dates lie before the season's start belong to earlier seasons."""
    keys = {key: getattr(written, key) for key in written.model_fields_set}
    keys |= {key: value for key, (value, _) in chosen.rules.items()}
    keys["milestones"] = [m for m in written.milestones if _time(written, m) > (started or 0)]
    file = validated(type(written), keys, source)
    more = [Baseline(name=f"Season {n} champion", champion=n) for n in chosen.champions]
    numbers = {each.champion for each in file.baselines}
    names = {each.name.casefold() for each in file.baselines}
    more = [b for b in more if b.champion not in numbers and b.name.casefold() not in names]
    return file.model_copy(update={"baselines": [*file.baselines, *more]})


def played_with(file: CompetitionFile) -> dict[str, Any]:
    """What a season must remember of the file, besides the rules and clock in its tournaments."""
    return {
        "final": file.final.model_dump(exclude_unset=True),
        "milestones": [
            each.model_dump() | {"date": placed(each.date, file.zone).isoformat()}
            for each in file.milestones
        ],
    }


def for_finished_season(
    written: CompetitionFile, final: Tournament, remembered: Mapping[str, Any]
) -> CompetitionFile:
    """A milestone that is still in the file takes its current pass mark from the file."""
    marks = {(each.name, _time(written, each)): each.pass_mark for each in written.milestones}
    milestones = [
        each.model_copy(
            update={"pass_mark": marks.get((each.name, each.date.timestamp()), each.pass_mark)}
        )
        for each in map(Milestone.model_validate, remembered["milestones"])
    ]
    rules = final.rules
    return written.model_copy(
        update={
            "rules": rules.name,
            "seats": rules.seats,
            "rounds": rules.rounds,
            "deck": list(rules.deck) if rules.custom_deck else None,
            "pass_leftovers": rules.pass_leftovers,
            "neutral_dice": rules.neutral_dice,
            "clock": ClockSection(**asdict(final.clock)),
            "final": FinalSection.model_validate(remembered["final"]),
            "milestones": milestones,
        }
    )


def _time(file: CompetitionFile, milestone: Milestone) -> float:
    return placed(milestone.date, file.zone).timestamp()
