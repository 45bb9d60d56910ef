"""When a measurement gives no verdict, because the bots that it is measured against have failed.

The yardstick is a baseline, the old bot and the field of a comparison, or a tuning's opponents.
A win over a bot that has forfeited says nothing about strength. So a deal in which the yardstick
faults is *spoiled* and is left out of the score, and too many such deals leave no verdict.
"""

from collections.abc import Iterable
from typing import Final

NO_VERDICT: Final = "no verdict"
_DEALS_FOR_EACH_SPOILED = 50  # one timeout on a busy machine must not void a long measurement


def yardstick_failure(who: str, spoiled: int, deals: int, kinds: Iterable[str]) -> str:
    """Why there is no verdict, or "" if there can be one. `deals` includes the spoiled deals.

    The message names only the kinds of the faults, since a baseline's output is private.
    """
    if spoiled * _DEALS_FOR_EACH_SPOILED <= deals:
        return ""
    return f"{who} faulted in {spoiled:,} of {deals:,} deals ({', '.join(sorted(set(kinds)))})"
