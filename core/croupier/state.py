"""A game in progress: the forward model. Chance is an input; nothing here is random by itself."""

from bisect import bisect
from collections.abc import Collection, Iterable
from functools import partial
from itertools import chain, repeat
from operator import add
from random import Random
from types import SimpleNamespace
from typing import NamedTuple, Self

from croupier.moves import CHOICES, LEGAL_MOVES, Move, refusal
from croupier.payout import PAID
from croupier.rules import CASINOS, CLASSIC_MINIMUM, STANDARD, Rules
from croupier.throws import NO_DICE, Roll, random_roll
from croupier.turn import FULL_TIME, Turn

Prizes = tuple[tuple[int, ...], ...]


class Outcome(NamedTuple):
    money: tuple[int, ...]
    winners: tuple[int, ...]


class State:
    """Alternate `throw` and `apply` until `over`. Read the attributes; do not change them.

    `order` is the deck from the top down. It defaults to `rules.deck`, unshuffled.
    """

    __slots__ = (
        *("_casinos", "_spare", "_unseen", "cards_won", "held", "legal", "money"),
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
        self.prizes: Prizes = ((),) * CASINOS
        self.money: tuple[int, ...] = (0,) * rules.seats
        self.cards_won = self.money
        self.returned: tuple[int, ...] = ()
        self.held = [0] * rules.seats
        self.neutral_held = [0] * rules.seats
        self._casinos: list[tuple[int, ...]] = []
        self._spare = 0
        self._unseen = rules.deck if order is None else tuple(order)
        self._start_round()

    @classmethod
    def from_turn(cls, turn: Turn, rng: Random | None = None) -> Self:
        """The turn's position. `rng` shuffles the unseen cards; without it they stay sorted."""
        state = cls.__new__(cls)
        state.rules = turn.rules
        state.round, state.seat, state.over, state._spare = turn.round, turn.seat, False, 0
        state.roll, state.neutral_roll, state.legal = turn.roll, turn.neutral_roll, turn.legal
        state.held, state.neutral_held = list(turn.held), list(turn.neutral_held)
        state._casinos = list(turn.board)
        state.prizes, state.money, state.cards_won = turn.prizes, turn.money, turn.cards_won
        state.returned, unseen = turn.returned, turn.unseen
        state._unseen = _shuffled(unseen, rng) if rng else unseen
        return state

    def copy(self) -> Self:
        other = self.__class__.__new__(self.__class__)
        other.rules, other._spare = self.rules, self._spare
        other.round, other.seat, other.over = self.round, self.seat, self.over
        other.roll, other.neutral_roll, other.legal = self.roll, self.neutral_roll, self.legal
        other.held, other.neutral_held = self.held[:], self.neutral_held[:]
        other._casinos = self._casinos[:]
        other._unseen, other.returned = self._unseen, self.returned
        other.prizes, other.money, other.cards_won = self.prizes, self.money, self.cards_won
        return other

    __copy__ = copy

    def __deepcopy__(self, _: object) -> Self:
        return self.copy()

    @property
    def board(self) -> tuple[tuple[int, ...], ...]:
        """Dice placed: `board[face - 1][seat]`. After the game, those of the last round."""
        return tuple(self._casinos)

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

    def turn(self, time_left: float = FULL_TIME) -> Turn:
        """What the seat to move is shown. Later moves do not change the returned Turn."""
        if self.roll is None:
            raise ValueError("there is no turn until the dice are thrown")
        fields = SimpleNamespace(
            seat=self.seat,
            round=self.round,
            roll=self.roll,
            neutral_roll=self.neutral_roll,
            held=tuple(self.held),
            neutral_held=tuple(self.neutral_held),
            board=sum(self._casinos, ()),
            prizes=sum(self.prizes, ()),
            prize_counts=tuple(map(len, self.prizes)),
            money=self.money,
            cards_won=self.cards_won,
            unseen=self.unseen,
            returned=self.returned,
            time_left=time_left,
        )
        return Turn(self.rules, fields)

    def throw(self, own: Roll, neutral: Roll = NO_DICE) -> None:
        """Supply the throw that `to_throw` asks for.

        Spare neutral dice (three seats) go straight to the board, and another throw is due.
        """
        if self.roll is not None or self.over:
            raise ValueError("no throw is due: " + ("game over" if self.over else "a move is"))
        legal_moves = LEGAL_MOVES[self.rules.name]
        legal_moves[own], legal_moves[neutral]  # The look-up refuses what is not a roll.
        if (sum(own), sum(neutral)) != self.to_throw:
            raise ValueError(f"the throw must have {self.to_throw} own and neutral dice")
        if self._spare:
            self._casinos = [(0,) * self.rules.seats + (dice,) for dice in bytes(neutral)]
            self._spare = 0
        else:
            self.roll = tuple(map(add, own, neutral)) if any(neutral) else own
            self.neutral_roll, self.legal = neutral, legal_moves[self.roll]

    def throw_random(self, rng: Random) -> None:
        """Throw with `rng`, so that a move is due."""
        rules = self.rules
        if self.roll is None and not (self.over or rules.neutral_dice):  # this roll needs no checks
            choices, thresholds = CHOICES[rules.name][self.held[self.seat]]
            self.roll, self.legal = choices[bisect(thresholds, rng.random())]
            return
        self.throw(*(random_roll(dice, rng) for dice in self.to_throw))
        if self.roll is None:
            self.throw_random(rng)

    def apply(self, move: Move) -> None:
        """Make a move. The last move of a round also pays out and deals the next round."""
        try:
            face, count, stop = self.legal[self.legal.index(move)]  # in plain integers
        except ValueError:
            raise refusal(move, self.roll, self.rules.name) from None
        rules, seat = self.rules, self.seat
        dice = [*self._casinos[face - 1]]
        if neutral := self.neutral_roll[face - 1]:
            dice[rules.seats] += neutral
            self.neutral_held[seat] -= neutral
        dice[seat] += count - neutral
        self._casinos[face - 1] = tuple(dice)
        self.held[seat] = left = self.held[seat] - count
        self.roll, self.legal = None, ()
        if stop or not left or rules.name != STANDARD:
            self._end_turn()

    def outcome(self, forfeited: Collection[int] = ()) -> Outcome:
        """The money and the winners. A seat in `forfeited` scores nothing and cannot win."""
        if not self.over:
            raise ValueError("the game is not over")
        money, contenders = self.money, range(self.rules.seats)
        if forfeited:
            money = tuple([0 if seat in forfeited else won for seat, won in enumerate(money)])
        winners = [s for s in contenders if money[s] == max(money) and s not in forfeited]
        if len(winners) > 1:
            best = max(map(self._tie_break, winners))
            winners = [seat for seat in winners if self._tie_break(seat) == best]
        return Outcome(money, tuple(winners))

    def _tie_break(self, seat: int) -> int:
        if self.rules.classic:
            return self.cards_won[seat]
        return sum(dice[seat] for dice in self._casinos)

    def _end_turn(self) -> None:
        rules, held, seat = self.rules, self.held, self.seat
        following = (seat + 1) % rules.seats
        if not rules.classic:  # Each seat has one turn in a round.
            if rules.shared_pool and following != (self.round - 1) % rules.seats:
                held[following] = held[seat]
            held[seat] = 0
        if any(held):
            while not held[following]:
                following = (following + 1) % rules.seats
            self.seat = following
        else:
            self._pay_out()
            self._start_round()

    def _pay_out(self) -> None:
        classic, neutral = self.rules.classic, self.rules.seats
        money, cards_won, prizes = [*self.money], [*self.cards_won], [*self.prizes]
        for casino, takers in enumerate(map(PAID[classic].__getitem__, self._casinos)):
            cards = prizes[casino]
            if classic:
                for card, taker in zip(cards, chain(takers, repeat(neutral)), strict=False):
                    if taker == neutral:  # Notes won by neutral dice, or by nobody, go back.
                        self.returned += (card,)
                    else:
                        money[taker] += card
                        cards_won[taker] += 1
                prizes[casino] = ()
            elif takers and cards:
                money[takers[0]] += cards[0]
                cards_won[takers[0]] += 1
                prizes[casino] = ()
        self.money, self.cards_won, self.prizes = tuple(money), tuple(cards_won), tuple(prizes)

    def _start_round(self) -> None:
        rules = self.rules
        if self.round < rules.rounds:
            self.prizes = self._deal_notes() if rules.classic else self._deal_cards()
        if self.round == rules.rounds or not any(self.prizes):
            self.over = True
            return
        self.seat = self.round % rules.seats
        self.round += 1
        self._casinos = [(0,) * rules.colours] * CASINOS
        self.held = list(rules.first_hands[self.seat])
        if rules.neutral_dice:
            self._spare = rules.neutral_spare
            self.neutral_held = [rules.neutral_per_seat] * rules.seats

    def _deal_cards(self) -> Prizes:
        """Deals a card to each casino that has none, while the cards last."""
        pile, dealt, prizes = self._unseen, 0, []
        for cards in self.prizes:
            if not cards:
                cards, dealt = pile[dealt : dealt + 1], dealt + 1
            prizes.append(cards)
        self._unseen = pile[dealt:]
        return tuple(prizes)

    def _deal_notes(self) -> Prizes:
        """Deals to each casino until it holds CLASSIC_MINIMUM. Returned notes are dealt last."""
        pile, dealt, prizes = self._unseen + self.returned, 0, []
        for _ in range(CASINOS):
            first = dealt
            while sum(pile[first:dealt]) < CLASSIC_MINIMUM and dealt < len(pile):
                dealt += 1
            prizes.append(tuple(sorted(pile[first:dealt], reverse=True)))
        self.returned = self.returned[max(0, dealt - len(self._unseen)) :]
        self._unseen = self._unseen[dealt:]
        return tuple(prizes)


def _shuffled(cards: tuple[int, ...], rng: Random) -> tuple[int, ...]:
    """Shuffles by sorting on random keys, which takes a third of the time of `rng.sample`."""
    lots = iter(rng.random, None)
    return tuple(sorted(cards, key=partial(next, lots)))
