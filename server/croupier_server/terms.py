"""The terms on which a bot plays."""

from dataclasses import dataclass, field

from croupier.clock import Clock
from croupier.errors import SettingError
from croupier.rules import Rules
from croupier.wire import MAX_BATCH

_RANGES = {
    "memory_mb": (16, 1 << 20),
    "processes": (1, 1 << 16),
    "cpus": (0.01, 1024),
    "restarts": (0, 10_000),
    "grace": (0, 86_400),
}


@dataclass(frozen=True)
class Limits:
    memory_mb: int = 1024
    """The limit for one bot process together with its children."""
    processes: int = 256
    """The limit for one bot process and its children. In a container, threads count too."""
    cpus: float = 1.0
    """The CPU quota of a container, and the number of threads that numerical libraries start."""
    restarts: int = 10
    """A bot is put out only after it faults in more than this many games in a row."""
    grace: float = 30.0
    """Seconds for which a disconnected remote bot's games wait for the bot to reconnect."""

    def __post_init__(self) -> None:
        for key, (least, most) in _RANGES.items():
            if not least <= (value := getattr(self, key)) <= most:
                raise SettingError(f"limits.{key}", f"must be {least} to {most}, not {value}")


@dataclass(frozen=True)
class Terms:
    """The settings that are fixed for the life of a bot's process."""

    rules: Rules = field(default_factory=Rules)
    clock: Clock = field(default_factory=Clock)
    batch: int = MAX_BATCH
    limits: Limits = field(default_factory=Limits)

    def __post_init__(self) -> None:
        if not 1 <= self.batch <= MAX_BATCH:
            raise SettingError("batch", f"must be 1 to {MAX_BATCH}, not {self.batch}")
