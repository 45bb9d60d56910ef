"""Which engine is meant, by the docker command's own rules."""

import hashlib
import json

import pytest

from croupier_server.launchers.docker.engine import SandboxError, engine_address
from entries import write_folder


@pytest.fixture
def context(tmp_path, monkeypatch):
    monkeypatch.setenv("DOCKER_CONFIG", str(tmp_path))
    monkeypatch.setenv("HOME", str(tmp_path))
    for name in ("DOCKER_HOST", "DOCKER_CONTEXT"):
        monkeypatch.delenv(name, raising=False)

    def add(name, host):
        facts = {"Name": name, "Metadata": {}, "Endpoints": {"docker": {"Host": host}}}
        meta = f"contexts/meta/{hashlib.sha256(name.encode()).hexdigest()}/meta.json"
        files = {meta: facts, "config.json": {"currentContext": name}}
        write_folder(tmp_path, {file: json.dumps(data).encode() for file, data in files.items()})

    return add


def test_the_variable_comes_before_the_context(context, tmp_path, monkeypatch):
    context("first", f"unix://{tmp_path}/first")
    context("current", f"unix://{tmp_path}/current")
    assert engine_address() == f"unix://{tmp_path}/current"
    monkeypatch.setenv("DOCKER_CONTEXT", "first")
    assert engine_address() == f"unix://{tmp_path}/first"
    monkeypatch.setenv("DOCKER_HOST", f"unix://{tmp_path}/given")
    assert engine_address() == f"unix://{tmp_path}/given"


@pytest.mark.parametrize("host", ["ssh://lab.invalid", "tcp://lab.invalid:2376"])
def test_an_engine_elsewhere_is_refused_before_it_is_called(context, monkeypatch, host):
    context("lab", host)
    with pytest.raises(SandboxError, match=f'the Docker context "lab" is {host}, but'):
        engine_address()
    monkeypatch.setenv("DOCKER_HOST", host)
    with pytest.raises(SandboxError, match=f"DOCKER_HOST is {host}, but"):
        engine_address()


def test_a_missing_context_does_not_mean_the_default_engine(context, monkeypatch):
    monkeypatch.setenv("DOCKER_CONTEXT", "gone")
    with pytest.raises(SandboxError, match="context does not exist"):
        engine_address()
