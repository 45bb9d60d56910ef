"""Names shared by the server and its clients, kept apart so that a client loads no referee."""

from croupier.v1 import match_service_pb2 as pb

SERVICE = pb.DESCRIPTOR.services_by_name["MatchService"].full_name


def state_name(state: pb.MatchState.ValueType) -> str:
    """Such as "waiting"."""
    return pb.MatchState.Name(state).removeprefix("MATCH_STATE_").lower()
