"""Finds promising values: Optuna proposes them, and the best proposals then race on fresh deals."""

import json
from collections.abc import Callable, Mapping
from math import floor, log10
from typing import Any, NamedTuple

from croupier.errors import InputError
from croupier_tournaments.tune.space import Range

try:
    import optuna
except ImportError:
    raise InputError("tuning needs Optuna: pip install optuna") from None

Values = dict[str, Any]
Score = Callable[[Values, range], float]
"""Scores a set of parameter values on a range of deal numbers. Higher is better."""

_PROPOSALS, _PROPOSALS_A_PARAMETER = 30, 10
_FEWEST_DEALS = 10  # The fewest deals on which a proposal is measured.
_RACES = (8, 4, 2)  # How many sets of values take part in each race.
_DIGITS = 4  # Significant digits of a proposed number. More would only be noise.


class Budget(NamedTuple):
    proposals: int
    """How many sets of values are measured before the races."""
    proposal_deals: int
    race_deals: int
    """The number of deals in one race, divided among the sets of values that take part."""

    @classmethod
    def of(cls, deals: int, parameters: int) -> "Budget":
        searching = deals * 2 // 3
        wanted = _PROPOSALS + _PROPOSALS_A_PARAMETER * parameters
        proposals = min(wanted, searching // _FEWEST_DEALS)
        return cls(proposals, searching // proposals, (deals - searching) // len(_RACES))

    @property
    def deals(self) -> int:
        return self.proposals * self.proposal_deals + len(_RACES) * self.race_deals


def search(
    space: Mapping[str, Range], start: Values, budget: Budget, score: Score, seed: int
) -> Values:
    """Returns the best values found. `start` wins a tie.

    Given the same scores, the search measures the same values in the same order, which lets a
    checkpoint resume it.
    """
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    sampler = optuna.samplers.TPESampler(seed=seed % 2**32, n_startup_trials=budget.proposals // 4)
    study = optuna.create_study(direction="maximize", sampler=sampler)
    deals = range(budget.proposal_deals)
    totals = {json.dumps(start): score(start, deals) * len(deals)}
    for _ in range(budget.proposals - 1):
        proposal = study.ask()
        values = {name: _proposed(proposal, name, each) for name, each in space.items()}
        if (key := json.dumps(values)) not in totals:
            totals[key] = score(values, deals) * len(deals)
        study.tell(proposal, totals[key])
    for runners in _RACES:
        deals = range(deals.stop, deals.stop + budget.race_deals // runners)
        leaders = sorted(totals, key=totals.__getitem__, reverse=True)[:runners]
        totals = {k: totals[k] + score(json.loads(k), deals) * len(deals) for k in leaders}
    best: Values = json.loads(max(totals, key=totals.__getitem__))
    return best


def _proposed(proposal: optuna.Trial, name: str, allowed: Range) -> Any:
    if allowed.choices:
        return allowed.choices[proposal.suggest_categorical(name, range(len(allowed.choices)))]
    low, high = allowed.bounds
    if allowed.whole:
        return proposal.suggest_int(name, int(low), int(high), log=allowed.log)
    value = proposal.suggest_float(name, low, high, log=allowed.log)
    last_place = floor(log10(value if allowed.log else high - low)) - _DIGITS + 1
    return min(high, max(low, round(value, -last_place)))
