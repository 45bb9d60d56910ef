"""Finds images in the engine. A submission can never cause an image to be pulled."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from docker.errors import APIError

from croupier.errors import InputError, errors_in, option
from croupier.text import not_one_of
from croupier_server.launchers.docker.engine import SandboxError, engine, engine_errors
from croupier_tournaments.kits.files import LANGUAGES
from croupier_tournaments.submissions.images.probe import probe
from croupier_tournaments.submissions.unpack.manifest import clean_language

PREFIX = "croupier-"
_PODMANS_PREFIX = r"(?:localhost/|docker\.io/library/)?"


class MissingImageError(InputError):
    """The engine works, and lacks this image."""


class Image(NamedTuple):
    tag: str
    id: str


class LanguageImage(NamedTuple):
    language: str
    id: str | None
    size: int = 0


def short_id(image_id: str) -> str:
    """The id as `docker images` shows it."""
    return image_id.removeprefix("sha256:")[:12]


def tag_for(language: str) -> str:
    return f"{PREFIX}{language}:latest"


def inspect(image: str) -> dict[str, Any] | None:
    if not re.fullmatch(r"\w[\w./:@-]{0,400}", image, re.ASCII) or ".." in image:
        raise InputError(f'"{image[:100]}" is not the name of an image')
    api = engine()
    with engine_errors("look up an image"):
        try:
            return dict(api.inspect_image(image))
        except APIError as error:
            if error.is_client_error():
                return None
            raise


def language_image(language: str) -> Image:
    if facts := inspect(tag_for(language)):
        probe(facts["Id"])
        return Image(tag_for(language), facts["Id"])
    if language in LANGUAGES:
        raise MissingImageError(
            f"there is no sandbox image for {language} yet. "
            f"The organiser makes it with: croupier images build {language}"
        )
    raise MissingImageError(
        f"language: {not_one_of(language, LANGUAGES)} "
        f"The organiser can add it with: croupier images use {language} IMAGE"
    )


@contextmanager
def sandbox_by_choice() -> Iterator[None]:
    """Adds advice on running without a sandbox to a SandboxError. Not for use in a competition."""
    try:
        yield
    except SandboxError as error:
        raise SandboxError(
            f'{error} For code that you trust, go without: sandbox = "none" in the tournament '
            f"file, or {option('sandbox')} none."
        ) from error


def _existing(image: str) -> dict[str, Any]:
    if facts := inspect(image):
        return facts
    raise MissingImageError(
        f'the Docker engine has no image "{image}": build it, or run docker pull {image}'
    )


def runnable_image(image: str) -> str:
    """Checks that the image can run as a bot by itself, and returns its id."""
    facts = _existing(image)
    config = facts.get("Config") or {}
    if not (config.get("Cmd") or config.get("Entrypoint")):
        raise InputError(f'the image "{image}" has no CMD or ENTRYPOINT to start its bot')
    probe(facts["Id"])
    return str(facts["Id"])


def substitute(language: str, image: str) -> str:
    """From now on the language's submissions use this image. Returns the language's usual name."""
    with errors_in("language"):
        language = clean_language(language)
    facts = _existing(image)
    with engine_errors("tag an image"):
        engine().tag(facts["Id"], *tag_for(language).split(":"))
    return language


def language_images() -> list[LanguageImage]:
    """Each language that has a kit or an image."""
    api = engine()
    with engine_errors("list images"):
        images = api.images()
    found = {language: LanguageImage(language, None) for language in LANGUAGES}
    for image in images:
        for tag in image["RepoTags"] or ():
            if named := re.fullmatch(_PODMANS_PREFIX + tag_for("([^/]+)"), tag):
                found[named[1]] = LanguageImage(named[1], short_id(image["Id"]), image["Size"])
    return list(found.values())
