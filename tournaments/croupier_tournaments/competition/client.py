"""A team's end of a competition's site, for `croupier submit --to`."""

import json
import time
from collections.abc import Callable
from contextlib import suppress
from http.client import HTTPException
from ipaddress import ip_address
from pathlib import Path
from typing import Any
from urllib.error import HTTPError
from urllib.parse import urlencode, urlsplit
from urllib.request import HTTPRedirectHandler, ProxyHandler, Request, build_opener

from croupier.errors import CroupierError, InputError
from croupier_tournaments.submissions.pipeline import label_of
from croupier_tournaments.submissions.submission import Submission
from croupier_tournaments.submissions.unpack.reading import read_bot, stem

_TIMEOUT_SECONDS = 120
_POLL_SECONDS = 1.0
_POLLS_MISSED = 60  # in a row, which sees a host through a restart
_MAX_ANSWER = 16 << 20


class _UnreachableError(CroupierError):
    pass


class _NoRedirects(HTTPRedirectHandler):
    """They would carry the secret elsewhere."""

    def redirect_request(self, *_: object, **__: object) -> None:
        return None


def submit_to(url: str, path: Path, secret: str, note: Callable[[str], None]) -> Submission:
    """Blocks until the host has built and checked it."""
    site = _Site(url, secret.strip(), note)
    try:
        data = read_bot(path).packed()
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    try:
        if len(data) > (limit := site.ask("competition")["uploads"]["size_mb"]) << 20:
            raise InputError(f"{path} packs to more than the competition's limit of {limit} MiB")
        query = urlencode({"filename": f"{stem(label_of(path))}.zip"})
        upload = site.ask(f"uploads?{query}", data, signed=True)
        note(f"Upload {upload['id']} is stored, and is built even if you stop waiting for it.")
        upload = _outcome(site, int(upload["id"]))
        result = {key: upload[key] for key in ("language", "failed_step", "problem", "build_log")}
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
            parts = urlsplit(url.strip())
            usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            usable = False
        if not usable:
            raise InputError("--to takes the site's address, such as https://cup.example.org")
        if not (secret.isascii() and secret.isalnum()):
            raise InputError("that is not a team's secret, which has only letters and digits")
        local = parts.hostname == "localhost"
        with suppress(ValueError):
            local = ip_address(parts.hostname or "").is_loopback
        if parts.scheme == "http" and not local:
            note("Warning: over http://, others on the network can read your secret and your code.")
        self.root, self._secret = f"{parts.scheme}://{parts.netloc}", secret
        self._opener = build_opener(_NoRedirects, ProxyHandler({} if local else None))

    def ask(self, route: str, data: bytes | None = None, signed: bool = False) -> Any:
        headers = {"Authorization": f"Bearer {self._secret}"} if signed else {}
        if data:
            headers["Content-Type"] = "application/zip"
        request = Request(f"{self.root}/api/{route}", data, headers)
        try:
            with self._opener.open(request, timeout=_TIMEOUT_SECONDS) as response:
                return _parsed(response.read(_MAX_ANSWER))
        except HTTPError as error:
            answer = _parsed(error.read(_MAX_ANSWER))
            reason = answer.get("error") if isinstance(answer, dict) else None
            reason = reason or f"{self.root} answered {error.code} {error.reason}"
            if moved := error.headers.get("Location"):
                reason = f"{reason}, and points to {moved}"
            raise (_UnreachableError if error.code >= 500 else CroupierError)(reason) from None
        except (OSError, HTTPException, UnicodeError) as error:
            cause = getattr(error, "reason", error)
            raise _UnreachableError(f"cannot reach {self.root}: {cause}") from None


def _parsed(answer: bytes) -> Any:
    with suppress(ValueError, RecursionError):
        return json.loads(answer)
    return None
