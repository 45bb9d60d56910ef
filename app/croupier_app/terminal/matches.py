"""Prints the matches and events that `croupier serve` returns, as JSON or as a grid."""

import json
from collections.abc import Iterable
from typing import Any

from google.protobuf.json_format import MessageToDict
from google.protobuf.message import Message

from croupier.record import to_json
from croupier.v1.match_service_pb2 import Match, WatchMatchResponse
from croupier_app.terminal.output import print_grid, print_json
from croupier_server.match_service.words import state_name


def _as_json(message: Message) -> dict[str, Any]:
    return MessageToDict(
        message, always_print_fields_with_no_presence=True, preserving_proto_field_name=True
    )


def show_message(message: Message) -> None:
    print_json(_as_json(message))


def show_event(event: WatchMatchResponse) -> None:
    """Prints the event as one line of JSON. A game is written as in an export."""
    line = {"game": to_json(event.game)} if event.HasField("game") else _as_json(event)
    print(json.dumps(line, separators=(",", ":")), flush=True)


def list_as_json(matches: Iterable[Match]) -> None:
    print_json(list(map(_as_json, matches)))


def list_as_grid(matches: Iterable[Match]) -> None:
    rows = [
        (
            match.id,
            state_name(match.state),
            match.spec.rules.name,
            f"{match.games_played:,} of {match.spec.deals * len(match.spec.seats):,}",
            ", ".join(f"{score.name} {round(score.wins, 1):,g}" for score in match.scores),
        )
        for match in matches
    ]
    print_grid(["Match", "State", "Rules", ">Games", "Wins"], rows)
