"""The image for a competition's uploads: a language's, less the house bots and the solver."""

import io
import json
import threading
from functools import cache

from croupier_server.launchers.base import MachineError
from croupier_server.launchers.docker.client import failure_in
from croupier_server.launchers.docker.confinement import Box
from croupier_server.launchers.docker.engine import engine, engine_errors
from croupier_server.terms import Limits
from croupier_tournaments.submissions.images.lookup import PREFIX, Image, inspect, language_image
from croupier_tournaments.submissions.images.probe import run_briefly

_PARENT = "croupier.stripped-from"
_FIND = """
import os, sys
places = ["croupier_solver", "croupier_bot/house"]
found = {os.path.join(root, place) for root in sys.path if root for place in places}
print(*filter(os.path.isdir, sorted(found)), sep="\\n")
"""
_REMOVE = "import shutil, sys\nfor folder in sys.argv[1:]: shutil.rmtree(folder)"

_lock = threading.Lock()


def uploads_image(language: str) -> Image:
    """The image for uploads, which is rebuilt, offline, when the language's image has changed."""
    whole, tag = language_image(language), f"{PREFIX}{language}:uploads"
    with _lock:
        if not (image := _made_from(whole, tag)) and (folders := _house_folders(whole.id)):
            _strip(whole, folders, tag)
            if not (image := _made_from(whole, tag)):
                raise MachineError(f"the image {tag} changed while it was being made")
    return image or whole


def _made_from(whole: Image, tag: str) -> Image | None:
    facts = inspect(tag)
    if facts and (facts["Config"].get("Labels") or {}).get(_PARENT) == whole.id:
        return Image(tag, facts["Id"])
    return None


@cache
def _house_folders(image_id: str) -> list[str]:
    ran = run_briefly(Box(image_id, ("python3", "-c", _FIND), Limits()))
    return list(filter(None, ran.output.splitlines()))


def _strip(whole: Image, folders: list[str], tag: str) -> None:
    recipe = f"FROM {whole.id}\nUSER 0\nRUN {json.dumps(['python3', '-c', _REMOVE, *folders])}\n"
    with engine_errors("make the image for uploads"):
        for event in engine().build(
            fileobj=io.BytesIO(recipe.encode()),
            tag=tag,
            labels={_PARENT: whole.id},
            network_mode="none",
            rm=True,
            forcerm=True,
            decode=True,
        ):
            if failure := failure_in(event):
                raise MachineError(f"could not make the image {tag}: {failure}")
