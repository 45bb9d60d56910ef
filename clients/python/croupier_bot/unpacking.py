"""Reads a PlayResponse with a turn's lists of small numbers as `bytes`.

A packed list of numbers under 128 is, on the wire, a `bytes` field with the same values. Reading
such lists as `bytes` saves a quarter of the time that the SDK spends on a turn.
"""

from collections.abc import Callable
from typing import cast

from google.protobuf import descriptor_pool, message_factory
from google.protobuf.descriptor_pb2 import FieldDescriptorProto, FileDescriptorProto

from croupier.v1 import game_pb2, play_pb2

_SMALL = (
    *("roll", "legal_faces", "legal_counts", "legal_stops", "board", "held", "prize_counts"),
    *("cards_won", "neutral_roll", "neutral_held"),
)


def _reader() -> Callable[[bytes], play_pb2.PlayResponse]:
    schema = FileDescriptorProto.FromString(play_pb2.DESCRIPTOR.serialized_pb)
    for field in next(each for each in schema.message_type if each.name == "Turn").field:
        if field.name in _SMALL:
            field.type = FieldDescriptorProto.TYPE_BYTES
            field.label = FieldDescriptorProto.LABEL_OPTIONAL
    pool = descriptor_pool.DescriptorPool()
    for file in (game_pb2.DESCRIPTOR.serialized_pb, schema.SerializeToString()):
        pool.AddSerializedFile(file)
    name = play_pb2.PlayResponse.DESCRIPTOR.full_name
    response = message_factory.GetMessageClass(pool.FindMessageTypeByName(name))
    return cast(type[play_pb2.PlayResponse], response).FromString


read_response = _reader()
