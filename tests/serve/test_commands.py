"""`croupier match`, and the spec files that it reads."""

import json
import subprocess
import sys

import pytest

from croupier.errors import InputError
from croupier.v1.match_pb2 import MatchSpec
from croupier_tournaments.config.match_spec import read_spec
from helpers import croupier
from serving import PATIENT, dead_port, play_together

SPEC = MatchSpec(
    rules={"name": "classic", "neutral_dice": True},
    seats=[{"name": "Zoë // ,]"}, {"name": "b", "house": "greedy"}],
    deals=3,
)
JSON = """{
  "rules": {"name": "classic", "neutral_dice": true},
  "seats": [{"name": "Zoë // ,]"}, {"name": "b", "house": "greedy"}],
  "deals": 3
}
"""
TEXTPROTO = """# A friendly match; it's short.
rules { name: "classic" neutral_dice: true }
seats { name: "Zoë // ,]" }
seats { name: 'b' house: "greedy" }
deals: 3
"""


@pytest.mark.slow
def test_create_watch_get_and_list(server, tmp_path):
    def match(*args):
        return croupier("match", *args, env={"CROUPIER_ADDRESS": server.address}).stdout

    spec = {"seats": [{"name": "[red]a"}, {"name": "b"}], "deals": 2, "clock": PATIENT}
    (file := tmp_path / "spec.json").write_text(json.dumps(spec))
    created = json.loads(match("create", file))
    id = created["match"]["id"]
    assert created["match"]["state"] == "MATCH_STATE_WAITING"
    play_together(*(server.dial(token).ready() for token in created["tokens"].values()))
    *games, last = map(json.loads, match("watch", id).splitlines())
    assert [len(line["game"]["rounds"]) for line in games] == [4] * 4
    assert last["match"] == json.loads(match("get", id))
    assert (last["match"]["state"], last["match"]["games_played"]) == ("MATCH_STATE_FINISHED", 4)
    newest = match("list").splitlines()[2].split()
    assert newest[:7] == [id, "finished", "standard", "4", "of", "4", "[red]a"]


def test_the_client_loads_no_module_that_windows_lacks(server, tmp_path):
    (file := tmp_path / "spec.json").write_text(JSON, encoding="utf-8")
    code = (
        "import sys; sys.modules.update(dict.fromkeys(['fcntl', 'resource', 'termios', 'pwd'])); "
        "from croupier_app.cli import main; main()"
    )
    command = [sys.executable, "-c", code, "match", "create", file, "--server", server.address]
    assert (
        server.cancel(json.loads(subprocess.check_output(command))["match"]["id"]).spec.deals == 3
    )


def test_create_from_textproto_and_cancel(server, tmp_path):
    (file := tmp_path / "spec.textproto").write_text(TEXTPROTO, encoding="utf-8")
    created = json.loads(croupier("match", "create", file, "--server", server.address).stdout)
    assert list(created["tokens"]) == ["Zoë // ,]"]
    done = croupier("match", "cancel", created["match"]["id"], "--server", server.address)
    assert json.loads(done.stdout)["state"] == "MATCH_STATE_CANCELLED"


@pytest.mark.slow
def test_mistakes_exit_with_2_and_a_missing_server_with_1(server, tmp_path):
    (file := tmp_path / "spec.json").write_text('{"seats": [{"name": "a"}]}')
    there = "--server", server.address
    assert "must list 2 to 5" in croupier("match", "create", file, *there, status=2).stderr
    assert 'no match "nope"' in croupier("match", "watch", "nope", *there, status=2).stderr
    url = f"http://{server.address}"
    assert "HOST:PORT or tls://" in croupier("match", "list", "--server", url, status=2).stderr
    with dead_port() as port:
        failed = croupier("match", "list", "--server", f"127.0.0.1:{port}", status=1)
    assert "Is `croupier serve` listening there?" in failed.stderr


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("name", "text"),
    [("a.json", JSON), ("a.textproto", TEXTPROTO), ("a.json.txt", JSON), ("a", TEXTPROTO)],
    ids=["json", "textproto", "json-as-txt", "no-suffix"],
)
def test_a_spec_is_read_however_it_was_saved(tmp_path, name, text, encoding, newline):
    (tmp_path / name).write_text(text.replace("\n  ", "\n\u00a0 "), encoding, newline=newline)
    assert read_spec(tmp_path / name) == SPEC


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("neutral_dice", "neutralDice"),
        ("neutral_dice", "Neutral Dice"),
        ("3\n", '"3",\n'),
        ("3\n", '3.0, "seed": null // "no" seed\n'),
        ('"greedy"}]', '"greedy",}, /* more\nlater */ ]'),
    ],
)
def test_json_is_read_as_people_type_it(tmp_path, old, new):
    (file := tmp_path / "spec.json").write_text(JSON.replace(old, new), encoding="utf-8")
    assert read_spec(file) == SPEC


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("a.json", "", "is not valid JSON"),
        ("a.json", "[]", "must be an object with keys from: rules, seats"),
        ("a.json", '{\n\n"deals": 3 3}', "line 3"),
        ("a.json", "{“deals”: 3}", "straight quotes"),
        ("a.json", '{"deal": 3}', 'deal: is not a key here.*Did you mean "deals"'),
        ("a.json", '{"deals": 3, "Deals": 4}', "deals: is given twice"),
        ("a.json", '{"deals": 2.5}', "deals"),
        ("a.json", '{"deals": true}', "deals"),
        ("a.json", '{"deals": {"a": 1}}', "deals"),
        ("a.json", '{"clock": {"move": true}}', "clock.move"),
        ("a.json", '{"rules": "classic"}', "rules: must be an object with keys from: name"),
        ("a.json", '{"seats": 2}', "seats: must be a list such as"),
        ("a.json", '{"seats": [{"command": "ls"}]}', r"seats\[1\].command: is not a key"),
        ("a.json", '{"seats": [{"name": "\\ud800"}]}', "name"),
        ("a.json", "[" * 100_000, "nested too deeply"),
        ("a.json", " " * (1 << 20) + "{}", "larger than the limit"),
        ("a.textproto", "deals: 3\nseets {}", '2:1.*no field named "seets"'),
        ("a.textproto", 'seats { name: "\\xff" }', "is not a MatchSpec"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_spec_file_is_named_with_its_mistake(tmp_path, name, text, words):
    (file := tmp_path / name).write_text(text, encoding="utf-8")
    with pytest.raises(InputError, match=f"{name}: .*{words}"):
        read_spec(file)
