"""What the organiser decides about a class list that can be read in more than one way."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from croupier.errors import InputError

NO_COLUMN = "none"
APART, TOGETHER = "apart", "together"


class Choices(NamedTuple):
    """A field that is left empty is worked out from the file, or else the organiser is asked."""

    column: str = ""
    """The heading of the teams' column, or NO_COLUMN."""
    identity: str = ""
    """The heading of the column that tells students apart, or NO_COLUMN for a list of teams."""
    sections: str = ""
    """APART or TOGETHER, for a team's name that several sections use."""
    team: Sequence[str] = ()
    """Groups that are teams, where a cell lists several groups."""


class QuestionError(InputError):
    """The file cannot be read until the field `choice` of `Choices` is given one of `answers`."""

    def __init__(self, problem: str, question: str, choice: str, answers: Mapping[str, str]):
        """`answers` maps each possible value to the label that the organiser sees."""
        super().__init__(problem)
        self.question, self.choice, self.answers = question, choice, answers
