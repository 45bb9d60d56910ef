"""What is promised on native Windows uses nothing that only Unix has. Windows is simulated."""

import json
import socket
import subprocess
import sys
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from croupier.rules import Rules
from croupier_server.program import Program
from croupier_tournaments.check.steps import check
from entries import python_bot, write_folder
from helpers import ROOT

pytestmark = pytest.mark.slow

SIMULATOR = str(ROOT / "tests" / "as_on_windows.py")
COMMAND = "from croupier_app.cli import main; main()"


def run(code, *args, cwd=None, status=0):
    command = [sys.executable, SIMULATOR, code, *map(str, args)]
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True, input="")
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout + done.stderr


def test_the_simulation_lacks_what_windows_lacks():
    assert "No module named 'fcntl'" in run("import fcntl", status=1)
    assert "cannot import name 'SIGKILL'" in run("from signal import SIGKILL", status=1)


def test_new_and_init(tmp_path):
    run(COMMAND, "new", "mine", cwd=tmp_path)
    run(COMMAND, "init", "cup", cwd=tmp_path)
    assert {path.parent.name for path in tmp_path.glob("*/bot.py")} == {"mine", "cup"}


def test_verify_a_file(tmp_path):
    with zipfile.ZipFile(ROOT / "tests/released/0003/exports.zip") as exports:
        file = exports.extract("single-throw.jsonl", tmp_path)
    assert "games" in run(COMMAND, "verify", file)


def test_match_gets_as_far_as_the_server(monkeypatch):
    monkeypatch.setenv("CROUPIER_ADMIN_TOKEN", "0" * 32)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{deaf.getsockname()[1]}"
        said = run(COMMAND, "match", "list", "--server", address, status=1)
    assert said.startswith("croupier: ")
    assert address in said


class Site(BaseHTTPRequestHandler):
    def do_GET(self):
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        upload = {"id": 1, "status": "accepted", "team": "Reds", "version": "abc"}
        upload |= {"language": "python", "failed_step": None, "problem": "", "build_log": ""}
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps(upload | {"uploads": {"size_mb": 1}}).encode())

    do_POST = do_GET


def test_submit_to_a_site(tmp_path, monkeypatch):
    monkeypatch.setenv("CROUPIER_SECRET", "secret")
    with HTTPServer(("127.0.0.1", 0), Site) as site:
        threading.Thread(target=site.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{site.server_port}"
        said = run(COMMAND, "submit", write_folder(tmp_path, python_bot()), "--to", url)
        site.shutdown()
    assert said.startswith("accepted")


def test_a_bot_plays():
    source = python_bot(act="self.note(self.elapsed())")["bot.py"].decode()
    steps = check(Program("bot", "", ("python", SIMULATOR, source)), rules=Rules(rounds=1))
    assert [step for step in steps if not step.passed] == []


def test_training():
    run("import croupier_bot.training as t; [getattr(t, name) for name in t.__all__]")


@pytest.mark.parametrize("words", [["run"], ["submit", "mine"]])
def test_the_rest_say_in_one_line_to_use_wsl(tmp_path, words):
    (line,) = run(COMMAND, *words, cwd=tmp_path, status=1).splitlines()
    assert "WSL" in line


def test_the_doctor_says_so_too(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert run(COMMAND, "doctor", status=1).count("wsl --install") == 3
