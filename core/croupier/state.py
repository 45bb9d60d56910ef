"""A game in progress: the forward model. Chance is an input; nothing here is random by itself."""

from collections.abc import Collection, Iterable
from itertools import chain
from operator import add
from random import Random
from types import SimpleNamespace
from typing import NamedTuple, Self

from croupier.moves import LEGAL_MOVES, Move, refusal
from croupier.payout import paid_colours
from croupier.rules import CASINOS, DICE, STANDARD, Rules
from croupier.throws import NO_DICE, Roll, random_roll
from croupier.turn import Turn, by_casino

CLASSIC_MINIMUM = 50_000  # "classic" deals to a casino until it holds this much


class Outcome(NamedTuple):
    money: tuple[int, ...]
    winners: tuple[int, ...]


class State:
    """Alternate `throw` and `apply` until `over`. Read the attributes; do not change them.

    `order` is the deck from the top down. It defaults to `rules.deck`, unshuffled.
    """

    __slots__ = (
        *("cells", "_legal_moves", "_spare", "_unseen", "cards_won", "held", "legal", "money"),
        *("neutral_held", "neutral_roll", "over", "prizes", "returned", "roll", "round", "rules"),
        "seat",
    )

    def __init__(self, rules: Rules, order: Iterable[int] | None = None) -> None:
        self.rules = rules
        self.round = 0
        self.seat = 0
        self.over = False
        self.roll: Roll | None = None
        """The throw that waits for a move; None when dice are to be thrown."""
        self.legal: tuple[Move, ...] = ()
        self.neutral_roll = NO_DICE
        self.prizes: tuple[tuple[int, ...], ...] = ((),) * CASINOS
        self.money: tuple[int, ...] = (0,) * rules.seats
        self.cards_won = self.money
        self.returned: tuple[int, ...] = ()
        self.held = bytearray()
        self.neutral_held = bytearray()
        self.cells = bytearray()  # [(casino - 1) * colours + colour], as on the wire
        self._spare = 0
        self._unseen = rules.deck if order is None else tuple(order)
        self._legal_moves = LEGAL_MOVES[rules.name]
        self._start_round()

    @classmethod
    def from_turn(cls, turn: Turn, rng: Random | None = None) -> Self:
        """The turn's position. `rng` shuffles the unseen cards; without it they stay sorted."""
        state = cls.__new__(cls)
        state.rules, state._legal_moves = turn.rules, LEGAL_MOVES[turn.rules.name]
        state.round, state.seat, state.over, state._spare = turn.round, turn.seat, False, 0
        state.roll, state.neutral_roll, state.legal = turn.roll, turn.neutral_roll, turn.legal
        state.held, state.neutral_held = bytearray(turn.held), bytearray(turn.neutral_held)
        state.cells = bytearray(chain.from_iterable(turn.board))
        state.prizes, state.money, state.cards_won = turn.prizes, turn.money, turn.cards_won
        state.returned, unseen = turn.returned, turn.unseen
        state._unseen = tuple(rng.sample(unseen, len(unseen))) if rng else unseen
        return state

    def copy(self) -> Self:
        other = self.__class__.__new__(self.__class__)
        other.rules, other._legal_moves, other._spare = self.rules, self._legal_moves, self._spare
        other.round, other.seat, other.over = self.round, self.seat, self.over
        other.roll, other.neutral_roll, other.legal = self.roll, self.neutral_roll, self.legal
        other.held, other.neutral_held = self.held[:], self.neutral_held[:]
        other.cells, other._unseen, other.returned = self.cells[:], self._unseen, self.returned
        other.prizes, other.money, other.cards_won = self.prizes, self.money, self.cards_won
        return other

    __copy__ = copy

    @property
    def board(self) -> tuple[tuple[int, ...], ...]:
        """Dice placed: `board[face - 1][seat]`. After the game, those of the last round."""
        return by_casino(self.cells, self.rules.colours)

    @property
    def unseen(self) -> tuple[int, ...]:
        return tuple(sorted(self._unseen))

    @property
    def to_throw(self) -> tuple[int, int]:
        """How many dice the next throw has: the seat's own, and neutral ones."""
        if self._spare:
            return 0, self._spare
        neutral = self.neutral_held[self.seat]
        return self.held[self.seat] - neutral, neutral

    def turn(self) -> Turn:
        """What the seat to move is shown. Later moves do not change it."""
        if self.roll is None:
            raise ValueError("there is no turn until the dice are thrown")
        fields = SimpleNamespace(
            seat=self.seat,
            round=self.round,
            roll=self.roll,
            neutral_roll=self.neutral_roll,
            held=bytes(self.held),
            neutral_held=bytes(self.neutral_held),
            board=bytes(self.cells),
            prizes=sum(self.prizes, ()),
            prize_counts=tuple(map(len, self.prizes)),
            money=self.money,
            cards_won=self.cards_won,
            unseen=self.unseen,
            returned=self.returned,
        )
        return Turn(self.rules, fields)

    def throw(self, own: Roll, neutral: Roll = NO_DICE) -> None:
        """Supply the throw that `to_throw` asks for.

        Spare neutral dice (three seats) go straight to the board, and another throw is due.
        """
        if self.roll is not None or self.over:
            raise ValueError("no throw is due: " + ("game over" if self.over else "a move is"))
        legal = self._legal_moves[own]
        if neutral is NO_DICE and not self.rules.neutral_dice and sum(own) == self.held[self.seat]:
            self.roll, self.legal = own, legal
            return
        self._legal_moves[neutral]  # refuses what is not a roll
        if (sum(own), sum(neutral)) != self.to_throw:
            raise ValueError(f"the throw must have {self.to_throw} own and neutral dice")
        if self._spare:
            self.cells[self.rules.seats :: self.rules.colours] = bytes(neutral)
            self._spare = 0
        else:
            self.roll, self.neutral_roll = tuple(map(add, own, neutral)), neutral
            self.legal = self._legal_moves[self.roll]

    def throw_random(self, rng: Random) -> None:
        """Throw with `rng`, so that a move is due."""
        if not self.rules.neutral_dice:
            self.throw(random_roll(self.held[self.seat], rng))
            return
        self.throw(*(random_roll(dice, rng) for dice in self.to_throw))
        if self.roll is None:
            self.throw_random(rng)

    def apply(self, move: Move) -> None:
        """Make a move. The round's last one also pays out and deals the next round."""
        if move not in self.legal:
            raise refusal(move, self.roll, self.rules.name)
        face, count, stop = move
        rules, seat = self.rules, self.seat
        casino = (face - 1) * rules.colours
        if neutral := self.neutral_roll[face - 1]:
            self.cells[casino + rules.seats] += neutral
            self.neutral_held[seat] -= neutral
        self.cells[casino + seat] += count - neutral
        self.held[seat] = left = self.held[seat] - count
        self.roll, self.legal = None, ()
        if stop or not left or rules.name != STANDARD:
            self._end_turn()

    def outcome(self, forfeited: Collection[int] = ()) -> Outcome:
        """The money and the winners. A seat in `forfeited` scores nothing and cannot win."""
        if not self.over:
            raise ValueError("the game is not over")
        rules = self.rules
        seats = [seat for seat in range(rules.seats) if seat not in forfeited]
        scores = [
            (
                self.money[seat],
                self.cards_won[seat] if rules.classic else sum(self.cells[seat :: rules.colours]),
            )
            for seat in seats
        ]
        best = max(scores, default=None)
        return Outcome(
            tuple([0 if seat in forfeited else won for seat, won in enumerate(self.money)]),
            tuple([seat for seat, score in zip(seats, scores, strict=True) if score == best]),
        )

    def _end_turn(self) -> None:
        rules, held, seat = self.rules, self.held, self.seat
        if not rules.classic:  # one turn a round
            following = (seat + 1) % rules.seats
            if rules.shared_pool and following != (self.round - 1) % rules.seats:
                held[following] = held[seat]
            held[seat] = 0
        if any(held):
            seat = (seat + 1) % rules.seats
            while not held[seat]:
                seat = (seat + 1) % rules.seats
            self.seat = seat
        else:
            self._pay_out()
            self._start_round()

    def _pay_out(self) -> None:
        rules, colours = self.rules, self.rules.colours
        money, cards_won, prizes = list(self.money), list(self.cards_won), list(self.prizes)
        for casino, cards in enumerate(prizes):
            dice = self.cells[casino * colours : (casino + 1) * colours]
            paid = paid_colours(dice, rules.classic)
            if rules.classic:
                prizes[casino] = ()
                takers = paid + [rules.seats] * len(cards)  # the rest goes as the neutral's does
                for card, taker in zip(cards, takers, strict=False):
                    if taker == rules.seats:
                        self.returned += (card,)
                    else:
                        money[taker] += card
                        cards_won[taker] += 1
            elif paid and cards:
                prizes[casino] = ()
                money[paid[0]] += cards[0]
                cards_won[paid[0]] += 1
        self.money, self.cards_won, self.prizes = tuple(money), tuple(cards_won), tuple(prizes)

    def _start_round(self) -> None:
        rules = self.rules
        if self.round < rules.rounds:
            self._deal()
        if self.round == rules.rounds or not any(self.prizes):
            self.over = True
            return
        self.seat = self.round % rules.seats
        self.round += 1
        self.cells = bytearray(CASINOS * rules.colours)
        self._spare = rules.neutral_spare
        self.neutral_held = bytearray([rules.neutral_per_seat] * rules.seats)
        if rules.shared_pool:
            self.held = bytearray(rules.seats)
            self.held[self.seat] = DICE
        else:
            self.held = bytearray([DICE + rules.neutral_per_seat] * rules.seats)

    def _deal(self) -> None:
        enough = CLASSIC_MINIMUM if self.rules.classic else 1
        pile, dealt, prizes = self._unseen + self.returned, 0, list(self.prizes)
        for casino, cards in enumerate(prizes):
            total = sum(cards)
            while total < enough and dealt < len(pile):
                cards += (pile[dealt],)
                total += pile[dealt]
                dealt += 1
            prizes[casino] = tuple(sorted(cards, reverse=True)) if len(cards) > 1 else cards
        self.returned = self.returned[max(0, dealt - len(self._unseen)) :]
        self._unseen, self.prizes = self._unseen[dealt:], tuple(prizes)
