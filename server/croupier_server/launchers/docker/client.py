"""The Docker library's client, made to treat logins and failures as the docker command does."""

import warnings
from collections.abc import Mapping
from typing import Any

import docker
from docker.credentials.errors import StoreError
from docker.errors import DockerException

warnings.filterwarnings("ignore", "docker-credential-.* not installed", module="docker.credentials")


class Client(docker.APIClient):
    login_problem: str | None = None
    """Why the last build went without the user's logins to registries, if it did."""

    def _set_auth_headers(self, headers: dict[str, Any]) -> None:
        """Lets a build go on if a credential helper fails, as public images need no login."""
        try:
            super()._set_auth_headers(headers)  # type: ignore[misc]
            self.login_problem = None
        except (StoreError, DockerException, ValueError, KeyError) as error:
            self.login_problem = str(error.__cause__ or error)


def failure_in(event: Mapping[str, Any]) -> str | None:
    """The error in an event of an image build or load, whose HTTP status is 200 even on failure.

    The engine's API has deprecated `error` in favour of `errorDetail`, and either may come alone.
    """
    detail = event.get("errorDetail")
    if detail is None and not event.get("error"):
        return None
    return str((detail or {}).get("message") or event.get("error") or "it gave no reason")[-300:]
