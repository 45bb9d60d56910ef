"""The client that uploads a team's bot to a competition's site, for `croupier submit --to`."""

import json
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import httpx

from croupier.errors import CroupierError, InputError, errors_in, option
from croupier_tournaments.check.step import Step
from croupier_tournaments.competition.outgoing import (
    HTTP_ERRORS,
    is_loopback,
    proxy_for,
    transport_to,
)
from croupier_tournaments.submissions.submission import Submission
from croupier_tournaments.submissions.unpack.reading import label_of, read_bot, stem

_TIMEOUT_SECONDS = 120
_POLL_SECONDS = 1.0
_POLLS_MISSED = 60  # failed polls in a row before giving up; enough for a host to restart
_MAX_ANSWER = 16 << 20


class _UnreachableError(CroupierError):
    pass


def submit_to(url: str, path: Path, secret: str, note: Callable[[str], None]) -> Submission:
    """Blocks until the host has built and checked the bot. `secret` may be a personal link."""
    site = _Site(url, secret.rpartition("#")[2].strip(), note)
    with errors_in(path):
        data = read_bot(path).packed()
    try:
        if len(data) > (limit := site.ask("competition")["uploads"]["size_mb"]) << 20:
            raise InputError(f"{path} packs to more than the competition's limit of {limit} MiB")
        query = httpx.QueryParams(filename=f"{stem(label_of(path))}.zip")
        upload = site.ask(f"uploads?{query}", data, signed=True)
        called = f"v{upload['number']}" if "number" in upload else "your upload"
        note(f"The host has stored {called}, and builds it even if you stop waiting.")
        upload = _outcome(site, int(upload["id"]))
        result = {key: upload[key] for key in ("language", "failed_step", "problem", "build_log")}
        result["steps"] = tuple(Step(**step) for step in upload.get("steps", ()))
        return Submission(upload["team"], label_of(path), upload["version"], **result)
    except (KeyError, TypeError):
        raise InputError(f"{site.root} is not a Croupier competition") from None


def _outcome(site: "_Site", id: int) -> Any:
    missed = 0
    while True:
        time.sleep(_POLL_SECONDS)
        try:
            if (upload := site.ask(f"uploads/{id}", signed=True))["status"] != "queued":
                return upload
            missed = 0
        except _UnreachableError:
            if (missed := missed + 1) == _POLLS_MISSED:
                raise


class _Site:
    def __init__(self, url: str, secret: str, note: Callable[[str], None]) -> None:
        try:
            parts = httpx.URL(url.strip())
            usable = parts.scheme in ("http", "https") and parts.host and parts.port != 0
        except (httpx.InvalidURL, UnicodeError):
            usable = False
        if not usable:
            example = "https://cup.example.org"
            raise InputError(f"{option('to')} takes the site's address, such as {example}")
        if not (secret.isascii() and secret.isalnum()):
            raise InputError(
                "that is not your secret or your team's, which have only letters and digits"
            )
        if parts.scheme == "http" and not is_loopback(parts):
            note("Warning: over http://, others on the network can read your secret and your code.")
        self.root, self._secret = f"{parts.scheme}://{parts.netloc.decode()}", secret
        self._url, proxy = parts, proxy_for(parts)
        self._through = f" through the proxy {proxy.url}" if proxy else ""

    def ask(self, route: str, data: bytes | None = None, signed: bool = False) -> Any:
        """No redirect is followed, as it would carry the secret elsewhere."""
        headers = {"Authorization": f"Bearer {self._secret}"} if signed else {}
        if data:
            headers["Content-Type"] = "application/zip"
        method, url = "POST" if data else "GET", f"{self.root}/api/{route}"
        try:
            with (
                httpx.Client(transport=transport_to(self._url), timeout=_TIMEOUT_SECONDS) as client,
                client.stream(method, url, content=data, headers=headers) as response,
            ):
                answer = _parsed(next(response.iter_bytes(_MAX_ANSWER), b""))
        except HTTP_ERRORS as error:
            raise _UnreachableError(f"cannot reach {self.root}{self._through}: {error}") from None
        if response.is_success:
            return answer
        reason = answer.get("error") if isinstance(answer, dict) else None
        reason = reason or f"{self.root} answered {response.status_code} {response.reason_phrase}"
        if moved := response.headers.get("Location"):
            reason = f"{reason}, and points to {moved}"
        raise (_UnreachableError if response.is_server_error else CroupierError)(reason)


def _parsed(answer: bytes) -> Any:
    with suppress(ValueError, RecursionError):
        return json.loads(answer)
    return None
