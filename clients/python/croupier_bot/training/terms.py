"""The reward names and the observation space, which both training environments share."""

from typing import Any

import numpy as np
from gymnasium import spaces

from croupier import Rules, State
from croupier.text import not_one_of
from croupier_bot.training.observations import seen_from

_REWARDS = ("win", "money")


def check_reward(reward: str) -> None:
    if reward not in _REWARDS:
        raise ValueError(f"reward: {not_one_of(str(reward), _REWARDS)}")


def observation_space(rules: Rules) -> spaces.Space[Any]:
    example = seen_from(0, State(rules))
    return spaces.Dict(
        observation=spaces.Box(0, 1, example["observation"].shape, np.float32),
        action_mask=spaces.Box(0, 1, example["action_mask"].shape, np.int8),
    )
