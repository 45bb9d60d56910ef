"""Compares two bots, named as on the command line."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from croupier.errors import InputError, option
from croupier.rules import MAX_SEATS
from croupier_tournaments.api.game import choose_game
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
        """The result of the deals that had been played."""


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
    for_file: str | Path | None = None,
    rules: str | None = None,
    rounds: int | None = None,
    deck: Sequence[int] | None = None,
    pass_leftovers: bool | None = None,
    neutral_dice: bool | None = None,
    startup: float | None = None,
    move: float | None = None,
    bank: float | None = None,
    sandbox: str | None = None,
    workers: int | None = None,
    cluster: str | None = None,
    keep: bool = False,
    db: str | Path = DEFAULT_DB,
    progress: bool = True,
) -> ComparisonResult:
    """Plays paired deals until it is clear whether `new` is stronger than `old`.

    The keywords are the flags of `croupier compare`, and `for_file` is its --for. A setting of the
    game that is None comes from `for_file` or from a bot's bot.toml, or else has its default. A
    KeyboardInterrupt during play carries the result so far in its `result` attribute.
    """
    if max_deals < 1:
        raise InputError(f"{option('max_deals')} must be 1 or more, not {max_deals}")
    given = {"sandbox": sandbox, "params": {**(params or {})}, "old_params": {**(old_params or {})}}
    checked = validated(_Checked, given, "compare")
    field = [field] if isinstance(field, str | Path) else field
    test = SequentialTest(elo0, elo1, alpha, beta)
    with store_on_demand(db) as registry:
        resolver = Resolver(registry, checked.sandbox)
        game = choose_game(
            resolver.manifests(str(new), str(old)),
            Path(for_file) if for_file else None,
            rules=rules,
            seats=seats,
            rounds=rounds,
            deck=deck,
            pass_leftovers=pass_leftovers,
            neutral_dice=neutral_dice,
            startup=startup,
            move=move,
            bank=bank,
        )
        if field and "seats" not in game.named:
            game = game.with_seats(min(MAX_SEATS, len(field) + 1), "with seats for the field")
        first, second, *others = (resolver.named(str(bot)) for bot in (new, old, *field))
    first, second = with_params(first, checked.params), with_params(second, checked.old_params)
    comparison = Comparison(first, second, others, game.terms, test, seed, luck)
    try:
        with (
            pool_of(workers, cluster=cluster) as pool,
            ProgressBar(progress) as bar,
            ExitStack() as stack,
        ):
            bar.note(game.announcement())
            pool.warm_up()
            store = None
            if keep:
                from croupier_tournaments.store import Store

                store = stack.enter_context(Store.open(db, create=True))
            comparison.play(pool, max_deals, store, lambda: bar.test(test), bar.note)
    except KeyboardInterrupt:
        raise ComparisonInterrupt(comparison.result()) from None
    return comparison.result()
