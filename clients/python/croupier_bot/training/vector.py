"""Las Vegas as a Gymnasium vector environment."""

from operator import index
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, NDArray

from croupier import IllegalMoveError, Rules
from croupier.arrays.policies import ask
from croupier.arrays.rolls import are_legal
from croupier.arrays.slots import Bools, Floats, Ints
from croupier.arrays.states import States
from croupier.arrays.turns import Turns, turns_of, widened
from croupier_bot.training.actions import action_count, action_masks, moves_of
from croupier_bot.training.observations import Observation, each_seen_from
from croupier_bot.training.opponents import Mix, Opponents
from croupier_bot.training.terms import check_reward, observation_space

Info = dict[str, Any]


class VectorEnvironment(VectorEnv[Observation, ArrayLike, NDArray[Any]]):
    """A step is one move by the agent in each game. Without an `opponent` it plays every seat.

    With an `opponent` the agent has one seat, which moves on by one from game to game.
    """

    def __init__(
        self,
        num_envs: int,
        rules: Rules,
        reward: str,
        opponent: Mix | None,
        autoreset_mode: AutoresetMode | str,
    ) -> None:
        check_reward(reward)
        if index(num_envs) < 1:
            raise ValueError(f"num_envs: must be 1 or more, not {num_envs}")
        if (mode := AutoresetMode(autoreset_mode)) is AutoresetMode.DISABLED:
            raise ValueError('autoreset_mode: must be "NextStep" or "SameStep"')
        self.num_envs = num_envs
        self.metadata = {"name": "las_vegas_v0", "autoreset_mode": mode}
        self.single_observation_space = observation_space(rules)
        self.single_action_space = spaces.Discrete(action_count(rules))
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)
        self.rules, self._reward = rules, reward
        self._opponent = None if opponent is None else Opponents(opponent, rules, num_envs)
        self._states = States(rules, num_envs)
        self._every = np.arange(num_envs)
        self._games = self._every - num_envs  # each slot's game number, which is never reused
        self._paid = np.zeros((num_envs, rules.seats), np.int64)  # money that has been rewarded

    def reset(
        self, *, seed: int | None = None, options: Info | None = None
    ) -> tuple[Observation, Info]:
        """Starts every game afresh, or those of `options["reset_mask"]`.

        A seed fixes the cards and dice of these games and of later ones.
        """
        slots = self._every
        if options and "reset_mask" in options:
            slots = slots[np.asarray(options["reset_mask"], np.bool_) | (self._states.round == 0)]
        elif seed is not None:
            self._games = self._every - self.num_envs
        super().reset(seed=None if seed is None else index(seed))
        self._start(slots)
        return self._observe(self._every), self._info()

    def step(self, actions: ArrayLike) -> tuple[Observation, Floats, Bools, Bools, Info]:
        """An action that its mask forbids raises `IllegalMoveError`, and changes nothing."""
        states, every = self._started, self._every
        actions = np.asarray(actions)
        if actions.shape != every.shape:
            raise ValueError(f"actions must have shape {every.shape}, not {actions.shape}")
        finished, slots, agents = every[states.over], every[~states.over], self._agents()
        rolls = states.rolls[slots]
        moves = moves_of(self.rules, rolls, actions[slots])
        if not (legal := are_legal(self.rules, rolls, moves)).all():
            slot = slots[legal.argmin()]
            allowed = np.flatnonzero(action_masks(self.turns())[slot]).tolist()
            raise IllegalMoveError(
                f"action {actions[slot]} is illegal in game {slot}: the mask allows {allowed}"
            )
        states.apply(slots, moves)
        self._move_on(slots)
        terminated = np.zeros(self.num_envs, np.bool_)
        terminated[slots] = states.over[slots]
        over = every[terminated]
        rewards = self._rewards(over)
        info = self._with_masks({"rewards": rewards})
        ending = self._ending(terminated)
        if self.metadata["autoreset_mode"] is AutoresetMode.NEXT_STEP:
            info |= ending
        elif len(finished := over):
            final = {"final_obs": self._observe_each(over), "final_info": ending}
            info |= self._with_masks(final, terminated)
        self._start(finished)
        seen, truncated = self._observe(every), np.zeros(self.num_envs, np.bool_)
        return seen, rewards[every, agents], terminated, truncated, info | self._info()

    def turns(self) -> Turns:
        """The positions as `act_many` is shown them. A game that is over has no dice in `roll`."""
        turns = widened(turns_of(self._started, self._every))
        turns.game = self._games.copy()
        return turns

    @property
    def _started(self) -> States:
        if not self._states.round[0]:
            raise RuntimeError("there is no game yet: call reset() first")
        return self._states

    def _agents(self) -> Ints:
        """The seat that each game is seen from."""
        if self._opponent is None:
            return self._states.seat.copy()
        return (self._games // self.num_envs + self._every) % self.rules.seats

    def _start(self, slots: Ints) -> None:
        while len(slots):
            self._games[slots] += self.num_envs
            self._paid[slots] = 0
            if self._opponent:
                self._opponent.start(slots, self.np_random)
            self._states.start_random(slots, self.np_random)
            self._move_on(slots)
            slots = slots[self._states.over[slots]]  # Redeal if the agent never got to move.

    def _move_on(self, slots: Ints) -> None:
        """Throws, and plays the opponents' moves, until the agent is to move or the game ends."""
        states = self._states
        while True:
            slots = slots[~states.over[slots]]
            states.throw_random(slots, self.np_random)
            if self._opponent is None:
                return
            if not len(slots := slots[states.seat[slots] != self._agents()[slots]]):
                return
            states.apply(slots, ask(self._opponent, states, slots, self._games[slots]))

    def _rewards(self, over: Ints) -> Floats:
        """This step's rewards, as `[game, seat]`. `over` has the slots whose game just ended."""
        states, seats = self._states, self.rules.seats
        if self._reward == "win":
            shares, (_, won) = np.zeros((self.num_envs, seats)), states.outcome(over)
            shares[over] = won / won.sum(axis=1, keepdims=True)
            return shares
        takings, self._paid = states.money - self._paid, states.money.copy()
        rivals = (takings.sum(axis=1, keepdims=True) - takings) / (seats - 1)
        leads: Floats = (takings - rivals) / self.rules.deck[-1]
        return leads

    def _observe(self, slots: Ints) -> Observation:
        return each_seen_from(self._agents()[slots], turns_of(self._states, slots))

    def _observe_each(self, slots: Ints) -> NDArray[np.object_]:
        seen, each = self._observe(slots), np.full(self.num_envs, None)
        each[slots] = [{key: seen[key][row] for key in seen} for row in range(len(slots))]
        return each

    def _ending(self, terminated: Bools) -> Info:
        ending = {"money": self._states.money * terminated[:, None]}
        if self._opponent and self._opponent.mixed:
            ending["opponents"] = self._opponent.seated.copy()
            ending["opponents"][self._every, self._agents()] = -1
        return self._with_masks(ending, terminated)

    def _info(self) -> Info:
        return self._with_masks({"seat": self._agents()})

    def _with_masks(self, info: Info, games: Bools | None = None) -> Info:
        """Adds Gymnasium's masks: for each `key`, `_key` says which games have a value for it."""
        games = np.ones(self.num_envs, np.bool_) if games is None else games
        return info | {f"_{key}": games.copy() for key in info}
