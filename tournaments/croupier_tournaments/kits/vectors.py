"""Conformance cases for a forward model in another language. docs/kits.md gives their form."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import chain, count
from random import Random

from croupier.moves import Move
from croupier.rules import (
    CASINOS,
    CLASSIC,
    DICE,
    MAX_AMOUNT,
    MAX_CARDS,
    MAX_ROUNDS,
    MAX_SEATS,
    MIN_SEATS,
    SINGLE_THROW,
    STANDARD,
    Rules,
)
from croupier.state import State
from croupier.throws import FACES, Roll, random_roll, throws

_SEATS = range(MIN_SEATS, MAX_SEATS + 1)
VARIANTS = (
    *(
        (name, seats, False, False)
        for name in (STANDARD, SINGLE_THROW, CLASSIC)
        for seats in _SEATS
    ),
    *((STANDARD, seats, True, False) for seats in _SEATS),
    *((CLASSIC, seats, False, True) for seats in _SEATS[:-1]),
)
"""Every rule set, seat count and option: name, seats, pass_leftovers and neutral_dice."""


def vectors(games: int, seed: int = 0) -> Iterator[str]:
    """Yields the conformance cases as chunks of whole lines. Games cycle through `VARIANTS`."""
    for dice in range(DICE + 1):
        ways = ((*roll, round(chance * len(FACES) ** dice)) for roll, chance in throws(dice))
        yield _line("throws", dice, *chain.from_iterable(ways))
    rng = Random(seed)
    for number in range(games):
        yield "".join(_game(_rules(number, rng), rng))
    yield _line("end", games)


def _rules(number: int, rng: Random) -> Rules:
    name, seats, pass_leftovers, neutral_dice = VARIANTS[number % len(VARIANTS)]
    # Long games test running out of cards, and games of one round test ties.
    rounds = rng.randint(1, MAX_ROUNDS if rng.random() < 0.15 else 4)
    deck: tuple[int, ...] = ()
    if name != CLASSIC and rng.random() < 0.4:
        cards = rng.choice((CASINOS, CASINOS + 1, 15, 40, MAX_CARDS))
        amounts = rng.choice(((1,), (1, 2, 3), (1, 1 << 31, 1 << 32, MAX_AMOUNT)))
        deck = tuple(rng.choices(amounts, k=cards))
    return Rules(name, seats, rounds, deck, pass_leftovers, neutral_dice)


def _game(rules: Rules, rng: Random) -> Iterator[str]:
    options = rules.seats, rules.rounds, int(rules.pass_leftovers), int(rules.neutral_dice)
    yield _line(f"rules {rules.name}", *options)
    order = rng.sample(rules.deck, len(rules.deck))
    state = State(rules, order)
    state.throw_random(rng)
    for moves in count():
        # A `turn` line resets the model under test, which would hide its mistakes in tracking the
        # cards. So such lines are rare after the first move.
        if moves == 0 or rng.random() < 0.01:
            yield _turn(state, order)
        yield _legal(state.legal)
        if rng.random() < 0.05 and (near := _near(state.legal, rng)) not in state.legal:
            yield _line("illegal", *map(int, near))
        move, before = rng.choice(state.legal), state.round
        state.apply(move)
        yield _move(move)
        if state.over or state.round != before or rng.random() < 0.1:
            yield _line("state", *_position(state))
        if state.over:
            break
        while state.roll is None:
            own, neutral = state.to_throw
            yield f"due {state.seat} {own} {neutral}\n"
            rolls = random_roll(own, rng), random_roll(neutral, rng)
            state.throw(*rolls)
            yield f"throw {_roll(rolls[0])} {_roll(rolls[1])}\n"
    yield _line("winners", *state.outcome().winners)


def _near(legal: Sequence[Move], rng: Random) -> Move:
    face, dice, _ = rng.choice(legal)
    return Move(face + rng.choice((-1, 0, 0, 1)), dice + rng.randint(-1, 1), rng.random() < 0.5)


def _position(state: State) -> list[int]:
    by_seat = state.held, state.neutral_held, state.money, state.cards_won
    return [
        state.seat,
        state.round,
        *chain(*by_seat, *state.board),
        *chain.from_iterable(map(_counted, state.prizes)),
    ]


def _turn(state: State, order: Sequence[int]) -> str:
    unseen = order[len(order) - len(state.unseen) :]
    rolls = *(state.roll or ()), *state.neutral_roll
    return _line("turn", *_position(state), *rolls, *_counted(unseen), *_counted(state.returned))


def _counted(cards: Sequence[int]) -> Iterable[int]:
    return len(cards), *cards


def _line(word: str, *numbers: int) -> str:
    return " ".join([word, *map(str, numbers)]) + "\n"


@cache
def _legal(moves: tuple[Move, ...]) -> str:
    return _line("legal", *map(int, chain.from_iterable(moves)))


@cache
def _move(move: Move) -> str:
    return _line("move", *map(int, move))


@cache
def _roll(roll: Roll) -> str:
    return " ".join(map(str, roll))
