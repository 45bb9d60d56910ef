"""Compares two bots, named as on the command line."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from croupier.clock import Clock
from croupier.errors import InputError, option
from croupier.rules import MAX_SEATS, ROUNDS, STANDARD, Rules
from croupier.text import keyword
from croupier_server.terms import Terms
from croupier_tournaments.api.progress import ProgressBar
from croupier_tournaments.api.running import pool_of
from croupier_tournaments.bots.resolve import Resolver, store_on_demand
from croupier_tournaments.bots.version import with_params
from croupier_tournaments.compare.comparison import Comparison
from croupier_tournaments.compare.result import ComparisonResult
from croupier_tournaments.compare.verdict import SequentialTest
from croupier_tournaments.config import DEFAULT_DB
from croupier_tournaments.config.bot import Params, Sandbox
from croupier_tournaments.config.validation import Settings, validated


class ComparisonInterrupt(KeyboardInterrupt):
    def __init__(self, result: ComparisonResult) -> None:
        self.result = result
        """So far."""


class _Checked(Settings):
    sandbox: Sandbox | None
    params: Params
    old_params: Params


def compare_bots(
    new: str | Path,
    old: str | Path,
    *,
    field: Sequence[str | Path] = (),
    seats: int | None = None,
    params: Mapping[str, Any] | None = None,
    old_params: Mapping[str, Any] | None = None,
    elo0: float = 0,
    elo1: float = 20,
    alpha: float = 0.05,
    beta: float = 0.05,
    max_deals: int = 20_000,
    luck: bool = True,
    seed: int | None = None,
    rules: str = STANDARD,
    rounds: int = ROUNDS,
    deck: Sequence[int] = (),
    pass_leftovers: bool = False,
    neutral_dice: bool = False,
    startup: float = Clock.startup,
    move: float = Clock.move,
    bank: float = Clock.bank,
    sandbox: str | None = None,
    workers: int | None = None,
    cluster: str | None = None,
    keep: bool = False,
    db: str | Path = DEFAULT_DB,
    progress: bool = True,
) -> ComparisonResult:
    """Plays paired deals until it is clear whether `new` is stronger than `old`.

    The keywords are the flags of `croupier compare`. A KeyboardInterrupt during play has the result
    so far as `result`.
    """
    if max_deals < 1:
        raise InputError(f"{option('max_deals')} must be 1 or more, not {max_deals}")
    given = {"sandbox": sandbox, "params": {**(params or {})}, "old_params": {**(old_params or {})}}
    checked = validated(_Checked, given, "compare")
    field = [field] if isinstance(field, str | Path) else field
    seats = min(MAX_SEATS, max(len(field), 1) + 1) if seats is None else seats
    chosen = Rules(keyword(rules), seats, rounds, tuple(deck), pass_leftovers, neutral_dice)
    terms = Terms(chosen, Clock(startup, move, bank))
    test = SequentialTest(elo0, elo1, alpha, beta)
    with store_on_demand(db) as registry:
        named = Resolver(registry, checked.sandbox).named
        first, second, *others = (named(str(bot)) for bot in (new, old, *field))
    first, second = with_params(first, checked.params), with_params(second, checked.old_params)
    comparison = Comparison(first, second, others, terms, test, seed, luck)
    try:
        with (
            pool_of(workers, cluster=cluster) as pool,
            ProgressBar(progress) as bar,
            ExitStack() as stack,
        ):
            pool.warm_up()
            store = None
            if keep:
                from croupier_tournaments.store import Store

                store = stack.enter_context(Store.open(db, create=True))
            comparison.play(pool, max_deals, store, lambda: bar.test(test), bar.note)
    except KeyboardInterrupt:
        raise ComparisonInterrupt(comparison.result()) from None
    return comparison.result()
