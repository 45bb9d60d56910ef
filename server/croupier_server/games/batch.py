"""A batch for a bot: which of its turns are still open, and what each answer is charged."""

from collections.abc import Sequence

from croupier.clock import Clock
from croupier.wire import MAX_NOTE
from croupier_server.games.offence import BreachError, Offence
from croupier_server.games.seams import Games, SentMoves


class Batch:
    """The turns that a bot was sent together. For each reply, call `add`, `charge` and `judge`.

    A bot works through its turns one after another, so a reply's time is split over its answers. If
    the bot is `concurrent`, each turn has a clock of its own, which began with the batch.
    """

    def __init__(
        self,
        games: Games,
        clock: Clock,
        ids: Sequence[int] = (),
        results: Sequence[bytes] = (),
        concurrent: bool = False,
    ) -> None:
        self.games = games
        """The real games, or the lane's `Recall`."""
        self.ids, self.results, self.open = ids, results, set(ids)
        self.seconds = 0.0
        """The time that the bot has used since it was sent the batch."""
        self._clock, self._concurrent = clock, concurrent
        # The answers that have not been judged yet, and the time that they are to share:
        self._answered: list[int] = []
        self._moves: list[SentMoves] = []
        self._failures: list[tuple[int, Offence]] = []
        self._due = 0.0

    def add(
        self,
        moves: SentMoves,
        failures: Sequence[tuple[int, Offence]],
        notes: Sequence[tuple[int, str]],
    ) -> int:
        """Returns how many turns the reply answers. Raises BreachError unless all were open."""
        answered = [*moves.ids, *(id for id, _ in failures)] if failures else moves.ids
        if self.open and len(self.open) == len(self.ids) and answered == self.ids:
            ids, self.open = self.open, set()  # Most replies answer the whole batch, in order.
        else:
            ids = self._checked(answered)
            self.open -= ids
        for id, text in notes:
            if id in ids and text:
                self.games.note(id, text[:MAX_NOTE])
        self._answered += answered
        self._moves.append(moves)
        self._failures += failures
        return len(ids)

    def charge(self, seconds: float, turns: int, owed: float) -> None:
        """Adds the cost of a reply that took `seconds` to answer `turns`, and `owed` seconds from
        an earlier failure. `judge` then shares that time among the answers."""
        self.seconds += seconds
        self._due += owed + (self.seconds * turns if self._concurrent else seconds)

    def judge(self, may_wait: bool) -> None:
        """Plays the answers in hand. They share their time equally, unless that would put one of
        them over its clock and a share in proportion to their time left would not."""
        if not (ids := self._answered):
            return
        games, share, uneven = self.games, self._due / len(ids), {}
        if share > self._clock.move and not self._concurrent:
            left = {id: games.time_left(id) for id in ids}
            if share > min(left.values()):
                if (used := self._due / sum(left.values())) < 1:
                    uneven = {id: used * seconds for id, seconds in left.items()}
                elif may_wait:
                    # Time is read when a reply is handled, so on a busy machine it includes work
                    # on turns that are still open. These answers wait to share it with those.
                    return
        replies, failures = self._moves, self._failures
        self._answered, self._moves, self._failures, self._due = [], [], [], 0.0
        for id, offence in failures:
            games.forfeit([id], offence, uneven.get(id, share))
        for moves in replies:
            if uneven:
                for id, face, count, stop in zip(*moves, strict=True):
                    games.play(SentMoves([id], [face], [count], [stop]), uneven[id])
            elif moves.ids:
                games.play(moves, share)

    def _checked(self, answered: Sequence[int]) -> set[int]:
        if not answered:
            raise BreachError("sent a Moves message with no move in it")
        if len(ids := self.open.intersection(answered)) == len(answered):
            return ids
        if (stray := next((id for id in answered if id not in ids), None)) is None:
            raise BreachError("answered the same turn twice")
        raise BreachError(f"answered game {stray}, in which it has no open turn")
