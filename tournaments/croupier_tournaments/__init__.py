"""Run tournaments, compare bots and read results: see docs/running.md.

The names listed here are the public API; the modules behind them are internal. Each is loaded when
it is first used, since every worker imports this package.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from croupier.errors import BotStartError, CroupierError, InputError

if TYPE_CHECKING:
    from croupier_tournaments.api.comparing import compare_bots
    from croupier_tournaments.api.results import Results, load_results
    from croupier_tournaments.api.running import run_tournament
    from croupier_tournaments.compare.result import ComparisonResult

_MODULES = {
    "ComparisonResult": "compare.result",
    "Results": "api.results",
    "compare_bots": "api.comparing",
    "load_results": "api.results",
    "run_tournament": "api.running",
}

__all__ = [
    "BotStartError",
    "ComparisonResult",
    "CroupierError",
    "InputError",
    "Results",
    "compare_bots",
    "load_results",
    "run_tournament",
]


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
