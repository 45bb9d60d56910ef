"""Which of a lane's games its bot may be asked about."""

from collections.abc import Sequence

from croupier_server.games.seams import Dealer
from croupier_server.games.window import Window


class Admission:
    """Keeps the games that a process holds within its window.

    A game is held back if it was dealt and the window has no room for it. Every lane lets its
    oldest games in first, so two lanes never wait for each other.
    """

    def __init__(self, window: Window) -> None:
        self.open: dict[int, None] = {}
        """The games that have been let in, oldest first."""
        self.held_back: dict[int, bool] = {}
        """The games that are not let in yet, each with whether it is this bot's turn there."""
        self.waiting: dict[Dealer, None] = {}
        """The matches that have more to deal, and found no room."""
        self._window = window

    def __len__(self) -> int:
        return len(self.open) + len(self.held_back)

    def room(self, dealer: Dealer, games_a_deal: int, untold: int) -> int:
        """How many more deals fit, given that the bot still holds `untold` finished games. If no
        deal fits, the dealer's `on_room` is called when it should ask again."""
        free = self._window.size - len(self) - untold
        if not (deals := max(free // games_a_deal, 0 if self.open else 1)):
            self.waiting[dealer] = None
        return deals

    def admitted(self, ids: Sequence[int]) -> Sequence[int]:
        """Of these turns, the ones in open games. `let_in` returns the rest when they fit."""
        self.held_back.update({id: True for id in ids if id in self.held_back})
        return [id for id in ids if id not in self.held_back]

    def finish(self, ids: Sequence[int]) -> None:
        for id in ids:
            (self.open if id in self.open else self.held_back).pop(id)
        self._window.finished(len(ids), len(self.open))

    def let_in(self) -> list[int]:
        """Opens as many games as fit, and returns those in which it is this bot's turn."""
        ids = list(self.held_back)[: max(0, self._window.fits - len(self.open))]
        self.open.update(dict.fromkeys(ids))
        self._window.opened(len(self.open))
        return [id for id in ids if self.held_back.pop(id)]

    def hold_all(self, due: set[int]) -> None:
        """Holds back the open games too. In those that are `due`, it is this bot's turn."""
        self.held_back = {id: id in due for id in self.open} | self.held_back
        self.open = {}

    def take_due(self) -> list[int]:
        """Removes and returns the turns that wait in held-back games."""
        due = [id for id, is_due in self.held_back.items() if is_due]
        self.held_back = dict.fromkeys(self.held_back, False)
        return due

    def call_dealers(self) -> None:
        waiting, self.waiting = self.waiting, {}
        for dealer in waiting:
            dealer.on_room()
