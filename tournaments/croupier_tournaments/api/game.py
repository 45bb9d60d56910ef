"""Chooses the game that an author's command plays, from its options, a file, or a bot.toml."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from croupier.errors import InputError, SettingError, option
from croupier.rules import Rules
from croupier.text import keyword
from croupier.toml import read_toml
from croupier_server.terms import Terms
from croupier_tournaments.config.tournament import TournamentFile
from croupier_tournaments.config.validation import validated
from croupier_tournaments.submissions.unpack.manifest import Manifest

_OPTIONS = ("deck", "pass_leftovers", "neutral_dice")
_RULES = ("rules", "seats", "rounds", *_OPTIONS)
_CLOCK = ("startup", "move", "bank")


@dataclass(frozen=True)
class ChosenGame:
    terms: Terms
    origin: str
    """Where the terms came from, in words."""
    named: frozenset[str]
    """The keys of the rules that an option, a file or a bot.toml set. The rest are defaults."""

    def with_seats(self, seats: int, why: str) -> "ChosenGame":
        """The same game with that many seats. `why` is added to its origin."""
        if seats == self.terms.rules.seats:
            return self
        terms = replace(self.terms, rules=_changed(self.terms.rules, {"seats": seats}))
        return ChosenGame(terms, f"{self.origin}, {why}", self.named)

    def announcement(self, rules: str = "") -> str:
        """The line that a command prints before it plays. `rules` overrides the rules' wording."""
        clock = self.terms.clock
        time = f"{clock.move:g} s a move and a bank of {clock.bank:g} s"
        return f"Playing {rules or self.terms.rules.in_words}; {time} ({self.origin})."


class _Base(NamedTuple):
    terms: Terms
    source: str
    named: Iterable[str]


def choose_game(
    manifests: Iterable[tuple[str, Manifest]], file: Path | None, **given: Any
) -> ChosenGame:
    """Takes the game from `file` or, if that is None, from the first manifest that names a game.

    Each `given` setting that is not None overrides the setting from that source.
    """
    given = {key: value for key, value in given.items() if value is not None}
    base = _Base(_terms_in(file), str(file), _RULES) if file else _first_game(manifests)
    rules = _changed(base.terms.rules, {key: given[key] for key in _RULES if key in given})
    clock = replace(base.terms.clock, **{key: given[key] for key in _CLOCK if key in given})
    sources = [base.source] * bool(base.source) + list(map(option, given))
    origin = f"from {', '.join(sources)}" if sources else "the defaults"
    named = frozenset([*base.named, *given]).intersection(_RULES)
    return ChosenGame(replace(base.terms, rules=rules, clock=clock), origin, named)


def _terms_in(file: Path) -> Terms:
    """The terms of a tournament or competition file.

    The whole file is checked, since a misspelt key would otherwise select another game unnoticed.
    """
    if not (keys := read_toml(file)):
        raise InputError(f"{file}: is empty, so it names no game")
    if others := keys.keys() - TournamentFile.model_fields.keys():
        from croupier_tournaments.competition.file import CompetitionFile  # slow to load

        if others & CompetitionFile.model_fields.keys():
            # The sign-in provider needs a secret that only the host has, and is not used here.
            keys.pop("provider", None)
            return validated(CompetitionFile, keys, str(file)).terms()
    # Only the terms are used, so all_registered is set to skip the check for enough bots.
    return validated(TournamentFile, keys | {"all_registered": True}, str(file)).terms()


def _first_game(manifests: Iterable[tuple[str, Manifest]]) -> _Base:
    for source, manifest in manifests:
        if game := manifest.game:
            return _Base(game.terms(), source, game.model_fields_set)
    return _Base(Terms(), "", ())


def _changed(base: Rules, given: dict[str, Any]) -> Rules:
    """`base` with the `given` settings, less any of its options that the new rules forbid."""
    keys: dict[str, Any] = {"seats": base.seats, "rounds": base.rounds} | given
    rules = Rules(keyword(keys.pop("rules", base.name)), **keys)
    for key in _OPTIONS:
        if key not in given and (base.custom_deck if key == "deck" else getattr(base, key)):
            with suppress(SettingError):
                rules = replace(rules, **{key: getattr(base, key)})
    return rules
