"""`croupier doctor` says what works here, and how to get the rest."""

import json

import pytest

from croupier_tournaments.doctor.probes import abilities
from croupier_tournaments.doctor.toolchains import kit_ability
from croupier_tournaments.kits.files import LANGUAGES
from helpers import croupier
from sandbox_fixtures import need_image, python_image  # noqa: F401


@pytest.mark.slow
def test_a_bare_machine_can_play_and_is_told_the_rest(tmp_path):
    bare = {"PATH": str(tmp_path), "DOCKER_HOST": f"unix://{tmp_path}/none"}
    rows = json.loads(croupier("doctor", "--format", "json", env=bare).stdout)
    assert [row["name"] for row in rows if row["ready"]] == ["play", "python kit"]
    said = {row["name"]: row["detail"] for row in rows}
    assert len(said) == 3 + len(LANGUAGES)
    assert "Start one" in said["sandbox"]
    assert said["host"] == "needs the sandbox"
    assert "needs protoc 3.12 (apt install protobuf-compiler)" in said["go kit"]


@pytest.mark.parametrize(
    ("node", "ready", "detail"),
    [
        ("echo v20.1.0", True, "Node 20.1.0, npm 9.2.0"),
        ("echo v8.10.0", False, "needs Node 20, not 8.10.0 (nodejs.org)"),
        ("exit 1", False, "needs Node 20 (nodejs.org)"),
    ],
)
def test_a_tool_must_run_and_be_new_enough(tmp_path, monkeypatch, node, ready, detail):
    monkeypatch.setenv("PATH", str(tmp_path))
    for name, script in {"node": node, "npm": "echo 9.2.0"}.items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / name).chmod(0o755)
    assert kit_ability("typescript") == ("typescript kit", ready, detail)


@pytest.mark.docker
@pytest.mark.toolchains
@pytest.mark.xdist_group("docker")
@pytest.mark.usefixtures("python_image")
def test_a_machine_that_runs_every_test_can_do_everything():
    assert [ability for ability in abilities() if not ability.ready] == []
