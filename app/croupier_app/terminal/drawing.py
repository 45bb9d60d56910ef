"""Draws a game with one line for each move, or draws a single position in full."""

from collections.abc import Iterable, Sequence
from itertools import zip_longest
from operator import add
from textwrap import indent

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from croupier.replay import PlayedMove
from croupier.rules import Rules
from croupier.state import Outcome
from croupier.text import printable
from croupier.throws import FACES
from croupier.turn import Turn
from croupier.wire import fault_name
from croupier_app.terminal.words import money, noted, placing, throw, who_won

_COLOURS = ("cyan", "yellow", "magenta", "green", "red")
_NAME_WIDTH = 14  # A move's line cuts longer names. The seat list and the result do not.


class Drawing:
    def __init__(self, console: Console, rules: Rules, names: Sequence[str]) -> None:
        self._console, self._rules = console, rules
        self._names = [printable(name) for name in names]
        self._styles = [*_COLOURS[: rules.seats], "bright_black"]
        self._round = 0
        name_width = min(_NAME_WIDTH, max(map(cell_len, self._names)))
        self._widths = 4, max(4, name_width + 2), 25 if rules.neutral_dice else 13, 12
        self._gap = " " if rules.colours <= 3 else ""
        dice_width = len(self._gap.join("." * rules.colours))
        self._casino_width = max(dice_width, *(len(money(card)) for card in rules.deck))

    def seats(self) -> None:
        self._print(Text("Seats: ") + Text(", ").join(map(self._seat, range(self._rules.seats))))

    def step(self, step: PlayedMove) -> None:
        """Prints a move and the board after it, with any round heading, forfeit or payout."""
        turn, move = step.turn, step.move
        if turn.round != self._round:
            self._begin_round(turn)
        self.forfeit(step)
        cells = [self._dice(dice) for dice in step.board]
        cells[move.face - 1].stylize("bold underline")
        number = Text(f"{step.number}{'*' * step.forced}")
        words = [number, self._seat(turn.seat), Text(throw(turn)), Text(placing(move))]
        self._line(words, cells, noted(step.note))
        self.payout(step)

    def forfeit(self, step: PlayedMove) -> None:
        if fault := step.fault:
            why = f" forfeits ({fault_name(fault.kind)}), and the referee makes its moves (*):"
            self._print(self._seat(fault.seat) + Text(why, "bold"))
            self._print(Text(indent(printable(fault.message).rstrip(), "    ")))
            if log := printable(fault.log_tail).rstrip():
                self._print(Text(f"    The end of its log:\n{indent(log, '    | ')}"))

    def payout(self, step: PlayedMove) -> None:
        if step.payouts is not None:
            self._by_seat("Paid", step.payouts)
            self._by_seat("Total", list(map(add, step.turn.money, step.payouts)))

    def position(self, turn: Turn) -> None:
        """Prints the prizes, the board, each seat's dice and money, and the current throw."""
        rules = self._rules
        rows = [[Text(str(word), "bold") for word in ("Casino", *FACES, "Holds", "Money")]]
        rows += [[Text("" if at else "Prize"), *row] for at, row in enumerate(_prize_rows(turn))]
        for colour, style in enumerate(self._styles[: rules.colours]):
            dice = [Text(str(casino[colour] or "."), style) for casino in turn.board]
            if colour < rules.seats:
                own = [Text(str(turn.held[colour])), Text(money(turn.money[colour]))]
                rows.append([self._seat(colour), *dice, *own])
            else:
                rows.append([Text("neutral", style), *dice])
        widths = [max(map(len, column)) for column in zip_longest(*rows, fillvalue=Text())]
        widths[0] = max(row[0].cell_len for row in rows)
        self._print(Text(f"\n  Round {turn.round} of {rules.rounds}"))
        for name, *cells in rows:
            padded = [Text(" " * (w - len(c))) + c for c, w in zip(cells, widths[1:], strict=False)]
            self._print(Text("  ").join([Text(), _fitted(name, widths[0]), *padded]))
        self._print(
            Text.assemble("  Throw of ", self._seat(turn.seat), ": ", (throw(turn), "bold"))
        )

    def outcome(self, outcome: Outcome) -> None:
        self._print(Text())
        self._by_seat("Final", outcome.money)
        self._print(Text(who_won(self._names, outcome.winners), "bold"))

    def _begin_round(self, turn: Turn) -> None:
        self._round = turn.round
        self._print(Text(f"\nRound {turn.round}", "bold"))
        headings = map(Text, ("Move", "Seat", "Throw", "Places"))
        self._line(list(headings), [Text(str(face), "bold") for face in FACES])
        for cards in _prize_rows(turn):
            self._line([Text()] * len(self._widths), cards)

    def _seat(self, seat: int) -> Text:
        return Text.assemble((f"{seat} {self._names[seat]}", self._styles[seat]))

    def _dice(self, dice: Sequence[int]) -> Text:
        counts = zip(dice, self._styles, strict=False)
        return Text(self._gap).join(Text(str(n), style) if n else Text(".") for n, style in counts)

    def _by_seat(self, what: str, amounts: Sequence[int]) -> None:
        parts = (self._seat(seat) + f" {money(amount)}" for seat, amount in enumerate(amounts))
        self._print(Text(f"{what + ':':7}") + Text(", ").join(parts))

    def _line(self, words: Sequence[Text], casinos: Iterable[Text], note: str = "") -> None:
        cells = [Text(" " * (self._casino_width - len(cell))) + cell for cell in casinos]
        self._print(
            Text(" ").join([*map(_fitted, words, self._widths), *cells]) + Text(note, "dim")
        )

    def _print(self, text: Text) -> None:
        text.rstrip()
        self._console.print(text, soft_wrap=True)


def _prize_rows(turn: Turn) -> list[list[Text]]:
    rows = zip_longest(*turn.prizes, fillvalue=0)
    return [[Text(money(card) if card else "") for card in row] for row in rows]


def _fitted(text: Text, width: int) -> Text:
    text = text.copy()
    text.truncate(width, overflow="ellipsis", pad=True)
    return text
