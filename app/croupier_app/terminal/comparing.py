"""A comparison at the terminal: its progress on stderr, and its result."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from textwrap import indent

from rich.live import Live
from rich.text import Text

from croupier_app.terminal.output import console, note, say
from croupier_app.terminal.words import counted, rules_in_words
from croupier_tournaments.compare.comparison import Comparison
from croupier_tournaments.compare.sprt import Decision, Sprt

_SECONDS_BETWEEN_LINES = 10
_GAUGE = 21  # characters


@contextmanager
def progress(test: Sprt) -> Iterator[Callable[[], None]]:
    """Gives a function that shows where the test stands: in place, or in a line now and then."""
    if sys.stderr.isatty():
        stderr = console(stderr=True)
        with Live(Text("Starting"), console=stderr, transient=True, redirect_stdout=False) as live:
            yield lambda: live.update(Text(_status(test)))
        return
    due = 0.0

    def now_and_then() -> None:
        nonlocal due
        if test.deals and time.monotonic() >= due:
            due = time.monotonic() + _SECONDS_BETWEEN_LINES
            note(_status(test))

    yield now_and_then


def _status(test: Sprt) -> str:
    (lower, upper), (elo, low, high) = test.bounds, test.difference
    at = round((_GAUGE - 1) * min(1, max(0, (test.llr - lower) / (upper - lower))))
    gauge = f"no [{'-' * at}#{'-' * (_GAUGE - 1 - at)}] yes"
    return f"Stronger? {gauge} {counted(test.deals, 'deal')}, {elo:+.0f} ({low:+.0f}..{high:+.0f})"


def show_result(comparison: Comparison, new: str, old: str) -> None:
    """`new` and `old` are as the user wrote them: two versions of a bot share its name."""
    test, (elo, low, high) = comparison.test, comparison.test.difference
    say(f"Rules:   {rules_in_words(comparison.terms.rules)}; seed {comparison.seed}")
    if comparison.pairing.field:
        say(f"Field:   {', '.join(comparison.pairing.field)}")
    for (role, bot), written in zip(comparison.bots.items(), (new, old), strict=True):
        share = comparison.win_share(role)
        say(f"{role.title() + ':':8} {written} ({bot.version}) won {share:.1%} of its games")
    split = ", ".join(f"{how} {count:,}" for how, count in comparison.deals.items())
    say(f"Deals:   {test.deals:,} ({counted(comparison.games, 'game')}); the new bot {split}")
    if comparison.faults:
        faults = (f"{each.bot}: {each.count:,} {each.kind}" for each in comparison.faults.values())
        say(f"Faults:  {', '.join(faults)} (each forfeited its game)")
    say(f"Elo:     {elo:+.0f} (95% interval {low:+.0f} to {high:+.0f})")
    say(f"Verdict: {comparison.verdict}. {_explanation(comparison)}")


def _explanation(comparison: Comparison) -> str:
    test = comparison.test
    if test.decision is None:
        return f"The deals so far do not tell {test.elo0:g} Elo from {test.elo1:g}."
    if test.decision is Decision.STRONGER:
        text = f"The difference is above {test.elo0:g} Elo (risk of error {100 * test.alpha:g}%)."
    else:
        text = f"The difference is below {test.elo1:g} Elo (risk of error {100 * test.beta:g}%)."
    if comparison.deals["tied"] == test.deals:
        text += " Every deal was tied: the two may play alike."
    return text


def show_notes(comparison: Comparison) -> None:
    for each in comparison.faults.values():
        note(f"\nThe first {each.kind} of {each.bot}, in game {each.game}:")
        note(indent(each.message.rstrip(), "    "))
    if comparison.kept:
        note(f"\nThe games are stored as {' and '.join(comparison.kept)}: see `croupier games`.")
    elif comparison.faults:
        note(f"\nTo look at such a game, compare again with --keep --seed {comparison.seed}.")
