"""Real servers, and what dials them: clients, bots, certificates, and a proxy to cut."""

import datetime
import ipaddress
import os
import re
import signal
import socket
import subprocess
import sys
import threading
from contextlib import contextmanager, suppress
from pathlib import Path
from queue import SimpleQueue

import grpc
import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from croupier.v1 import match_service_pb2 as pb
from croupier.v1.play_pb2 import Hello, Moves, PlayRequest, PlayResponse, Ready
from croupier.wire import PLAY_METHOD
from helpers import start, wait_until

PATIENT = {"startup": 120, "move": 60, "bank": 60}
"""A clock that no busy machine runs out."""

_OPTIONS = [
    ("grpc.enable_http_proxy", 0),
    ("grpc.use_local_subchannel_pool", 1),
    ("grpc.http2.bdp_probe", 0),  # a call that is not read then holds its sender back
]


def channel_to(address, ca=None):
    if ca:
        credentials = grpc.ssl_channel_credentials(Path(ca).read_bytes())
        return grpc.secure_channel(address.removeprefix("tls://"), credentials, _OPTIONS)
    return grpc.insecure_channel(address, _OPTIONS)


@contextmanager
def refused(status, words=""):
    with pytest.raises(grpc.RpcError) as caught:
        yield
    assert caught.value.code().name == status, caught.value.details()
    assert words in caught.value.details()


class Command:
    """A `croupier` that runs in the background, with its output in files. Use as `with`."""

    def __init__(self, folder, *args, env=None):
        self.folder = Path(folder)
        self._out, self._err = self.folder / "stdout.txt", self.folder / "stderr.txt"
        with self._out.open("w") as out, self._err.open("w") as err:
            self.process = start(*args, cwd=folder, env=env, stdout=out, stderr=err)

    @property
    def stdout(self):
        return self._out.read_text(encoding="utf-8")

    @property
    def stderr(self):
        return self._err.read_text(encoding="utf-8")

    def says(self, pattern):
        """Waits for it on stdout or stderr, and returns the match."""

        def said():
            ended = self.process.poll() is not None
            found = re.search(pattern, self.stdout + self.stderr)
            assert found or not ended, self.stderr
            return found

        return wait_until(said)

    def stop(self, how=signal.SIGTERM):
        self.process.send_signal(how)
        return self.process.wait(120)

    def stored(self):
        """The bytes of its database, and of the journals beside it."""
        return b"".join(path.read_bytes() for path in self.folder.glob("croupier.db*"))

    def __enter__(self):
        return self

    def __exit__(self, *_):
        try:
            self.stop()
        finally:
            self.process.kill()
        assert "Traceback" not in self.stderr, self.stderr


class Server(Command):
    """A `croupier serve` with its database in `folder`, and a client of it."""

    def __init__(self, folder, *flags, listen="127.0.0.1:0", tls=None, admin=None, env=None):
        env = (env or {}) | ({"CROUPIER_ADMIN_TOKEN": admin} if admin else {})
        super().__init__(folder, "serve", "--listen", listen, *flags, *tls_flags(tls), env=env)
        self.port = int(self.says(r"Listening on \S+:(\d+)\n")[1])
        self.address = f"{'tls://' if tls else ''}127.0.0.1:{self.port}"
        self.ca = tls and tls[0]
        self.channel = channel_to(self.address, self.ca)
        self.metadata = [("authorization", f"Bearer {admin}")] if admin else []

    def __exit__(self, *_):
        self.channel.close()
        super().__exit__()

    def call(self, name, metadata=None, channel=None, **fields):
        request, response = getattr(pb, f"{name}Request"), getattr(pb, f"{name}Response")
        channel = channel or self.channel
        kind = channel.unary_stream if name == "WatchMatch" else channel.unary_unary
        method = kind(f"/croupier.v1.MatchService/{name}", None, response.FromString)
        metadata = self.metadata if metadata is None else metadata
        return method(request(**fields).SerializeToString(), metadata=metadata, timeout=300)

    def create(self, *seats, **spec):
        """A seat is a name, which leaves it open, or an entrant. Returns the id and tokens."""
        entrants = [{"name": seat} if isinstance(seat, str) else seat for seat in seats]
        created = self.call("CreateMatch", spec={"seats": entrants, "clock": PATIENT} | spec)
        return created.match.id, dict(created.tokens)

    def get(self, id):
        return self.call("GetMatch", id=id).match

    def cancel(self, id):
        return self.call("CancelMatch", id=id).match

    def watch(self, id):
        """The match's games, and the match as it ended."""
        events = list(self.call("WatchMatch", id=id))
        assert events[-1].HasField("match")
        return [event.game for event in events if event.HasField("game")], events[-1].match

    def dial(self, token, **hello):
        return Player(self.address, token, ca=self.ca, **hello)


class Player:
    """A bot's stream, worked step by step. It makes the first legal move."""

    def __init__(self, address, token, ca=None, **hello):
        self._channel = channel_to(address, ca)
        self._outbox = SimpleQueue()
        method = self._channel.stream_stream(
            PLAY_METHOD, PlayRequest.SerializeToString, PlayResponse.FromString
        )
        self.responses = method(iter(self._outbox.get, None), timeout=300)
        self.responses.add_done_callback(lambda _: self._outbox.put(None))
        self.results, self.seen = [], []
        if token is not None:
            self.send(hello=Hello(**{"token": token, "protocol": 1} | hello))

    def send(self, **kind):
        self._outbox.put(PlayRequest(**kind))

    def welcomed(self):
        self.welcome = next(self.responses).welcome
        return self

    def ready(self):
        self.welcomed().send(ready=Ready())
        return self

    def turns(self):
        """Those of the next batch that has any. None once the stream has ended well."""
        for response in self.responses:
            self.results += response.batch.results
            if turns := list(response.batch.turns):
                self.seen += turns
                return turns
        return None

    def answer(self, turns, **more):
        moves = Moves(
            games=[turn.game for turn in turns],
            faces=[turn.legal_faces[0] for turn in turns],
            counts=[turn.legal_counts[0] for turn in turns],
            stops=[turn.legal_stops[0] for turn in turns],
            **more,
        )
        self.send(moves=moves)

    def play(self):
        while turns := self.turns():
            self.answer(turns)
        self.hang_up()
        return self

    def hang_up(self):
        self.responses.cancel()
        self._channel.close()


def play_together(*players):
    threads = [threading.Thread(target=player.play) for player in players]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()


_PAUSING_BOT = """
import sys
from croupier_bot import Bot, run

class Pausing(Bot):
    moves = 0

    def act(self, turn):
        Pausing.moves += 1
        if str(Pausing.moves) in sys.argv[1:]:
            print("paused", flush=True)
            sys.stdin.readline()
        return turn.legal[0]

run(Pausing)
"""


class SdkBot:
    """A process on the Python SDK, which stops before the given moves until told to go on."""

    def __init__(self, address, token, *pauses, ca=None, env=None):
        env = (env or {}) | {"CROUPIER_ADDRESS": address, "CROUPIER_TOKEN": token}
        self._process = subprocess.Popen(
            [sys.executable, "-c", _PAUSING_BOT, *map(str, pauses)],
            env=os.environ | env | ({"CROUPIER_CA": str(ca)} if ca else {}),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            encoding="utf-8",
        )

    @contextmanager
    def paused(self):
        assert self._process.stdout.readline() == "paused\n"
        yield
        print(file=self._process.stdin, flush=True)

    def wait(self):
        return self._process.wait(120)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._process.kill()
        self._process.communicate()


class Proxy:
    """Passes TCP connections on to a port of this machine. Use as `with`."""

    def __init__(self, port):
        self._target = port
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port = self._listener.getsockname()[1]
        self.connections = []
        self._stranded = set()
        threading.Thread(target=self._accept, daemon=True).start()

    def cut(self):
        """Ends the connections so far, at both ends."""
        for ends in list(self.connections):
            _shut(*ends)

    def strand(self):
        """Ends them for the bot only: to the server they just fall silent."""
        for near, far in list(self.connections):
            self._stranded.add(far)
            _shut(near)

    def _accept(self):
        with suppress(OSError):
            while True:
                near, _ = self._listener.accept()
                far = socket.create_connection(("127.0.0.1", self._target))
                self.connections.append((near, far))
                for source, sink in ((near, far), (far, near)):
                    source.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    threading.Thread(target=self._pass, args=(source, sink), daemon=True).start()

    def _pass(self, source, sink):
        with suppress(OSError):
            while data := source.recv(1 << 16):
                sink.sendall(data)
        if sink not in self._stranded:
            _shut(sink)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for each in (self._listener, *(end for ends in self.connections for end in ends)):
            _shut(each)
            each.close()


def _shut(*sockets):
    for each in sockets:
        with suppress(OSError):
            each.shutdown(socket.SHUT_RDWR)


@contextmanager
def dead_port():
    """One that is ours, and refuses every connection."""
    with socket.socket() as bound:
        bound.bind(("127.0.0.1", 0))
        yield bound.getsockname()[1]


def certificate(folder, name="server"):
    """A self-signed one for 127.0.0.1, and its key."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.datetime.now(datetime.UTC)
    subject = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, name)])
    names = x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))])
    day = datetime.timedelta(days=1)
    signed = (
        x509.CertificateBuilder(
            subject, subject, key.public_key(), x509.random_serial_number(), now - day, now + day
        )
        .add_extension(names, critical=False)
        .sign(key, hashes.SHA256())
    )
    pem, paths = serialization.Encoding.PEM, (folder / f"{name}.pem", folder / f"{name}.key")
    paths[0].write_bytes(signed.public_bytes(pem))
    plain = serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    paths[1].write_bytes(key.private_bytes(pem, *plain))
    return paths


def tls_flags(tls):
    return ["--tls-cert", tls[0], "--tls-key", tls[1]] if tls else []
