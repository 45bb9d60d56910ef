"""Health checks and reflection, as generic tools use them."""

import pytest
from google.protobuf import json_format, message_factory
from google.protobuf.descriptor_pool import DescriptorPool
from grpc_health.v1 import health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection_pb2
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import (
    ProtoReflectionDescriptorDatabase,
)

from serving import refused

SERVICES = ["croupier.v1.MatchService", "croupier.v1.PlayService"]


def test_health(server):
    check = health_pb2_grpc.HealthStub(server.channel).Check
    for name in ("", *SERVICES):
        status = check(health_pb2.HealthCheckRequest(service=name)).status
        assert status == health_pb2.HealthCheckResponse.SERVING
    with refused("NOT_FOUND"):
        check(health_pb2.HealthCheckRequest(service="other"))


def test_a_match_is_created_from_reflection_alone(server):
    database = ProtoReflectionDescriptorDatabase(server.channel)
    pool = DescriptorPool(database)
    services = {name: pool.FindServiceByName(name) for name in database.get_services()}
    assert services.keys() >= {*SERVICES, "grpc.health.v1.Health"}
    method = services[SERVICES[0]].methods_by_name["CreateMatch"]
    request, response = map(
        message_factory.GetMessageClass, (method.input_type, method.output_type)
    )
    call = server.channel.unary_unary(
        f"/{SERVICES[0]}/{method.name}", request.SerializeToString, response.FromString
    )
    asked = json_format.Parse('{"spec": {"seats": [{"name": "a"}, {"name": "b"}]}}', request())
    created = call(asked)
    assert set(created.tokens) == {"a", "b"}
    server.cancel(created.match.id)


@pytest.mark.parametrize("version", ["v1", "v1alpha"])
def test_reflection_finds_a_method(server, version):
    ask = server.channel.stream_stream(
        f"/grpc.reflection.{version}.ServerReflection/ServerReflectionInfo",
        reflection_pb2.ServerReflectionRequest.SerializeToString,
        reflection_pb2.ServerReflectionResponse.FromString,
    )
    known, unknown = ask(
        reflection_pb2.ServerReflectionRequest(file_containing_symbol=f"{SERVICES[0]}.{name}")
        for name in ("WatchMatch", "RunCommand")
    )
    assert b"match_service.proto" in known.file_descriptor_response.file_descriptor_proto[0]
    assert unknown.HasField("error_response")
