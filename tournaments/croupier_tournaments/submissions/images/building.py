"""Builds a language's image from its recipe.

A recipe is a Dockerfile and, if the kit needs more than Debian has, a fetch script that puts the
toolchain on its PATH and the kit's dependencies into $OUT. The script runs in an image that has the
toolchain. With `fetch_on_host` it runs on this machine, for networks where an image build can reach
only apt.
"""

import os
import re
import shlex
import subprocess
import sys
import tarfile
import tempfile
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from importlib.metadata import requires
from importlib.util import find_spec
from pathlib import Path
from typing import IO, Any

from croupier.errors import CroupierError, InputError, errors_in, option
from croupier.text import not_one_of
from croupier_server.launchers.docker.client import failure_in
from croupier_server.launchers.docker.engine import engine, engine_errors
from croupier_server.log import Log
from croupier_tournaments.kits.files import LANGUAGES, kit_files
from croupier_tournaments.submissions.build_command import with_log_tail
from croupier_tournaments.submissions.images.lookup import inspect, tag_for
from croupier_tournaments.submissions.unpack.content import Content
from croupier_tournaments.submissions.unpack.reading import read_bot

_RECIPES = Path(__file__).with_name("recipes")
# The image in which each fetch script runs. docs/sandbox.md gives each image's end of support.
_TOOLS = {
    "python": "python:3.11-slim-bookworm",
    "typescript": "node:24-bookworm-slim",
    "go": "golang:1-bookworm",
    "rust": "rust:1-slim-bookworm",
    # The recipe's own first stage, since another version of Maven would fetch other files.
    "java": "system",
}
_PYTHON_PACKAGES = ("grpcio", "h2", "protobuf", "numpy")
_SDK = ("croupier", "croupier_bot", "croupier_solver")
_LABEL = "croupier.recipe"
_STEP = re.compile(r"Step |(\[\d+/\d+\] )?STEP ")  # as Docker says it, or Podman
_COLOUR = re.compile(r"\x1b\[[\d;]*m")

_FETCH_STAGE = """\
FROM {tools} AS fetch
COPY kit/ /work/kit/
COPY fetch.sh requirements.txt /work/
RUN mkdir /fetched && cd /work/kit && OUT=/fetched sh -eu ../fetch.sh && chmod -R a+rX /fetched
FROM system
COPY --from=fetch /fetched/"""
_MORE_PACKAGES = """\
RUN apt-get update \\
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends {} \\
 && rm -rf /var/lib/apt/lists/* /var/cache/apt/archives/*.deb
"""
# Builds the kit as a submission will be built, and keeps the given folders for those builds.
_WARM = """\
set -eu
cd /bot
HOME=/tmp {}
mkdir -p /opt/croupier/warm/bot /opt/croupier/warm/tmp
for folder; do mv "$folder" "/opt/croupier/warm$folder"; done
find /opt/croupier/warm ! -perm -o=r -exec chmod a+rX {{}} +
cd /
find /bot /tmp -mindepth 1 -delete
"""


@dataclass(frozen=True)
class ImageOptions:
    base: str = "debian:bookworm-slim"
    apt: tuple[str, ...] = ()
    pip: tuple[str, ...] = ()
    kit: Path | None = None
    """A trusted bot whose dependencies are put in the image, in place of the starter kit's."""
    fetch_on_host: bool = False
    """Take the toolchain and dependencies from this machine, and give apt its network."""
    refresh: bool = False
    """Use nothing from earlier builds."""


def chosen_languages(names: list[str], choices: ImageOptions) -> list[str]:
    """The named languages. By default, those that `kit` or `pip` implies, or else all."""
    languages = list(dict.fromkeys(name.lower() for name in names))
    for language in languages:
        if language not in LANGUAGES:
            raise InputError(f"language: {not_one_of(language, LANGUAGES)}")
    if choices.kit:
        language = _read_kit(choices.kit).manifest.language
        if language not in LANGUAGES or languages not in ([], [language]):
            raise InputError(f"{choices.kit} is a {language} bot, so it suits only that image")
        languages = [language]
    if choices.pip and languages and "python" not in languages:
        raise InputError(f"{option('pip')} adds packages to the python image only")
    return languages or (["python"] if choices.pip else list(LANGUAGES))


def build_image(language: str, choices: ImageOptions, say: Callable[[str], None]) -> bool:
    """Returns False if the image was up to date. `say` is called as each step begins."""
    context = _context(language, choices)
    base = inspect(choices.base)
    fingerprint = Content({**context, "base": choices.base.encode()}).digest
    if not choices.refresh and _is_from(inspect(tag_for(language)), fingerprint, base):
        return False
    with tempfile.TemporaryDirectory(prefix="croupier-image-") as scratch:
        folder = Path(scratch, "context")
        Content(context).write(folder)
        if choices.fetch_on_host and "fetch.sh" in context:
            say(f"{language}: fetching its toolchain and dependencies")
            Content(context).write(work := Path(scratch, "work"))
            _fetch(language, work / "kit", folder / "fetched")
        with Path(scratch, "context.tar").open("w+b") as packed:
            with tarfile.open(fileobj=packed, mode="w") as archive:
                archive.add(folder, ".", filter=_for_anyone)
            packed.seek(0)
            _build(language, packed, choices, fingerprint, say)
    return True


def _is_from(image: dict[str, Any] | None, fingerprint: str, base: dict[str, Any] | None) -> bool:
    if image is None:
        return False
    base_layers = base["RootFS"]["Layers"] if base else []
    labels = image["Config"].get("Labels") or {}
    on_base = image["RootFS"]["Layers"][: len(base_layers)] == base_layers
    return bool(on_base and labels.get(_LABEL) == fingerprint)


def _read_kit(path: Path) -> Content:
    with errors_in(path):
        return read_bot(path)


def _context(language: str, choices: ImageOptions) -> dict[str, bytes]:
    kit = _read_kit(choices.kit) if choices.kit else Content(kit_files(language, language))
    context = {f"kit/{name}": data for name, data in kit.files.items()}
    context["Dockerfile"] = _dockerfile(language, choices).encode()
    context["warm"] = _WARM.format(shlex.join(kit.manifest.build or ["true"])).encode()
    if language in _TOOLS:
        context["fetch.sh"] = (_RECIPES / f"{language}.sh").read_bytes()
        context["requirements.txt"] = b""
    if language == "python":
        context["requirements.txt"] = _requirements(kit, choices)
        context |= _sdk_files()
    return context


def _dockerfile(language: str, choices: ImageOptions) -> str:
    text = (_RECIPES / f"{language}.Dockerfile").read_text()
    if language in _TOOLS and not choices.fetch_on_host:
        text = text.replace("FROM ${BASE}", "FROM ${BASE} AS system")
        text = text.replace("COPY fetched/", _FETCH_STAGE.format(tools=_TOOLS[language]))
    for package in choices.apt:
        if not re.fullmatch(r"[a-z0-9][\w.+:=~-]*", package, re.ASCII):
            problem = f'"{package[:100]}" is not the name of a Debian package'
            raise InputError(f"{option('apt')}: {problem}")
    if choices.apt:  # Install these packages before the kit is built, since it may need them.
        before, copy, after = text.partition("COPY kit/ warm")
        text = before + _MORE_PACKAGES.format(" ".join(choices.apt)) + copy + after
    return text


def _requirements(kit: Content, choices: ImageOptions) -> bytes:
    own = [
        line
        for line in requires("croupier") or ()
        if re.split(r"[^\w-]", line)[0] in _PYTHON_PACKAGES
    ]
    return "\n".join([*own, *choices.pip, ""]).encode() + kit.files.get("requirements.txt", b"")


def _sdk_files() -> Mapping[str, bytes]:
    files = {}
    for package in _SDK:
        spec = find_spec(package)
        if not (spec and spec.origin):
            raise CroupierError(f"the package {package} is missing: install Croupier again")
        folder = Path(spec.origin).parent
        for path in folder.rglob("*"):
            if path.is_file() and "__pycache__" not in path.parts:
                files[f"sdk/{package}/{path.relative_to(folder).as_posix()}"] = path.read_bytes()
    return files


def _fetch(language: str, kit: Path, out: Path) -> None:
    if sys.platform != "linux":
        raise InputError(f"{option('fetch_on_host')} copies this machine's programs: use Linux")
    out.mkdir()
    done = subprocess.run(
        ["sh", "-eu", "../fetch.sh"],
        cwd=kit,
        env=os.environ | {"OUT": str(out), "PYTHON": sys.executable},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    )
    if done.returncode:
        problem = f"could not fetch for {language} with this machine's toolchain"
        raise CroupierError(with_log_tail(problem, done.stdout.decode(errors="replace")))


def _for_anyone(entry: tarfile.TarInfo) -> tarfile.TarInfo:
    entry.uid = entry.gid = 0
    entry.uname = entry.gname = ""
    entry.mode = 0o755 if entry.mode & 0o100 else 0o644
    return entry


def _build(
    language: str,
    context: IO[bytes],
    choices: ImageOptions,
    fingerprint: str,
    say: Callable[[str], None],
) -> None:
    api, log, failure = engine(), Log(), None
    with engine_errors("build an image"):
        for event in api.build(
            fileobj=context,
            custom_context=True,
            tag=tag_for(language),
            buildargs={"BASE": choices.base},
            labels={_LABEL: fingerprint},
            network_mode="host" if choices.fetch_on_host else None,
            nocache=choices.refresh,
            rm=True,
            forcerm=True,
            decode=True,
        ):
            text = _COLOUR.sub("", event.get("stream", ""))
            log.write(text.encode(errors="replace"))
            if _STEP.match(text):
                say(f"{language}: {' '.join(text.split())[:80]}")
            failure = failure or failure_in(event)
    if not (failure or _is_from(inspect(tag_for(language)), fingerprint, None)):
        failure = "the engine stopped before it had made the image"
    if failure:
        if api.login_problem:
            failure += f" (Docker's logins to registries were not used: {api.login_problem})"
        problem = f"could not build the image for {language}: {failure}"
        raise CroupierError(with_log_tail(problem, log.take().text()))
