"""Fixtures for tests that need the Docker engine at DOCKER_HOST. Import them in a conftest.py.

`.ci/docker start DIR` starts an engine where there is none. Without one, these tests fail.
"""

import fcntl
import io
import os
import secrets
from functools import cache

import pytest

from croupier_server.launchers.docker.engine import engine
from entries import write_tar
from helpers import croupier


@pytest.fixture(scope="session")
def need_image(tmp_path_factory):
    """Builds a language's image unless it is up to date, in one xdist worker at a time."""
    base = tmp_path_factory.getbasetemp()
    shared = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base

    @cache
    def need(language):
        with (shared / f"image-{language}.lock").open("a") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            croupier("images", "build", language)
        return f"croupier-{language}:latest"

    return need


@pytest.fixture(scope="session")
def python_image(need_image):
    return need_image("python")


@pytest.fixture
def make_image(tmp_path, python_image):
    tags = []

    def make(steps, files=None):
        tags.append(f"croupier-test-{secrets.token_hex(4)}")
        dockerfile = {"Dockerfile": f"FROM {python_image}\n{steps}".encode()}
        context = io.BytesIO(write_tar(tmp_path / "c.tgz", dockerfile | (files or {})).read_bytes())
        list(engine().build(fileobj=context, custom_context=True, tag=tags[-1], rm=True))
        return tags[-1]

    yield make
    for tag in tags:
        engine().remove_image(tag, force=True)  # another test's host may be listing its contents
