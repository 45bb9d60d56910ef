"""Verifies a whole tournament: each game, and that the games are consistent with each other."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

from croupier.dice import commitment
from croupier.errors import CroupierError, InputError
from croupier.proof import Line, MismatchError, prove
from croupier.v1.match_pb2 import Entrant, GameRecord, MatchSpec
from croupier.wire import rules_from_proto
from croupier_tournaments.results.export import export_line
from croupier_tournaments.store import Store, Tournament
from croupier_tournaments.store.matches import StoredMatch
from croupier_tournaments.sums.part import GameRow, Part
from croupier_tournaments.sums.tally import Tally

_Copy = tuple[str, str, str]
"""Identifies one playing of a deal: the commitment, the deal's id, and the bots' versions, which
are "" if the games count. With a seed, each version of a bot plays the same deals, and only one
playing of a deal may count."""


class VerificationError(CroupierError):
    """Names the first game or total that fails verification."""


@dataclass
class Verification:
    games: int = 0
    commitments: dict[str, bool] = field(default_factory=dict)
    """For each commitment seen, whether the secret was available to check it and its games."""
    dropped: int = 0
    """The games that could not be checked, because only their totals are still stored."""


def verify_export(
    lines: Iterable[tuple[int, Line]], secret: bytes | None = None, expected: str | None = None
) -> Verification:
    """`expected` is the commitment that was published. Lines may come in any order."""
    verdict = Verification()
    terms: dict[str, tuple[Any, ...]] = {}
    deals: dict[_Copy, int] = {}  # the rotations that are still to come, as a bit mask
    for number, line in lines:
        try:
            promised = str(line.get("commitment"))
            if expected and promised != expected:
                raise MismatchError(f"commitment: the record has {promised:.64}, not {expected}")
            own_secret = _secret_of(line, secret)
            prove(line, own_secret)
            own_terms = line["rules"], line["options"]
            if terms.setdefault(promised, own_terms) != own_terms:
                raise MismatchError("its rules are not those of the tournament's other games")
            _tick_off(deals, promised, line)
        except MismatchError as error:
            place = f"line {number}, game {line.get('game')!s:.20}"
            raise VerificationError(_malformed(line, place) or f"{place}: {error}") from None
        verdict.games += 1
        verdict.commitments[promised] = verdict.commitments.get(promised, True) and bool(own_secret)
    if short := next((deal for (_, deal, _), left in deals.items() if left), None):
        raise VerificationError(f"deal {short}: not all of its rotations are there")
    return verdict


def _malformed(line: Line, place: str) -> str | None:
    from croupier_tournaments.config.validation import validated  # slow to import
    from croupier_tournaments.results.export_shape import ExportedGame

    try:
        validated(ExportedGame, line, place)
    except InputError as error:
        return str(error).partition("\n")[0]
    return None


def _secret_of(line: Line, given: bytes | None) -> bytes | None:
    try:
        secret = bytes.fromhex(line["secret"]) if "secret" in line else given
    except (ValueError, TypeError):
        raise MismatchError("secret: it is not hexadecimal") from None
    if any(s is not None and commitment(s) != line.get("commitment") for s in (secret, given)):
        raise MismatchError("commitment: it is not the hash of the secret")
    return secret


def _tick_off(deals: dict[_Copy, int], promised: str, line: Line) -> None:
    played_once = line["label"].split("\n")[3]
    versions = ""
    if line.get("counted") is False:
        try:
            versions = str(sorted(zip(line["seats"], line["versions"], strict=True)))
        except (KeyError, TypeError, ValueError):
            raise MismatchError("versions: there must be one for each seat") from None
        versions += f" {line.get('set_aside')}"  # a stage may be drawn again more than once
    rotation, key = 1 << min(line["rotation"], 8), (promised, line["deal"], versions)
    left = deals.get(key, rotation if played_once else (1 << len(line["seats"])) - 1)
    if not left & rotation:
        raise MismatchError("it is there twice, or is no rotation of its deal")
    deals[key] = left & ~rotation


def verify_store(store: Store, tournament: Tournament, expected: str | None = None) -> Verification:
    """Verifies every stored game, and the sums that the standings are made from."""
    if commitment(tournament.secret) != tournament.commitment:
        raise VerificationError("the stored secret does not match the commitment")
    if expected and tournament.commitment != expected:
        raise VerificationError(f"the commitment is {tournament.commitment}, not {expected}")
    try:
        matches = store.matches(tournament)
        for match in matches:
            _ = match.played, match.tally  # Parse the stored texts now, to find any damage.
    except (ValueError, LookupError, TypeError):
        raise VerificationError("the stored totals are damaged") from None
    games = sum(_verify_match(store, tournament, match) for match in matches)
    dropped = sum(match.dropped.deals * len(match.lineup) for match in matches if match.dropped)
    return Verification(games, {tournament.commitment: True}, dropped)


def _verify_match(store: Store, tournament: Tournament, match: StoredMatch) -> int:
    tally, gone, deals = Tally.empty(len(match.names)), 0, 0
    if match.dropped:
        tally, gone = match.dropped.tally, match.dropped.deals
    for number, group in groupby(store.games_of(match), key=lambda game: game.row.number):
        games = list(group)
        records = [game.record for game in games]
        for game, record in zip(games, records, strict=True):
            try:
                _prove_stored(tournament, match, game.row, record)
            except MismatchError as error:
                raise VerificationError(
                    f"game {game.row.deal}-{game.row.rotation}: {error}"
                ) from None
        again = Part(MatchSpec(seats=[Entrant(name=name) for name in records[0].seats]))
        if any(sorted(record.seats) != sorted(records[0].seats) for record in records):
            raise VerificationError(f"deal {games[0].row.deal}: its games have different bots")
        again.add_deal(number, records)
        if len(games) != len(match.names):
            raise VerificationError(f"deal {games[0].row.deal}: not all of its rotations are there")
        if [game.row[:-1] for game in games] != [row[:-1] for row in again.games]:
            raise VerificationError(f"deal {games[0].row.deal}: its index differs from its records")
        tally.merge(again.tally)
        deals += 1
    if (tally, gone + deals) != (match.tally, match.deals):
        raise VerificationError(
            f"{', '.join(match.names)}: the totals differ from the stored games"
        )
    if not match.dropped:
        _verify_luck(store, match)
    return deals * len(match.names)


def _verify_luck(store: Store, match: StoredMatch) -> None:
    """Skips luck that is out of date or incomplete, since the standings do not use it."""
    if stored := match.tally.luck_of(match.deals):
        by_deal = groupby(store.games_of(match), key=lambda game: game.row.number)
        deals = ([game.record for game in games] for _, games in by_deal)
        if not stored.fits(deals):
            raise VerificationError(
                f"{', '.join(match.names)}: the adjusted totals differ from the stored games"
            )


def _prove_stored(
    tournament: Tournament, match: StoredMatch, row: GameRow, record: GameRecord
) -> None:
    try:
        line = export_line(tournament, match, record)
    except (ValueError, IndexError) as error:
        raise MismatchError(f"the record is malformed: {error}") from None
    prove(line, tournament.secret)
    if rules_from_proto(record.rules) != tournament.rules:
        raise MismatchError("its rules are not the tournament's")
    seated = [
        name in entry.names for name, entry in zip(sorted(record.seats), match.lineup, strict=True)
    ]
    place = record.label.split("\n")[2], record.rotation, len(record.seconds)
    if not all(seated) or place != (str(row.number), row.rotation, len(seated)):
        raise MismatchError("it is stored in another game's place")
