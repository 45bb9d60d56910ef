"""Train a policy in PettingZoo, and play it in tournaments with the same encoding.

The names listed here are the public API; the modules behind them are internal. Only `env` needs
the `training` extra: the others need only NumPy.
"""

from typing import TYPE_CHECKING, Literal

from croupier import Rules
from croupier_bot.training.actions import action_of, move_of
from croupier_bot.training.observations import observe

if TYPE_CHECKING:
    from croupier_bot.training.environment import Environment

__all__ = ["action_of", "env", "move_of", "observe"]


def env(
    rules: Rules | None = None,
    *,
    reward: Literal["win", "money"] = "win",
    render_mode: Literal["ansi", "human"] | None = None,
) -> "Environment":
    """A PettingZoo AEC environment in which an episode is a game; by default two-seat "standard".

    "win" pays each agent its share of the win as the game ends. "money" pays after each round: the
    agent's takings less its average rival's, in units of the deck's highest card.
    """
    try:
        from croupier_bot.training.environment import Environment
    except ModuleNotFoundError as error:
        if (error.name or "").partition(".")[0] not in ("pettingzoo", "gymnasium"):
            raise
        raise ModuleNotFoundError(
            'the environment needs PettingZoo: install Croupier with its "training" extra, '
            'as in `pip install ".[training]"` from a checkout',
            name=error.name,
        ) from None
    return Environment(Rules() if rules is None else rules, reward, render_mode)
