"""Checks whether this machine can play games, run the sandbox and host a competition.

Each probe imports its own dependencies when it runs, so that this module loads on any system.
"""

import platform
import sys
from collections.abc import Callable, Iterator
from importlib.util import find_spec

from croupier.errors import CroupierError
from croupier.text import printable
from croupier_tournaments.doctor.ability import Ability
from croupier_tournaments.doctor.toolchains import kit_ability
from croupier_tournaments.kits.files import LANGUAGES

_WEB = ("starlette", "uvicorn", "python_multipart", "markdown_it", "copydetect", "authlib")


def abilities() -> Iterator[Ability]:
    """Checks playing first, then the sandbox, hosting and each kit. Installs or builds nothing."""
    yield _tried("play", _play)
    yield (sandbox := _tried("sandbox", _sandbox))
    yield _tried("host", lambda: _host(sandbox.ready))
    yield from map(kit_ability, LANGUAGES)


def _tried(name: str, probe: Callable[[], str]) -> Ability:
    if sys.platform == "win32":
        return Ability(name, False, "needs Linux: run wsl --install, and use Croupier in there")
    try:
        return Ability(name, True, probe())
    except (CroupierError, OSError) as error:
        return Ability(name, False, printable(str(error)))


def _play() -> str:
    from croupier.clock import Clock
    from croupier.rules import Rules
    from croupier_server.program import house_program
    from croupier_tournaments.check.steps import check

    patient = Clock(startup=120, move=5, bank=30)  # A slow or busy machine can still play.
    for step in check(house_program("random", "random"), patient, rules=Rules(rounds=1)):
        if not step.passed:
            raise CroupierError(f"a house bot failed at {step.name}: {step.detail}")
    return f"a house bot plays, with Python {platform.python_version()} on {platform.system()}"


def _sandbox() -> str:
    from croupier_server.launchers.docker.engine import engine, engine_address, is_podman
    from croupier_tournaments.submissions.images.lookup import language_image, language_images

    found = f"{'Podman' if is_podman(engine()) else 'Docker'} at {engine_address()}"
    if not (languages := [each.language for each in language_images() if each.id]):
        raise CroupierError(f"{found} has no image to try: run croupier images build python")
    for language in languages:
        language_image(language)  # This also tests the container engine with the image.
    return f"{found}, with images for {', '.join(languages)}"


def has_web_extra() -> bool:
    return all(map(find_spec, _WEB))


def _host(sandbox: bool) -> str:
    wanted = [] if sandbox else ["the sandbox"]
    if not has_web_extra():
        wanted.append("the web extra: in Croupier's source folder, pip install '.[web]'")
    if wanted:
        raise CroupierError(f"needs {', and '.join(wanted)}")
    return "has the sandbox and the web extra"
