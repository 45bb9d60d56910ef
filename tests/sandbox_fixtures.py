"""Fixtures for tests that need the Docker engine at DOCKER_HOST. Import them in a conftest.py.

`.ci/docker start DIR` starts an engine where there is none. Without one, these tests fail.
"""

import fcntl
import os
from functools import cache

import pytest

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
