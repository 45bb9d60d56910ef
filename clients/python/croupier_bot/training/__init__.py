"""Train a policy in PettingZoo or Gymnasium, and play it in tournaments with the same encoding.

The names listed here are the public API; the modules behind them are internal. The two
environments need the `training` extra. The other functions need only NumPy.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Literal

from croupier_bot.training.actions import action_of, move_of
from croupier_bot.training.game import Game, rules_of
from croupier_bot.training.observations import observe
from croupier_bot.training.opponents import Mix

if TYPE_CHECKING:
    from gymnasium.vector import AutoresetMode

    from croupier_bot.training.environment import Environment
    from croupier_bot.training.vector import VectorEnvironment

__all__ = ["action_of", "env", "move_of", "observe", "vector_env"]


def env(
    rules: Game = None,
    *,
    reward: Literal["win", "money"] = "win",
    render_mode: Literal["ansi", "human"] | None = None,
    opponent: Mix | None = None,
) -> "Environment":
    """A PettingZoo AEC environment in which an episode is a game.

    `rules` may be the path of a bot's folder, or of a tournament or competition file. By default
    they are those that the bot.toml beside the script names, or else two-seat "standard".

    `opponent` plays all the seats but one. It is a house bot's name, a function that moves as
    `act_many` does, a list of these, or a dict of these with their weights.

    "win" pays each agent its share of the win as the game ends. "money" pays after each round: the
    agent's takings less its average rival's, in units of the deck's highest card.
    """
    with _needing_the_extra():
        from croupier_bot.training.environment import Environment
    return Environment(rules_of(rules), reward, render_mode, opponent)


def vector_env(
    num_envs: int,
    rules: Game = None,
    *,
    reward: Literal["win", "money"] = "win",
    opponent: Mix | None = None,
    autoreset_mode: "AutoresetMode | str" = "NextStep",
) -> "VectorEnvironment":
    """A Gymnasium vector environment of `num_envs` games, with `env`'s observations and rewards.

    The agent plays every seat, or only one if `opponent` moves for the others.
    """
    with _needing_the_extra():
        from croupier_bot.training.vector import VectorEnvironment
    return VectorEnvironment(num_envs, rules_of(rules), reward, opponent, autoreset_mode)


@contextmanager
def _needing_the_extra() -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        if (error.name or "").partition(".")[0] not in ("pettingzoo", "gymnasium"):
            raise
        raise ModuleNotFoundError(
            "the environments need Gymnasium and PettingZoo: pip install gymnasium pettingzoo",
            name=error.name,
        ) from None
