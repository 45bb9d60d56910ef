"""Time limits."""

from dataclasses import dataclass

from croupier.errors import SettingError

_RANGES = {"startup": (0.1, 3600), "move": (0.001, 3600), "bank": (0, 3600)}


@dataclass(frozen=True)
class Clock:
    """Time limits in seconds: to start, for each move, and each game's reserve for overruns."""

    startup: float = 10.0
    move: float = 0.1
    bank: float = 1.0

    def __post_init__(self) -> None:
        for key, (least, most) in _RANGES.items():
            if not least <= (value := getattr(self, key)) <= most:
                raise SettingError(f"clock.{key}", f"must be {least} to {most} s, not {value}")

    @property
    def silence(self) -> float:
        """The longest that one move can take. A bot that is silent for longer has hung."""
        return self.move + self.bank
