"""What anyone may see of a tournament: its standings, each bot's figures, and games to watch."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from itertools import chain, islice
from typing import Any, TypeVar

from croupier.v1.match_pb2 import GameRecord
from croupier_tournaments.results.by_stage import each_stage, sections
from croupier_tournaments.results.standings import Meeting, Standing, Standings, standings
from croupier_tournaments.store import Entry, Store, Tournament
from croupier_tournaments.store.games import under_present_names
from croupier_tournaments.store.matches import StoredMatch
from croupier_tournaments.sums.tally import WHOLE_WIN

T = TypeVar("T")


@dataclass(frozen=True)
class Profile:
    """A bot's figures in one stage, or in all stages together if the bot is out."""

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
    """The constructor reads the standings. Everything else is read when it is first needed."""

    def __init__(self, store: Store, tournament: Tournament) -> None:
        self.store, self.tournament = store, tournament
        overall = standings(store, tournament)
        # Why a bot did not start is for its author alone.
        reasons = {
            name: why if why == "disqualified" else "did not start"
            for name, why in overall.excluded.items()
        }
        self.standings = replace(overall, excluded=reasons)
        self.rows = {row.name: row for row in overall.rows}
        self.stages = each_stage(store, self.standings)
        self.sections = sections(self.standings, self.stages)

    @cached_property
    def _by_bot(self) -> dict[str, list[StoredMatch]]:
        by_bot = defaultdict(list)
        for match in self.store.matches(self.tournament):
            for entry in match.lineup:
                by_bot[entry.name].append(match)
        return by_bot

    def _matches(self, name: str) -> list[StoredMatch]:
        """A bot's matches: the last stage first, and within a stage the strongest opponents.
        Matches that do not count are included only for a bot that is out."""
        rows, stages = self.rows, self.standings.stages
        out = (name, rows[name].version) if rows[name].out else None

        def shown(match: StoredMatch) -> bool:
            if match.counts and all(entry.name in rows for entry in match.lineup):
                return True
            return bool(out) and any((entry.name, entry.version) == out for entry in match.lineup)

        def place(match: StoredMatch) -> tuple[int, int]:
            return -stages.index(match.stage), sum([rows[n].rank for n in match.names if n in rows])

        return sorted((m for m in self._by_bot[name] if m.stage in stages and shown(m)), key=place)

    def profiles(self, name: str) -> list[Profile]:
        """A profile for each stage that the bot entered. The first has its overall standing."""
        row, matches = self.rows[name], self._matches(name)
        if row.out:
            return [self._profile(row, self.standings, matches)]
        return [
            self._profile(
                row if own.stage == row.stage else own,
                stage,
                [match for match in matches if match.stage == own.stage],
            )
            for stage in self.stages
            for own in stage.rows
            if own.name == name
        ]

    def _profile(self, row: Standing, stage: Standings, matches: list[StoredMatch]) -> Profile:
        wins, deals = [0] * self.tournament.rules.seats, 0
        faults: Counter[str] = Counter()
        for match in matches:
            position, (seat_wins, fault_kinds) = match.names.index(row.name), match.detail
            wins = list(map(int.__add__, wins, seat_wins[position]))
            faults.update(fault_kinds[position])
            deals += match.deals
        met = stage.head_to_head[row.name]
        return Profile(
            row,
            {other.name: met[other.name] for other in stage.rows if other.name in met},
            [won / (WHOLE_WIN * max(deals, 1)) for won in wins],
            dict(faults.most_common()),
        )

    def sample(self, most: int, bot: str | None = None) -> list[GameRecord]:
        """Up to `most` games, as whole deals chosen without regard to their results."""
        return under_present_names(self.store.deals(self.sampled_deals(most, bot)), self.renamed)

    @cached_property
    def renamed(self) -> list[Entry]:
        return [entry for entry in self.store.entries(self.tournament) if entry.former_names]

    def sampled_deals(self, most: int, bot: str | None = None) -> list[tuple[int, int]]:
        """The deals of a sample, each as its match's id and its number.

        The bots take turns, from the top of the standings, to add one of their tables to a list.
        Those tables then take turns to give their latest remaining deal.
        """
        names = [bot] if bot else [name for name, row in self.rows.items() if not row.out]
        deals = most // self.tournament.rules.seats
        matches: dict[int, StoredMatch] = {}
        for match in _in_turn(map(self._matches, names)):
            if len(matches) == deals:
                break
            if match.kept:
                matches[match.id] = match
        return latest_deals(matches.values(), deals)


def latest_deals(matches: Iterable[StoredMatch], most: int) -> list[tuple[int, int]]:
    """Up to `most` deals for `Store.deals`, taken from each match in turn, the latest first."""
    return list(islice(_in_turn(map(_each_deal, matches)), most))


def _each_deal(match: StoredMatch) -> Iterator[tuple[int, int]]:
    for number in chain.from_iterable(map(reversed, reversed(match.kept))):
        yield match.id, number


def _in_turn(sources: Iterable[Iterable[T]]) -> Iterator[T]:
    """Each source's first item, then each source's second, and so on. Sources are read lazily."""
    unfinished: list[Iterator[T]] = []
    for source in chain(map(iter, sources), unfinished):
        for item in islice(source, 1):
            yield item
            unfinished.append(source)
