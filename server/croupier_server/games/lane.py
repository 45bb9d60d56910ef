"""A bot's place at the referee: the turns that wait for it, across its crashes and restarts."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Sequence

from croupier_server.games.admission import Admission
from croupier_server.games.batch import Batch
from croupier_server.games.blame import Blame
from croupier_server.games.meter import SleepAllowance
from croupier_server.games.offence import Offence
from croupier_server.games.outbox import Outbox
from croupier_server.games.recall import Recall
from croupier_server.games.seams import Dealer, Games, Life
from croupier_server.games.window import MAX_OPEN, Window
from croupier_server.log import Log
from croupier_server.program import Program
from croupier_server.terms import Terms


class Lane(ABC):
    """A bot's queue of turns. A launched bot has a lane for each seat, each with its own process,
    so that no process sees a deal twice."""

    own_clock = False
    """Whether this bot's clock may differ from that of its engine and its opponents."""

    def __init__(self, program: Program, terms: Terms, games: Games, blame: Blame) -> None:
        self.name, self.concurrency = program.name, program.concurrency
        self.max_batch = min(terms.batch, program.concurrency or terms.batch)
        self.remote, self.stdio = program.remote, program.protocol == "stdio"
        self.terms, self.games, self.blame = terms, games, blame
        self.log, self.sleep, self.outbox = Log(), SleepAllowance(), Outbox(terms.clock)
        self.window = Window(program, terms)
        self.admission = Admission(self.window)
        self.recall = Recall(terms, games, self, self._forfeit)
        self.link: Life | None = None
        """The bot's present process or connection, if it has one."""
        self.dealers: set[Dealer] = set()
        self.queue: list[int] = []
        self.out: Offence | None = None
        """Why the bot is out. It then forfeits the games that it still has."""
        self.closing = False
        self.hurried = False
        """If true, `close` gives the bot no time to exit by itself."""
        self.woken = asyncio.Event()
        """Set when there may be something to send, or the lane is closing."""

    @abstractmethod
    async def started(self) -> Offence | None:
        """Waits until the bot is first ready, or says why it did not start."""

    @abstractmethod
    async def close(self) -> None: ...

    @abstractmethod
    def on_ready(self, seconds: float) -> None:
        """Called when the bot is ready, with the time that its set-up took."""

    def tick(self) -> None:
        if self.link:
            self.link.tick()

    @property
    def awaited(self) -> bool:
        """Whether a game is waiting for this bot."""
        return self.has_turns or bool(self.link and self.link.open)

    @property
    def usual_batch(self) -> int:
        return min(self.terms.batch, self.window.size // self.terms.rules.seats)

    @property
    def has_turns(self) -> bool:
        return bool(self.queue or self.blame.suspects)

    def log_tail(self) -> str:
        return "" if self.out else self.log.tail()

    def join(self, dealer: Dealer) -> None:
        self.dealers.add(dealer)

    def seat(self, ids: Sequence[int]) -> None:
        self.admission.held_back.update(dict.fromkeys(ids, False))
        self.offer(self.admission.let_in())
        self.sleep.grant(len(ids), len(self.admission))

    def offer(self, ids: Sequence[int]) -> None:
        if not ids:
            return
        if self.out:
            self.games.forfeit(ids, self.out)
        else:
            self.queue += self.admission.admitted(ids) if self.admission.held_back else ids
            self.woken.set()

    def finish(self, ids: Sequence[int], results: Sequence[bytes]) -> None:
        self.outbox.add(ids, results)
        if self.out:  # nothing will read the results
            self.outbox.take(None)
        elif len(self.outbox.others) > MAX_OPEN:
            self.woken.set()
        self.recall.forgotten.difference_update(ids)
        self.blame.earn(len(ids))
        self.admission.finish(ids)
        self.use_room()

    def use_room(self) -> None:
        """Lets in the held-back games that now fit, and wakes the matches that wait to deal."""
        if self.admission.held_back:
            self.offer(self.admission.let_in())
        self.admission.call_dealers()

    def take(self, most: int) -> Batch | None:
        """The bot's next batch, if there is anything to send it.

        Results are sent only beside turns, since only a reply shows that the bot has read them.
        A suspect is sent alone, and so is the turn that pays for time that the bot owes.
        """
        blame, outbox = self.blame, self.outbox
        if self.closing:
            return self._batch(self.games, (), last) if (last := outbox.take(None)) else None
        turns, blame.asking_suspect = blame.suspects or self.queue, bool(blame.suspects)
        ids = turns[: 1 if blame.suspects or blame.owed else most]
        if not ids and len(outbox.others) <= MAX_OPEN:
            return None
        if earlier := self.recall.due_before(ids):
            outbox.begun.update(earlier)
            return self._batch(self.recall, earlier, outbox.take(0))
        del turns[: len(ids)]
        outbox.begun.update(ids)
        if results := outbox.take(len(ids)):
            self.use_room()
        return self._batch(self.games, ids, results)

    def debt_due(self, games: Games) -> float:
        """The seconds of an earlier failure that a reply in these games must pay for."""
        if not self.blame.owed or games is not self.games or self.blame.suspects:
            return 0.0
        self.log.note(f"this move also pays for the {self.blame.owed:.2f} s of that failure")
        return self.blame.collect()

    def answered_all(self, seconds: float) -> None:
        """Called when the bot has answered a whole batch, with the time that this took."""
        self.window.holds(len(self.outbox.begun))
        self.outbox.learn(seconds / (self.concurrency or 1))

    def forget_process(self) -> None:
        """Called when a process is lost. The next one will be asked the earlier turns again."""
        self.recall.start_over(self.outbox.begun)
        self.outbox = Outbox(self.terms.clock)
        self.sleep.grant(len(self.admission), len(self.admission))

    def recover(self, unanswered: Sequence[int], offence: Offence, mid_turn: bool) -> bool:
        """Called after a crash or a hang. Returns whether a game was forfeited for it."""
        blame = self.blame
        self.log.note(f"the bot {offence.message}")
        self.window.slow_down()
        if self.out:
            self.offer(unanswered)
            return False
        blame.unexplained = offence
        if blame.repeats(unanswered, mid_turn):
            culprit = blame.suspects[0]
        elif blame.excuse() or not self.has_turns:
            return False
        else:
            culprit = blame.suspects[-1] if blame.suspects else self.queue[0]
        blame.unexplained = None
        self._forfeit(culprit, offence, blame.collect())
        return True

    def start_smaller(self, unanswered: Sequence[int]) -> None:
        """Called when the bot ran out of memory with several games. No game is forfeited: they are
        all held back, and let in again as the new process is seen to have room."""
        self.admission.hold_all({*unanswered, *self.blame.suspects, *self.queue})
        self.queue, self.blame.suspects = [], []
        self.window.overflowed()
        self.use_room()

    def put_out(self, reason: Offence) -> None:
        if self.out:
            return
        self.out = reason
        for dealer in list(self.dealers):
            dealer.on_out(self.name, reason)
        self._offer_anew()

    def abort(self, error: BaseException) -> None:
        for dealer in self.dealers:
            dealer.abort(error)

    def _batch(self, games: Games, ids: Sequence[int], results: Sequence[bytes]) -> Batch:
        return Batch(games, self.terms.clock, ids, results, bool(self.concurrency))

    def _offer_anew(self) -> None:
        """Passes every turn that waits for the bot through `offer` again, which may forfeit it."""
        due = self.blame.suspects + self.queue + self.admission.take_due()
        self.queue, self.blame.suspects = [], []
        self.offer(due)

    def _forfeit(self, id: int, offence: Offence, seconds: float = 0.0) -> None:
        for turns in self.blame.suspects, self.queue:
            if id in turns:  # The turn is in neither list if the bot is out by now.
                turns.remove(id)
                self.games.forfeit([id], offence, seconds)
                return
