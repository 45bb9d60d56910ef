"""Adds the luck to stored games that were played without it."""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future
from itertools import groupby, islice

from croupier_server.terms import Terms
from croupier_tournaments.runner.pool import Pool
from croupier_tournaments.runner.task import Job, Report, Task
from croupier_tournaments.store import Store, Tournament
from croupier_tournaments.store.matches import StoredMatch
from croupier_tournaments.sums.luck import Luck, merged
from croupier_tournaments.sums.part import pack

_GAMES_A_TASK = 256


def add_luck(store: Store, tournament: Tournament, pool: Pool) -> Iterator[tuple[int, int]]:
    """Yields how many games are done, and of how many, if there are any to do.

    No game of the tournament may be in play. Each match is stored as soon as it is done.
    """
    lacking = [m for m in store.matches(tournament) if not m.tally.luck_of(m.deals)]
    seats, done = tournament.rules.seats, 0
    total = seats * sum(match.deals for match in lacking)
    sums: defaultdict[int, Luck | None] = defaultdict(lambda: None)
    if lacking:
        yield done, total
    for match, wins in _by_match(_worked_out(store, tournament, pool, lacking)):
        sums[match.id] = luck = merged(sums[match.id], Luck.of(wins))
        if luck and luck.covers(match.deals):
            store.set_luck(match, luck)
        done += seats * len(wins)
        yield done, total


def _by_match(
    deals: Iterable[list[tuple[StoredMatch, list[int]]]],
) -> Iterator[tuple[StoredMatch, list[list[int]]]]:
    for task in deals:
        for match, its in groupby(task, key=lambda deal: deal[0]):
            yield match, [wins for _, wins in its]


def _worked_out(
    store: Store, tournament: Tournament, pool: Pool, matches: Iterable[StoredMatch]
) -> Iterator[list[tuple[StoredMatch, list[int]]]]:
    """Task by task: each deal's match, and its adjusted wins."""
    deals = (
        (match, [pack(game.record) for game in games])  # reading it names a damaged game
        for match in matches
        for _, games in groupby(store.games_of(match), key=lambda game: game.row.number)
    )
    terms, size = Terms(tournament.rules, tournament.clock), _GAMES_A_TASK // tournament.rules.seats
    idle = deque(range(pool.workers))
    busy: deque[tuple[int, tuple[StoredMatch, ...], Future[Report]]] = deque()
    while True:
        while idle and (batch := list(islice(deals, size))):
            worker, (owners, packed) = idle.popleft(), zip(*batch, strict=True)
            task = Task(Job.LUCK, terms, {}, b"", resident=0, stored=packed)
            busy.append((worker, owners, pool.submit(task, worker, lambda news: None)))
        if not busy:
            return
        worker, owners, future = busy.popleft()
        yield list(zip(owners, future.result().adjusted_wins, strict=True))
        idle.append(worker)
