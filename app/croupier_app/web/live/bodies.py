"""Reads requests' bodies and forms, within limits of size and time."""

import asyncio
import hashlib
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.types import Message

from croupier.errors import InputError
from croupier_tournaments.competition.errors import TooLargeError
from croupier_tournaments.submissions.unpack.reading import Upload

FIELDS_SIZE = 8 << 10
"""The most bytes that a form may have, not counting its file."""
BODY_SECONDS = 600
_MAX_FIELDS = 32  # The largest form has a field for each milestone.


@dataclass(frozen=True)
class Form:
    fields: dict[str, str]
    file: Upload | None

    def __getitem__(self, name: str) -> str:
        return self.fields.get(name, "")

    @property
    def key(self) -> str:
        """A hash that detects a form that is sent twice. A form from a newly loaded page has a new
        token, and so a different key."""
        file = (self.file.filename, hashlib.sha256(self.file.data).digest()) if self.file else ()
        return hashlib.sha256(ascii([sorted(self.fields.items()), file]).encode()).hexdigest()

    def upload(self) -> Upload:
        if self.file is None:
            raise InputError("Choose a file first.")
        return self.file


def declared_size(request: Request) -> int:
    return int(request.headers.get("Content-Length", 0))  # Uvicorn has checked the header's syntax.


async def read_body(request: Request, size: int) -> bytes:
    async with _within(request, size, _too_large(size)) as limited:
        return await limited.body()


async def read_form(request: Request, file_size: int = 0) -> Form:
    async with (
        _within(request, file_size + FIELDS_SIZE, _too_large(file_size)) as limited,
        limited.form(
            max_files=1 if file_size else 0,
            max_fields=_MAX_FIELDS,
            max_part_size=file_size + FIELDS_SIZE,
        ) as form,
    ):
        fields, file = {}, None
        for name, value in form.multi_items():
            if isinstance(value, str):
                fields[name] = value
            elif value.filename:
                file = Upload(value.filename, await value.read())
        return Form(fields, file)


def _too_large(file_size: int) -> TooLargeError:
    if file_size:
        return TooLargeError(f"The file is larger than the limit of {file_size >> 20} MiB.")
    return TooLargeError(f"The form is larger than the limit of {FIELDS_SIZE >> 10} KiB.")


@asynccontextmanager
async def _within(request: Request, size: int, refusal: Exception) -> AsyncIterator[Request]:
    if declared_size(request) > size:
        raise refusal
    room = size

    async def receive() -> Message:
        nonlocal room
        message = await request.receive()
        if (room := room - len(message.get("body", b""))) < 0:
            raise refusal
        return message

    try:
        async with asyncio.timeout(BODY_SECONDS):
            yield Request(request.scope, receive)
    except TimeoutError:
        raise HTTPException(
            408, f"Sending may take {BODY_SECONDS // 60} minutes at most."
        ) from None
