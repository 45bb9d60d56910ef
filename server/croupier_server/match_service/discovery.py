"""Reflection, so that tools such as grpcurl need no .proto files."""

from collections.abc import Sequence
from typing import Any

import grpc
from google.protobuf import descriptor_pool
from grpc_reflection.v1alpha import reflection, reflection_pb2

# Reflection v1alpha and v1 differ only in name, and grpcio-reflection serves only v1alpha.
_VERSIONS = (reflection.SERVICE_NAME, "grpc.reflection.v1.ServerReflection")


class _Pool:
    """Wraps the default descriptor pool, which cannot find a file by the name of a method in it."""

    def __init__(self) -> None:
        self._pool: Any = descriptor_pool.Default()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._pool, name)

    def FindFileContainingSymbol(self, symbol: str) -> object:
        try:
            return self._pool.FindFileContainingSymbol(symbol)
        except KeyError:
            return self._pool.FindMethodByName(symbol).containing_service.file


def reflection_services(names: Sequence[str]) -> list[grpc.GenericRpcHandler]:
    """`names` lists the full names of the server's other services."""
    pool: Any = _Pool()
    servicer = reflection.aio.ReflectionServicer([*names, reflection.SERVICE_NAME], pool)
    handler: Any = grpc.stream_stream_rpc_method_handler(
        servicer.ServerReflectionInfo,
        reflection_pb2.ServerReflectionRequest.FromString,
        reflection_pb2.ServerReflectionResponse.SerializeToString,
    )
    methods = {"ServerReflectionInfo": handler}
    return [grpc.method_handlers_generic_handler(version, methods) for version in _VERSIONS]
