"""A game played on a deal's dice, with its history."""

from croupier.dice import SPARE, Deal
from croupier.moves import Move, forfeit_move
from croupier.rules import Rules
from croupier.state import Outcome, State
from croupier.throws import NO_DICE


class Game:
    """Throws the dice automatically, so a move is always due until `state.over`.

    The history is kept in flat lists, much as in a `GameRecord`.
    """

    def __init__(self, rules: Rules, deal: Deal) -> None:
        self.deal = deal
        self.state = State(rules, deal.shuffled(rules.deck))
        self.movers: list[int] = []
        self.moves: list[int] = []
        """Three items for each move: face, count and stop."""
        self.rolls: list[int] = []
        self.neutral_rolls: list[int] = []
        self.round_starts: list[int] = []
        """The index of each round's first move."""
        self.prizes: list[tuple[int, ...]] = []
        """Each casino's cards, round after round."""
        self.purses: list[int] = []
        """Each seat's money as a round starts, round after round."""
        self.forfeits: dict[int, int] = {}
        """Maps a seat that forfeited to the index of the first move that was made on its behalf."""
        self._round = 0
        self._thrown: list[int] = []
        self._throw()

    def play(self, move: Move) -> None:
        """Make one move, and throw for the next."""
        state = self.state
        seat = state.seat
        state.apply(move)
        self.movers.append(seat)
        self.moves += move
        if not state.over:
            self._throw()

    def forfeit(self) -> None:
        """Marks the seat to move as forfeited. `play_forfeited` then makes that seat's moves."""
        self.forfeits[self.state.seat] = len(self.movers)

    def play_forfeited(self) -> None:
        """Move for seats that forfeited, until another is to move or the game is over."""
        while not self.state.over and self.state.seat in self.forfeits:
            self.play(forfeit_move(self.state.legal))

    def outcome(self) -> Outcome:
        return self.state.outcome(self.forfeits)

    def _throw(self) -> None:
        state = self.state
        if state.round != self._round:
            self._start_round()
        seat = state.seat
        number = self._thrown[seat]
        self._thrown[seat] = number + 1
        own, neutral = state.to_throw
        throw = self._round, seat, number
        neutral_roll = self.deal.roll(*throw, neutral, neutral=True) if neutral else NO_DICE
        state.throw(self.deal.roll(*throw, own), neutral_roll)
        self.rolls += state.roll or ()
        if state.rules.neutral_dice:
            self.neutral_rolls += state.neutral_roll

    def _start_round(self) -> None:
        state = self.state
        self._round, self._thrown = state.round, [0] * state.rules.seats
        self.round_starts.append(len(self.movers))
        self.prizes += state.prizes
        self.purses += state.money
        if spare := state.rules.neutral_spare:
            state.throw(NO_DICE, self.deal.roll(state.round, SPARE, 0, spare, neutral=True))
