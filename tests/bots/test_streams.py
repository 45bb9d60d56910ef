"""The SDK's two streams behave alike, against a real gRPC server."""

import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from random import Random

import grpc
import pytest

from croupier_bot.client import dial
from croupier_bot.streams import StreamError
from croupier_server.transport.listen import socket_folder


def echo(requests, context):
    for request in requests:
        if request == b"refuse":
            context.abort(grpc.StatusCode.UNAUTHENTICATED, "100% wrong: é")
        if request == b"end":
            return
        yield request


@pytest.fixture(params=["unix", "tcp"])
def served(request):
    handlers = {"Play": grpc.stream_stream_rpc_method_handler(echo)}
    service = grpc.method_handlers_generic_handler("croupier.v1.PlayService", handlers)
    server = grpc.server(ThreadPoolExecutor(1), [service], options=[("grpc.http2.bdp_probe", 0)])
    path = socket_folder() / "play"
    if request.param == "unix":
        server.add_insecure_port(address := f"unix:{path}")
    else:
        address = f"127.0.0.1:{server.add_insecure_port('127.0.0.1:0')}"
    server.start()
    yield server, address
    server.stop(None).wait()
    path.unlink(missing_ok=True)
    path.parent.rmdir()


@pytest.mark.parametrize("pause", [0, 0.02])
def test_messages_of_any_size_arrive_whole_and_in_order(served, pause):
    """With pauses, the first read has both the server's settings and a large frame."""
    messages = [Random(size).randbytes(size) for size in (0, 1, 16_379, 16_380, 70_000, 3 << 20, 7)]
    with closing(dial(served[1])) as stream:
        for message in [*messages, b"end"]:
            stream.send(message)
            time.sleep(pause)
        assert list(iter(stream.receive, None)) == messages
        stream.send(b"too late")


def test_a_refusal_arrives_with_its_status_and_words(served):
    with closing(dial(served[1])) as stream:
        stream.send(b"refuse")
        with pytest.raises(StreamError, match=r"^UNAUTHENTICATED: 100% wrong: é$"):
            stream.receive()


def test_a_server_that_has_gone_is_unavailable(served):
    server, address = served
    with closing(dial(address)) as stream:
        stream.send(b"there")
        assert stream.receive() == b"there"
        server.stop(None).wait()
        with pytest.raises(StreamError, match=r"^UNAVAILABLE"):
            stream.receive()
    with pytest.raises(StreamError, match=r"^UNAVAILABLE"), closing(dial(address)) as stream:
        stream.receive()


def test_a_launched_bot_does_not_load_grpcio():
    code = "import sys, croupier_bot, croupier_bot.streams.local; print('grpc' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"
