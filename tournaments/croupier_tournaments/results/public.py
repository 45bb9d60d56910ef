"""What anyone may see of a tournament: its standings, each bot's figures, and games to watch."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from itertools import chain, islice, zip_longest
from typing import Any, TypeVar

from croupier.v1.match_pb2 import GameRecord
from croupier_tournaments.results.standings import Meeting, Standing, standings
from croupier_tournaments.store import Store, Tournament
from croupier_tournaments.store.matches import StoredMatch
from croupier_tournaments.sums.tally import WHOLE_WIN

T = TypeVar("T")


@dataclass(frozen=True)
class Profile:
    """Apart from `standing`, the figures are of all stages together."""

    standing: Standing
    opponents: dict[str, Meeting]
    """In order of rank."""
    seat_win_shares: list[float]
    faults: dict[str, int]
    """By kind."""

    def to_json(self) -> dict[str, Any]:
        row = {
            key: value for key, value in asdict(self.standing).items() if value not in (None, "")
        }
        return row | {
            "opponents": {name: meeting._asdict() for name, meeting in self.opponents.items()},
            "seat_win_shares": self.seat_win_shares,
            "fault_kinds": self.faults,
        }


class PublicResults:
    """The standings are those of the moment when it is made. The rest is read when first needed."""

    def __init__(self, store: Store, tournament: Tournament) -> None:
        self.store, self.tournament = store, tournament
        table = standings(store, tournament)
        # Why a bot did not start is for its author alone.
        reasons = {
            name: why if why == "disqualified" else "did not start"
            for name, why in table.excluded.items()
        }
        self.standings = replace(table, excluded=reasons)
        self.rows = {row.name: row for row in table.rows}

    @cached_property
    def _matches(self) -> dict[str, list[StoredMatch]]:
        """By bot: the last stage first, and in it the strongest opponents. Only a bot that is out
        has matches that do not count."""
        ranks, stages = {name: row.rank for name, row in self.rows.items()}, self.standings.stages
        out = {(row.name, row.version) for row in self.rows.values() if row.out}
        matches = [m for m in self.store.matches(self.tournament) if m.stage in stages]
        matches.sort(key=lambda m: (-stages.index(m.stage), sum(ranks.get(n, 0) for n in m.names)))
        by_bot = defaultdict(list)
        for match in matches:
            counts = match.counts and all(name in ranks for name in match.names)
            for entry in match.lineup:
                if counts or (entry.name, entry.version) in out:
                    by_bot[entry.name].append(match)
        return {name: by_bot[name] for name in ranks}

    def profile(self, name: str) -> Profile:
        wins, deals = [0] * self.tournament.rules.seats, 0
        faults: Counter[str] = Counter()
        for match in self._matches[name]:
            position = match.names.index(name)
            wins = list(map(int.__add__, wins, match.tally.seat_wins[position]))
            faults += match.tally.fault_kinds[position]
            deals += match.deals
        met = self.standings.head_to_head[name]
        return Profile(
            self.rows[name],
            {other: met[other] for other in self.rows if other in met},
            [won / (WHOLE_WIN * max(deals, 1)) for won in wins],
            dict(faults.most_common()),
        )

    def sample(self, most: int, bot: str | None = None) -> list[GameRecord]:
        """Whole deals, whatever their results: the latest of each table in turn, with the tables
        taken from each bot in turn, from the top of the standings."""
        names = [bot] if bot else [name for name, row in self.rows.items() if not row.out]
        lists = [self._matches[name] for name in names]
        matches = {match.id: match for match in _in_turn(lists)}
        deals = _in_turn(map(_each_deal, matches.values()))
        games = self.store.deals(islice(deals, most // self.tournament.rules.seats))
        return [game.record for game in games]


def _each_deal(match: StoredMatch) -> Iterator[tuple[StoredMatch, int]]:
    for number in chain.from_iterable(map(reversed, reversed(match.played))):
        yield match, number


def _in_turn(sources: Iterable[Iterable[T]]) -> Iterator[T]:
    return (item for items in zip_longest(*sources) for item in items if item is not None)
