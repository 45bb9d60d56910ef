"""Lists the tools and libraries in a competition's sandbox, by running a script in each image."""

from functools import cache
from pathlib import Path

from croupier_server.launchers.docker.confinement import Box
from croupier_server.terms import Limits
from croupier_tournaments.submissions.images.lookup import language_images
from croupier_tournaments.submissions.images.probe import run_briefly
from croupier_tournaments.submissions.images.uploads import uploads_image

_SCRIPT = Path(__file__).with_name("contents.sh")


def sandbox_contents() -> dict[str, dict[str, str]]:
    """For each language that has an image, the versions of its tools and then of its libraries.

    The first call for an image starts a container. Raises MachineError without an engine.
    """
    languages = [each.language for each in language_images() if each.id]
    return {name: dict(_contents(name, uploads_image(name).id)) for name in languages}


@cache
def _contents(language: str, image_id: str) -> list[tuple[str, str]]:
    ran = run_briefly(Box(image_id, ("sh", "-c", _SCRIPT.read_text(), "sh", language), Limits()))
    lines = (line.split() for line in ran.output.splitlines())
    return [(words[0], words[1]) for words in lines if len(words) == 2]
