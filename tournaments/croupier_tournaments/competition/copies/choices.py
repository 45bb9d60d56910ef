"""A bot's moves in a fixed set of positions. They reveal a copy even in another language."""

import threading
import time
from functools import cache
from random import Random

from croupier.dice import Deal
from croupier.moves import Move
from croupier.rules import Rules
from croupier.state import Outcome, State
from croupier_server.program import Program
from croupier_server.referee.ask import Consultant
from croupier_server.terms import Terms

POSITIONS = 200
SECONDS = 120
"""The time that a bot has for all the positions. Any that remain count as NO_CHOICE."""
NO_CHOICE = -1


def choices(program: Program, terms: Terms, stopping: threading.Event) -> list[int]:
    """For each position, the index of the bot's move among the legal moves.

    The bot is shown one seat's turns of whole games, in order, so a bot that remembers is not
    confused.
    """
    made: list[int] = []
    with Consultant(program, terms, Deal(bytes(32))) as bot:
        end = time.monotonic() + SECONDS
        for states, outcome in _games(terms.rules):
            for state in states:
                if time.monotonic() > end or stopping.is_set():
                    return _padded(made)
                answer = bot.ask(state)
                if len(state.legal) > 1:
                    made.append(state.legal.index(answer) if answer in state.legal else NO_CHOICE)
            bot.tell(outcome)
    return _padded(made)


def _padded(made: list[int]) -> list[int]:
    return (made + [NO_CHOICE] * POSITIONS)[:POSITIONS]


@cache
def _games(rules: Rules) -> list[tuple[list[State], Outcome]]:
    """Fixed games, each as one seat's turns and the outcome. Together they have at least POSITIONS
    turns with more than one legal move."""
    rng, open_choices = Random(0), 0
    games: list[tuple[list[State], Outcome]] = []
    while open_choices < POSITIONS:
        state, seen = State(rules, rng.sample(rules.deck, len(rules.deck))), []
        while not state.over:
            state.throw_random(rng)
            if state.seat == len(games) % rules.seats:
                seen.append(state.copy())
                open_choices += len(state.legal) > 1
            state.apply(_plausible(state, rng))
        games.append((seen, state.outcome()))
    return games


def _plausible(state: State, rng: Random) -> Move:
    """A random move that does not stop early, so that positions resemble those of good bots."""
    return rng.choice([move for move in state.legal if not move.stop])
