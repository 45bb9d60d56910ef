"""Tokens, TLS, and what a server demands before it listens beyond loopback."""

import json

import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc

from croupier.v1 import match_service_pb2 as pb
from helpers import croupier, house
from serving import Command, Proxy, SdkBot, Server, certificate, channel_to, refused, tls_flags

ADMIN = "the-admin-token-7f3a9c"
CALLS = ("CreateMatch", "GetMatch", "ListMatches", "WatchMatch", "CancelMatch")


@pytest.fixture(scope="module")
def guarded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("guarded")
    with Server(folder, listen="0.0.0.0:0", tls=certificate(folder), admin=ADMIN) as server:
        yield server


@pytest.mark.slow
def test_a_bot_that_is_cut_off_over_tls_comes_back_and_loses_nothing(guarded):
    def played(*cuts):
        id, tokens = guarded.create("me", house("greedy"), deals=10, seed=3)
        with (
            Proxy(guarded.port) as proxy,
            SdkBot(f"tls://127.0.0.1:{proxy.port}", tokens["me"], *cuts, ca=guarded.ca) as bot,
        ):
            for cut, _ in zip((proxy.cut, proxy.strand, proxy.cut), cuts, strict=False):
                with bot.paused():
                    cut()
            assert bot.wait() == 0
            assert len(proxy.connections) == len(cuts) + 1
        return guarded.watch(id)

    games, match = played(50, 100, 150)
    assert (match.state, match.games_played) == (pb.MATCH_STATE_FINISHED, 20)
    assert not any(game.faults for game in games)
    assert games == played()[0]


def test_a_wrong_missing_or_used_token_is_refused_and_written_nowhere(guarded):
    id, tokens = guarded.create("me", house("greedy"))
    token, wrong = tokens["me"], "a-wrong-token-51c2e8"

    def turned_away(words, token, **hello):
        with refused("UNAUTHENTICATED", words):
            guarded.dial(token, **hello).welcomed()

    turned_away("no token", "")
    for other in (wrong, token[:-1], ADMIN):
        turned_away("the token is wrong", other)
    bot = guarded.dial(token).ready()
    turned_away("in use", token)
    turned_away("in use", token, resume=wrong)
    turned_away("the token is wrong", wrong, resume=bot.welcome.resume)
    bot.play()
    turned_away("its games are over", token)
    turned_away("its games are over", token, resume=bot.welcome.resume)
    games, match = guarded.watch(id)
    assert match.games_played == 2 and not any(game.faults for game in games)
    written = f"{guarded.stdout}{guarded.stderr}{games}{match}".encode() + guarded.stored()
    assert id.encode() in guarded.stored() and id in guarded.stderr
    for secret in (token[:-1], wrong, bot.welcome.resume, ADMIN):
        assert secret.encode() not in written


def test_a_cancelled_match_spends_its_tokens(guarded):
    id, tokens = guarded.create("a", "b")
    guarded.cancel(id)
    with refused("UNAUTHENTICATED"):
        guarded.dial(tokens["a"]).welcomed()


@pytest.mark.parametrize("header", [None, "Bearer", f"Bearer {ADMIN}x", f"Basic {ADMIN}", ADMIN])
def test_every_call_needs_the_admin_token(guarded, header):
    for name in CALLS:
        with refused("UNAUTHENTICATED", "admin token"):
            list(guarded.call(name, metadata=[("authorization", header)] if header else []))
    assert ADMIN not in guarded.stderr


def test_a_seats_token_is_no_admin_token(guarded):
    id, tokens = guarded.create("a", "b")
    with refused("UNAUTHENTICATED"):
        guarded.call("CancelMatch", metadata=[("authorization", f"Bearer {tokens['a']}")], id=id)


def test_health_needs_no_token_but_does_need_tls(guarded, tmp_path):
    def check(channel):
        return health_pb2_grpc.HealthStub(channel).Check(health_pb2.HealthCheckRequest()).status

    assert check(guarded.channel) == health_pb2.HealthCheckResponse.SERVING
    for ca in (None, certificate(tmp_path, "stranger")[0]):
        with channel_to(f"127.0.0.1:{guarded.port}", ca) as channel, refused("UNAVAILABLE"):
            check(channel)


def test_the_client_commands_dial_tls_with_the_token_from_a_file(guarded, tmp_path):
    id, _ = guarded.create("a", "b")
    (file := tmp_path / "admin").write_text(f"{ADMIN}\r\n", encoding="utf-16")
    get = "match", "get", id, "--server", guarded.address, "--ca", guarded.ca
    assert json.loads(croupier(*get, "--admin-token-file", file).stdout)["id"] == id
    assert "wants its admin token" in croupier(*get, status=2).stderr


@pytest.mark.parametrize(
    ("flags", "token", "words"),
    [
        (["--listen", "0.0.0.0:0"], ADMIN, "Give --tls-cert and --tls-key, or --insecure"),
        (["--listen", "0.0.0.0:0", "--insecure"], None, "needs an admin token"),
        (["--listen", "0.0.0.0:0", "--insecure"], "", "an admin token is 16 to"),
        (["--listen", "[::]:0", "TLS"], None, "needs an admin token"),
        ([], "too-short", "an admin token is 16 to"),
        (["--admin-token-file", ADMIN], None, "cannot be read"),
        (["--tls-cert", "server.pem"], None, "go together"),
        (["--tls-cert", "server.key", "--tls-key", "server.key"], None, "not a PEM certificate"),
        (["--listen", "7117"], None, "write it as HOST:PORT"),
        (["--max-matches", "0"], None, "--max-matches: must be 1 to"),
    ],
)
@pytest.mark.slow
def test_an_unsafe_or_mistaken_server_does_not_start(tmp_path, flags, token, words):
    tls = tls_flags(certificate(tmp_path))
    flags = [word for flag in flags for word in (tls if flag == "TLS" else [flag])]
    env = {} if token is None else {"CROUPIER_ADMIN_TOKEN": token}
    stderr = croupier("serve", *flags, cwd=tmp_path, env=env, status=2).stderr
    assert words in stderr
    assert ADMIN not in stderr and "too-short" not in stderr
    assert not (tmp_path / "croupier.db").exists()


@pytest.mark.slow
def test_plain_text_beyond_loopback_is_asked_for_at_both_ends(tmp_path):
    with Server(tmp_path, "--insecure", listen="0.0.0.0:0", admin=ADMIN) as server:
        command = "match", "list", "--format", "json", "--server", f"0.0.0.0:{server.port}"
        env = {"CROUPIER_ADMIN_TOKEN": ADMIN}
        assert "in plain text" in croupier(*command, env=env, status=2).stderr
        assert json.loads(croupier(*command, "--insecure", env=env).stdout) == []


def test_it_listens_on_loopback_by_default(tmp_path):
    with Command(tmp_path, "serve") as server:
        assert server.says(r"[Ll]isten(?:ing)? on (\S+):\d+")[1] == "127.0.0.1"  # even if in use
