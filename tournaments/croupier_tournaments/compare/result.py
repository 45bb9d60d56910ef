"""What a comparison found."""

from dataclasses import asdict, dataclass
from typing import Any

from croupier_tournaments.compare.verdict import Verdict


@dataclass(frozen=True)
class ComparisonResult:
    """A comparison's result. The attributes are the keys of `croupier compare --format json`."""

    verdict: Verdict
    elo: float
    """How much stronger the new bot is, with an interval whose confidence is in `test`."""
    elo_low: float
    elo_high: float
    new: dict[str, Any]
    """The new bot's name, version and win share."""
    old: dict[str, Any]
    """The old bot's name, version and win share. The share is the mean over the bot's copies."""
    field: list[str]
    games: int
    deals: int
    deals_won: int
    deals_tied: int
    deals_lost: int
    faults: list[dict[str, Any]]
    test: dict[str, Any]
    rules: str
    options: dict[str, Any]
    seed: int
    tournaments: list[str]
    """The tournaments that hold the games. Empty if the games were not stored."""
    luck: bool
    """Whether the verdict and the Elo are from scores with the luck taken out."""
    deals_spoiled: int
    """The deals in which the old bot or the field faulted. The Elo and verdict leave them out."""
    reason: str
    """Why there is no verdict, or why the new bot was put out. Otherwise it is empty."""

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    def __repr__(self) -> str:
        if self.reason:
            return f"<{self.verdict}: {self.reason}>"
        interval = f"{self.elo_low:+.0f} to {self.elo_high:+.0f}"
        return f"<{self.verdict}: {self.elo:+.0f} Elo ({interval}) after {self.games} games>"
