"""Conversions between the domain's types and the protocol's."""

from dataclasses import asdict
from typing import Any, TypeAlias

from croupier.clock import Clock
from croupier.rules import ROUNDS, STANDARD, Rules
from croupier.v1 import game_pb2

PROTOCOL = 1
MAX_BATCH = 1024
MAX_MESSAGE = 1 << 20  # bytes, from a bot or a client
MAX_NOTE = 200  # characters
PLAY_METHOD = "/croupier.v1.PlayService/Play"
DIAL_OPTIONS = (
    ("grpc.enable_http_proxy", 0),  # Proxy variables would otherwise capture localhost.
    ("grpc.keepalive_time_ms", 10_000),
    ("grpc.http2.ping_timeout_ms", 10_000),
    ("grpc.http2.max_pings_without_data", 0),
)

FaultKind: TypeAlias = game_pb2.FaultKind.ValueType


def rules_to_proto(rules: Rules) -> game_pb2.Rules:
    return game_pb2.Rules(**asdict(rules))


def rules_from_proto(message: game_pb2.Rules) -> Rules:
    return Rules(
        name=message.name or STANDARD,
        seats=message.seats,
        rounds=message.rounds if message.HasField("rounds") else ROUNDS,
        deck=tuple(message.deck),
        pass_leftovers=message.pass_leftovers,
        neutral_dice=message.neutral_dice,
    )


def rules_to_json(rules: Rules) -> dict[str, Any]:
    """The rule set's name under "rules", and the rest under "options"."""
    options = asdict(rules) | {"deck": list(rules.deck)}
    return {"rules": options.pop("name"), "options": options}


def clock_to_proto(clock: Clock) -> game_pb2.Clock:
    return game_pb2.Clock(**asdict(clock))


def clock_from_proto(message: game_pb2.Clock) -> Clock:
    return Clock(**{field.name: value for field, value in message.ListFields()})


def fault_name(kind: FaultKind) -> str:
    """A fault kind's name as users see it, such as "illegal_move"."""
    return game_pb2.FaultKind.Name(kind).removeprefix("FAULT_KIND_").lower()


FAULT_KINDS = {fault_name(kind): kind for kind in game_pb2.FaultKind.values() if kind}
