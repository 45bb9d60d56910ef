"""The rules, for many games at once."""

from functools import cache
from typing import Self

import numpy as np

from croupier.arrays.cards import Kinds, Piles, classic_claims, kinds_of, most_prizes, sole_leaders
from croupier.arrays.rolls import (
    NEUTRAL_SHIFT,
    ROLL,
    Moves,
    first_dice,
    random_dice,
    rolls_of,
    shown,
)
from croupier.arrays.slots import Bools, BySlot, Ints
from croupier.rules import CASINOS, STANDARD, Rules
from croupier.turn import Turn

_TIE_BREAKS = 128  # exceeds any tie-break (a seat's dice or notes), so money ranks first


class States(BySlot):
    """The array form of `State`, one game to a slot. Callers may set only `money` and `cards_won`
    among the arrays.

    A method's `slots` must all differ, and its other array arguments have a row for each slot.
    Nothing is checked: use `are_legal` before `apply`.
    """

    def __init__(self, rules: Rules, size: int, kinds: Kinds | None = None) -> None:
        self.rules = rules
        self.last_round = rules.rounds
        """The round after which games end. Lower this to cut the games short."""
        self.piles = Piles(rules, size, kinds or kinds_of(rules))
        self.round = np.zeros(size, np.int64)
        self.seat = np.zeros(size, np.int64)
        self.over = np.zeros(size, np.bool_)
        self.rolls = np.zeros(size, ROLL)
        """Packed rolls, which `by_face` unpacks. 0 while a throw is due."""
        self.neutral_rolls = np.zeros(size, ROLL)
        self.spare_due = np.zeros(size, np.bool_)
        """Whether the spare neutral dice have yet to be thrown in this round."""
        self.board = np.zeros((size, CASINOS, rules.colours), np.int8)
        self.prizes = np.zeros((size, CASINOS, most_prizes(rules)), np.int64)
        """`[slot, casino, rank]`: the cards' amounts, highest first, padded with 0."""
        self.held = np.zeros((size, rules.seats), np.int8)
        self.neutral_held = np.zeros((size, rules.seats), np.int8)
        self.money = np.zeros((size, rules.seats), np.int64)
        self.cards_won = np.zeros((size, rules.seats), np.int64)

    @classmethod
    def from_turn(cls, turn: Turn, size: int, rng: np.random.Generator) -> Self:
        """The turn's position in every slot, each with its own order of the unseen cards."""
        rules, unseen, returned, prizes = turn.rules, turn.unseen, turn.returned, turn.prizes
        kinds = Kinds((*rules.deck, *unseen, *returned))
        states = cls(rules, size, kinds)
        orders = rng.permuted(np.tile(kinds.of(unseen), (size, 1)), axis=1)
        states.piles.stack(np.arange(size), orders, returned)
        states.round[:], states.seat[:], states.board[:] = turn.round, turn.seat, turn.board
        states.rolls[:], states.neutral_rolls[:] = rolls_of([turn.roll, turn.neutral_roll])
        states.held[:], states.neutral_held[:] = turn.held, turn.neutral_held
        states.money[:], states.cards_won[:] = turn.money, turn.cards_won
        for casino, cards in enumerate(prizes):
            states.prizes[:, casino, : len(cards)] = cards
        return states

    def grow(self, size: int) -> None:
        super().grow(size)
        self.piles.grow(size)

    def take(self, slots: Ints) -> Self:
        other = super().take(slots)
        other.piles = self.piles.take(slots)
        return other

    def start(self, slots: Ints, orders: Ints) -> None:
        """Starts new games. A row of `orders` has indexes into `rules.deck`, from the top down."""
        self.piles.stack(slots, self.piles.kinds.of(self.rules.deck)[orders])
        for array in (self.round, self.rolls, self.neutral_rolls, self.money, self.cards_won):
            array[slots] = 0
        self.over[slots] = False
        self.prizes[slots] = 0
        self._start_round(slots)

    def start_random(self, slots: Ints, rng: np.random.Generator) -> None:
        self.start(slots, rng.random((len(slots), len(self.rules.deck))).argsort())

    def throw(self, slots: Ints, dice: Ints) -> None:
        """Sets each mover's roll from as many of the packed `dice` as that seat holds."""
        hands = slots * self.rules.seats + self.seat[slots]
        held = self.held.take(hands)
        if not self.rules.neutral_dice:
            self.rolls[slots] = first_dice(dice, held)
        else:
            neutral_held = self.neutral_held.take(hands)
            self.neutral_rolls[slots] = rolls = first_dice(dice >> NEUTRAL_SHIFT, neutral_held)
            self.rolls[slots] = rolls + first_dice(dice, held - neutral_held)

    def throw_spare(self, slots: Ints, dice: Ints) -> None:
        """Places the spare neutral dice. Call this only for slots in which `spare_due` is set."""
        rolls = first_dice(dice >> NEUTRAL_SHIFT, self.rules.neutral_spare)
        self.board[slots, :, -1] = shown(rolls[:, None], np.arange(1, CASINOS + 1))
        self.spare_due[slots] = False

    def throw_random(self, slots: Ints, rng: np.random.Generator) -> None:
        """Throw with `rng`, so that a move is due."""
        if self.rules.neutral_spare and len(due := slots[self.spare_due[slots]]):
            self.throw_spare(due, random_dice(self.rules, len(due), rng))
        self.throw(slots, random_dice(self.rules, len(slots), rng))

    def apply(self, slots: Ints, moves: Moves) -> Ints:
        """Makes legal moves. Returns the slots whose round or game has just ended."""
        rules, (face, count, stop) = self.rules, moves
        seat, board = self.seat[slots], self.board.ravel()
        hands, casinos = slots * rules.seats + seat, (slots * CASINOS + face - 1) * rules.colours
        self.held.ravel()[hands] = left = self.held.take(hands) - count
        if rules.neutral_dice:
            neutral = shown(self.neutral_rolls[slots], face)
            board[casinos + rules.seats] += neutral
            self.neutral_held.ravel()[hands] -= neutral
            self.neutral_rolls[slots] = 0
            count = count - neutral
        board[casinos + seat] += count
        self.rolls[slots] = 0
        if rules.name == STANDARD:
            done = (stop | (left == 0)).nonzero()[0]
            slots, seat, left = slots[done], seat[done], left[done]
        if len(slots):
            slots = self._end_turn(slots, seat, left)
        if len(slots):
            (self._pay_notes if rules.classic else self._pay_cards)(slots)
            self._start_round(slots)
        return slots

    def outcome(self, slots: Ints, forfeited: Bools | None = None) -> tuple[Ints, Bools]:
        """The money, and who won, as `[game, seat]`. `forfeited` has that shape too."""
        money = self.money[slots]
        ties = self.cards_won[slots] if self.rules.classic else self.board[slots].sum(axis=1)
        merit = money * _TIE_BREAKS + ties
        if forfeited is not None:
            money[forfeited], merit[forfeited] = 0, -1
        return money, merit == merit.max(axis=1, keepdims=True, initial=0)

    def _end_turn(self, slots: Ints, seat: Ints, left: Ints) -> Ints:
        """Passes the turn on. Returns the slots whose round is over, as no seat has dice left."""
        rules, held = self.rules, self.held.ravel()
        if rules.classic:
            holders = (self.held.take(slots, axis=0) > 0) @ (1 << np.arange(rules.seats))
            following, ended = _next_holders(rules.seats)[holders, seat], holders == 0
        else:  # Each seat has one turn in a round.
            following = (seat + 1) % rules.seats
            ended = following == (self.round[slots] - 1) % rules.seats
            held[slots * rules.seats + seat] = 0
            if rules.shared_pool:
                ended |= left == 0
                held[slots * rules.seats + following] = left * ~ended
        self.seat[slots] = np.where(ended, seat, following)
        return slots.compress(ended)

    def _pay_cards(self, slots: Ints) -> None:
        cards = self.prizes.take(slots, axis=0)[..., 0].T.copy()
        won = sole_leaders(self.board.take(slots, axis=0).T.copy()) & (cards > 0)
        self._pay(slots, won * cards)
        self.prizes[slots, :, 0] = (cards * ~won.any(axis=0)).T

    def _pay_notes(self, slots: Ints) -> None:
        notes, seats = self.prizes.take(slots, axis=0), self.rules.seats
        claims, ranks = classic_claims(self.board.take(slots, axis=0).T.copy())
        highest = np.arange(0, notes.size, notes.shape[2]).reshape(-1, CASINOS).T
        claims, places = claims[:seats], highest + ranks[:seats]
        self._pay(slots, notes.take(places) * claims)
        notes.ravel()[places[claims]] = 0
        self.piles.put_under(slots, notes.reshape(len(slots), -1))
        self.prizes[slots] = 0

    def _pay(self, slots: Ints, cards: Ints) -> None:
        """`cards` is `[seat, casino, game]`."""
        self.money[slots] = self.money.take(slots, axis=0) + cards.sum(axis=1).T
        self.cards_won[slots] = self.cards_won.take(slots, axis=0) + (cards > 0).sum(axis=1).T

    def _start_round(self, slots: Ints) -> None:
        rules = self.rules
        self.over[slots] = last = self.round[slots] == self.last_round
        slots = slots[~last]
        if rules.classic:
            self.prizes[slots] = notes = self.piles.deal_notes(slots)
            dealt = notes[:, 0, 0] > 0
        else:
            cards = self.prizes.take(slots, axis=0)[..., 0].T.copy()
            self.piles.deal_cards(slots, cards)
            self.prizes[slots, :, 0], dealt = cards.T, cards.any(axis=0)
        self.over[slots] = ~dealt
        slots = slots[dealt]
        self.seat[slots] = starter = self.round[slots] % rules.seats
        self.round[slots] += 1
        self.board[slots] = 0
        self.held[slots] = _first_hands(rules.first_hands).take(starter, axis=0)
        if rules.neutral_dice:
            self.neutral_held[slots] = rules.neutral_per_seat
            self.spare_due[slots] = rules.neutral_spare > 0


@cache
def _first_hands(hands: tuple[tuple[int, ...], ...]) -> Ints:
    return np.array(hands, np.int8)


@cache
def _next_holders(seats: int) -> Ints:
    """Who moves next, as `[holders, seat]`. `holders` has a bit for each seat that holds dice."""
    holders = np.arange(1 << seats)[:, None, None]
    after = (np.arange(seats)[:, None] + np.arange(1, seats + 1)) % seats
    following: Ints = (np.arange(seats) + 1 + (holders >> after & 1).argmax(axis=2)) % seats
    return following
