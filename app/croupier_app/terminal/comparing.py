"""The result of a comparison or a tuning, at the terminal."""

import json
import re
from textwrap import indent
from typing import TYPE_CHECKING, Any

from croupier.rules import Rules
from croupier_app.terminal.output import note, say
from croupier_app.terminal.words import counted
from croupier_tournaments.check.advice import explained
from croupier_tournaments.compare.result import ComparisonResult
from croupier_tournaments.compare.verdict import UNBOUNDED_ELO

if TYPE_CHECKING:
    from croupier_tournaments.tune.tuning import Tuned

_TUNING_VERDICTS = {
    "stronger": "To use these values, put them in bot.toml, under [params].",
    "not stronger": "Tuning found no gain: keep the starting values.",
    "undecided": "The test cannot tell these values from the starting ones. Give it more games.",
    "no verdict": "",
}


def show_result(result: ComparisonResult, new: str, old: str) -> None:
    """`new` and `old` are the bots as the user typed them, since two versions share one name."""
    _show_terms(result, result.seed)
    copies = 1 if result.field else result.options["seats"] - 1
    each = f", in each of {copies} seats" * (copies > 1)
    for role, bot, named, end in (("New:", result.new, new, ""), ("Old:", result.old, old, each)):
        say(f"{role:8} {named} ({bot['version']}) won {bot['win_share']:.1%} of its games{end}")
    split = f"won {result.deals_won:,}, tied {result.deals_tied:,}, lost {result.deals_lost:,}"
    say(f"Deals:   {result.deals:,} ({counted(result.games, 'game')}); the new bot {split}")
    _show_verdict(result, _explanation(result))


def show_tuned(tuned: "Tuned") -> None:
    test = tuned.test
    _show_terms(test, tuned.seed)
    say(f"Start:   {', '.join(_as_toml(tuned.start)) or 'the values in its code'}")
    if test.reason and not test.games:
        say(f"Games:   {tuned.games:,}, after which the search was given up")
        _show_verdict(test, "")
        return
    say(f"Best:    {', '.join(_as_toml(tuned.best)) or 'the same'}")
    say(f"Games:   {tuned.games:,}, of which {test.games:,} fresh ones tested the best")
    _show_verdict(test, _TUNING_VERDICTS[test.verdict])
    if test.verdict == "stronger":
        say("\n".join(["", "[params]", *_as_toml(tuned.best)]))


def show_faults(result: ComparisonResult) -> None:
    for each in result.faults:
        note(f"\nThe first {each['kind']} of {each['bot']}, in game {each['game']}:")
        note(indent(explained(each["message"]), "    "))


def show_notes(result: ComparisonResult) -> None:
    show_faults(result)
    if result.tournaments:
        kept = " and ".join(result.tournaments)
        note(f"\nThe games are stored as {kept}: see `croupier games`.")
    elif result.faults:
        note(f"\nTo look at such a game, compare again with --keep --seed {result.seed}.")


def _show_terms(result: ComparisonResult, seed: int) -> None:
    say(f"Rules:   {Rules(result.rules, **result.options).in_words}; seed {seed}")
    if result.field:
        say(f"Field:   {', '.join(result.field)}")


def _show_verdict(result: ComparisonResult, explanation: str) -> None:
    if result.faults:
        faults = (f"{each['bot']}: {each['count']:,} {each['kind']}" for each in result.faults)
        say(f"Faults:  {', '.join(faults)} (each forfeited its game)")
    if result.reason:
        say(f"Verdict: {result.verdict}, because {result.reason}.")
        return
    if result.deals_spoiled:
        spoiled = counted(result.deals_spoiled, "deal")
        say(f"Spoiled: {spoiled}, left out because the old bot or the field faulted")
    if result.luck:
        say("Luck:    taken out of the Elo and the verdict, to save games (--no-luck keeps it in)")
    confidence = 100 * result.test["confidence"]
    say(f"Elo:     {result.elo:+.0f} ({confidence:g}% interval {_interval(result)})")
    say(f"Verdict: {result.verdict}. {explanation}")


def _interval(result: ComparisonResult) -> str:
    low, high = result.elo_low, result.elo_high
    if high >= UNBOUNDED_ELO:
        return f"{low:+.0f} or more" if low > -UNBOUNDED_ELO else "unbounded"
    return f"{low:+.0f} to {high:+.0f}" if low > -UNBOUNDED_ELO else f"{high:+.0f} or less"


def _explanation(result: ComparisonResult) -> str:
    elo0, elo1, alpha, beta = (result.test[key] for key in ("elo0", "elo1", "alpha", "beta"))
    if result.verdict == "undecided":
        return f"The deals so far cannot tell {elo0:g} Elo from {elo1:g}."
    if result.verdict == "stronger":
        text = f"The difference is above {elo0:g} Elo (risk of error {100 * alpha:g}%)."
    else:
        text = f"The difference is below {elo1:g} Elo (risk of error {100 * beta:g}%)."
    if result.deals_tied == result.deals:
        text += " Every deal was tied: the two may play alike."
    return text


def _as_toml(values: dict[str, Any]) -> list[str]:
    def written(value: object) -> str:
        return json.dumps(value, ensure_ascii=False)

    return [
        f"{key if re.fullmatch(r'[A-Za-z0-9_-]+', key) else written(key)} = {written(value)}"
        for key, value in values.items()
    ]
