"""Building and loading images, with Docker's settings as people have them, and newer engines."""

import io
import json
import os
import secrets
from base64 import b64encode

import pytest

from croupier.errors import CroupierError
from croupier_server.launchers.base import MachineError
from croupier_server.launchers.docker.engine import SandboxError, engine
from croupier_tournaments.cluster import cargo
from croupier_tournaments.submissions.images import building, uploads
from croupier_tournaments.submissions.images.lookup import Image, inspect

pytestmark = [pytest.mark.docker, pytest.mark.xdist_group("docker")]

BASE = os.environ.get("CROUPIER_BASE_IMAGE", "debian:bookworm-slim")


@pytest.fixture
def settings(tmp_path, monkeypatch):
    """The file of Docker's settings, for a connection that no other test has."""
    monkeypatch.setenv("DOCKER_CONFIG", str(tmp_path))
    monkeypatch.setenv("HOME", str(tmp_path))
    return tmp_path / "config.json"


@pytest.fixture
def build(settings, monkeypatch):
    """Builds a language of its own, from the base image and the given steps."""
    language = f"test-{secrets.token_hex(4)}"

    def build_from(steps=""):
        context = {"Dockerfile": f"FROM {BASE}\n{steps}".encode()}
        monkeypatch.setattr(building, "_context", lambda *_: context)
        building.build_image(language, building.ImageOptions(BASE), print)
        return inspect(f"croupier-{language}")

    yield build_from
    if inspect(f"croupier-{language}"):
        engine().remove_image(f"croupier-{language}")


@pytest.mark.parametrize(
    "config",
    [{"credsStore": "gone"}, {"credHelpers": {"a.invalid": "gone"}}, {"credsStore": "broken"}],
)
def test_a_build_goes_on_without_a_helper_for_logins(build, settings, monkeypatch, config):
    settings.write_text(json.dumps(config))
    (helper := settings.with_name("docker-credential-broken")).write_text("#!/bin/sh\necho locked")
    helper.chmod(0o755)
    monkeypatch.setenv("PATH", f"{helper.parent}:{os.environ['PATH']}")
    monkeypatch.setenv("all_proxy", "socks://proxy.invalid:1080")  # The engine's socket ignores it.
    assert build()


def test_a_build_that_fails_says_that_it_had_no_logins(build, settings):
    settings.write_text('{"credsStore": "gone"}')
    with pytest.raises(CroupierError, match=r"logins .* not used: docker-credential-gone not inst"):
        build("COPY missing /")


@pytest.mark.parametrize("auths", [{"a": {"auth": b64encode(b"no colon").decode()}}, {"a": 1}, [1]])
def test_damaged_settings_are_named(settings, auths):
    settings.write_text(json.dumps({"auths": auths}))
    with pytest.raises(SandboxError, match=f"settings in {settings} are damaged"):
        engine()


def drop(method, *keys):
    """The engine's events lose these keys."""
    real = getattr(engine(), method)

    def changed(*args, **options):
        return [{k: v for k, v in each.items() if k not in keys} for each in real(*args, **options)]

    setattr(engine(), method, changed)


def test_a_failure_that_is_only_in_error_detail_is_one(build):
    drop("build", "error")
    drop("load_image", "error")
    with pytest.raises(CroupierError, match=r"could not build the image .*COPY failed"):
        build("COPY missing /")
    with pytest.raises(MachineError, match=r"could not make the image"):  # It has no Python.
        uploads._strip(Image(BASE, inspect(BASE)["Id"]), ["/missing"], "croupier-test-unmade")
    with pytest.raises(MachineError, match=r"failed to load an image: \w"):
        cargo.ImageCargo.install(None, io.BytesIO(b"not an archive"))


def test_a_build_that_ends_without_a_word_is_not_taken_for_built(build):
    drop("build", "error", "errorDetail")
    with pytest.raises(CroupierError, match="stopped before it had made the image"):
        build("COPY missing /")
