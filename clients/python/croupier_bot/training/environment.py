"""Las Vegas as a PettingZoo agent-environment cycle (AEC) environment."""

from collections.abc import Sequence
from operator import index
from random import Random
from typing import Any, SupportsIndex, TypeVar

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv

from croupier import Move, Rules, State, Turn
from croupier.arrays.turns import Turns
from croupier.text import not_one_of
from croupier.throws import FACES, NO_DICE
from croupier_bot.training.actions import action_count, move_of
from croupier_bot.training.observations import Observation, seen_from
from croupier_bot.training.opponents import Mix, Opponents
from croupier_bot.training.terms import check_reward, observation_space

_RENDER_MODES = ("ansi", "human")
T = TypeVar("T")


class Environment(AECEnv):  # type: ignore[misc]  # PettingZoo ships no types
    """Agent "seat_N" plays seat N. The environment throws the dice, so a step is a move.

    With an `opponent`, a game has one agent, whose seat moves on by one from game to game.
    """

    def __init__(
        self, rules: Rules, reward: str, render_mode: str | None, opponent: Mix | None
    ) -> None:
        super().__init__()
        check_reward(reward)
        if render_mode not in (None, *_RENDER_MODES):
            raise ValueError(f"render_mode: {not_one_of(str(render_mode), _RENDER_MODES)}")
        self.metadata = {
            "name": "las_vegas_v0",
            "render_modes": list(_RENDER_MODES),
            "is_parallelizable": False,
        }
        self.render_mode = render_mode
        self.possible_agents = [f"seat_{seat}" for seat in range(rules.seats)]
        self.observation_spaces = {a: observation_space(rules) for a in self.possible_agents}
        self.action_spaces: dict[str, spaces.Space[Any]] = {
            agent: spaces.Discrete(action_count(rules)) for agent in self.possible_agents
        }
        self.rules = rules
        self._reward = reward
        self._rng = Random()
        self._game: State | None = None
        self._opponent = None if opponent is None else Opponents(opponent, rules, 1)
        self._paid: tuple[int, ...] = ()  # each seat's money that has been rewarded
        self._games = 0  # games started since the last seed was given

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """Starts a game. A seed fixes the cards and dice of this game and of later ones."""
        if seed is not None:
            self._rng.seed(index(seed))
            self._games = 0
        self._start()
        while self._state.over:  # Opponents can use up a shared pool before the agent ever moves.
            self._start()
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}
        self._show()

    def observe(self, agent: str) -> Observation:
        return seen_from(self.possible_agents.index(agent), self._state)

    def turn(self) -> Turn:
        """The position as a tournament bot is shown it, so that any `Bot` can take a seat."""
        return self._state.turn()

    def step(self, action: SupportsIndex | None) -> None:
        """An action that the mask forbids raises `IllegalMoveError`, and changes nothing."""
        state = self._state
        if state.over:
            if not self.agents:
                raise RuntimeError("the game is over: call reset() to start another")
            self._was_dead_step(action)
            return
        if action is None:
            raise ValueError("None is an action only for an agent whose game is over")
        state.apply(move_of(state.turn(), action))
        self._move_on()
        self._cumulative_rewards[self.agent_selection] = 0.0
        self.rewards = self._of_agents(self._rewards())
        self._accumulate_rewards()
        self._show()

    def render(self) -> str | None:
        if self.render_mode == "human":
            print(_drawn(self._state), end="\n\n")
        return _drawn(self._state) if self.render_mode == "ansi" else None

    def close(self) -> None:
        """There is nothing to release, but PettingZoo asks for this wherever there is `render`."""

    @property
    def _state(self) -> State:
        if self._game is None:
            raise RuntimeError("there is no game yet: call reset() first")
        return self._game

    def _start(self) -> None:
        self._game = State(self.rules, self._rng.sample(self.rules.deck, len(self.rules.deck)))
        self.agents, self._paid = self.possible_agents[:], self._game.money
        if self._opponent:
            self.agents = [self.agents[self._games % self.rules.seats]]
            self._opponent.start(np.arange(1), np.random.default_rng(self._rng.getrandbits(64)))
        self._games += 1
        self._move_on()

    def _move_on(self) -> None:
        """Throws, and plays the opponents' moves, until an agent is to move or the game is over."""
        state = self._state
        while not state.over:
            state.throw_random(self._rng)
            if self._opponent is None or self.possible_agents[state.seat] in self.agents:
                return
            face, count, stop = self._opponent(Turns.gather([state.turn()], [self._games]))[0]
            state.apply(Move(int(face), int(count), bool(stop)))

    def _of_agents(self, by_seat: Sequence[T]) -> dict[str, T]:
        return {agent: by_seat[self.possible_agents.index(agent)] for agent in self.agents}

    def _show(self) -> None:
        state = self._state
        if state.over:
            self.terminations = dict.fromkeys(self.agents, True)
            self.infos = self._of_agents([{"money": money} for money in state.money])
        self.agent_selection: str = self.agents[0 if self._opponent else state.seat]
        if self.render_mode == "human":
            self.render()

    def _rewards(self) -> list[float]:
        """Each seat's reward for what has happened since the previous call."""
        state, seats = self._state, self.rules.seats
        if self._reward == "win":
            winners = state.outcome().winners if state.over else ()
            return [1 / len(winners) if seat in winners else 0.0 for seat in range(seats)]
        takings = [new - old for new, old in zip(state.money, self._paid, strict=True)]
        self._paid = state.money
        rivals = [(sum(takings) - own) / (seats - 1) for own in takings]
        return [(a - b) / self.rules.deck[-1] for a, b in zip(takings, rivals, strict=True)]


def _drawn(state: State) -> str:
    stage = "game over" if state.over else f"round {state.round}, seat {state.seat} to move"
    lines = [f"{stage}; money {list(state.money)}", "casino  thrown  placed           cards"]
    for face, thrown, dice, cards in zip(
        FACES, state.roll or NO_DICE, state.board, state.prizes, strict=True
    ):
        lines.append(f"{face:<8}{thrown:<8}{list(dice)!s:<17}{list(cards)}")
    return "\n".join(lines)
