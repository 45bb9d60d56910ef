"""Which bots meet, and in what order. A table is a sorted tuple of names.

`resident` is how many bots a worker keeps alive, dropping the least recently used first.
"""

from croupier_tournaments.schedule.budget import balanced
from croupier_tournaments.schedule.complete import gauntlet, round_robin
from croupier_tournaments.schedule.reuse import grouped_for_reuse
from croupier_tournaments.schedule.swiss import swiss_round
from croupier_tournaments.schedule.tables import Table

__all__ = ["Table", "balanced", "gauntlet", "grouped_for_reuse", "round_robin", "swiss_round"]
