"""The files and images that bots need on a worker's machine. The methods run there, and block."""

import platform
import tarfile
from contextlib import suppress
from dataclasses import dataclass
from typing import IO

from docker.errors import NotFound

from croupier_server.launchers.base import MachineError
from croupier_server.launchers.docker.client import failure_in
from croupier_server.launchers.docker.engine import engine, engine_errors
from croupier_tournaments.submissions.build.cache import evict_unused, locked, remove, slot_for
from croupier_tournaments.submissions.images.probe import probe

_REPOSITORY = "croupier-shipped"


@dataclass(frozen=True)
class FilesCargo:
    """A bot's files. They are kept in the machine's build cache, and evicted like builds."""

    hash: str

    def find(self) -> str | None:
        """Returns the folder that mirrors the root of the runner's disk, if the files are here."""
        with locked(slot := slot_for("shipped", self.hash)):
            slot.mkdir(exist_ok=True)
            return str(slot / "root") if (slot / "log").exists() else None

    def install(self, archive: IO[bytes]) -> None:
        evict_unused()
        with locked(slot := slot_for("shipped", self.hash)):
            if not (slot / "log").exists():  # As in a build, the log marks the slot as complete.
                remove(slot)
                with tarfile.open(fileobj=archive) as tar:
                    # The runner made the archive, so its members are extracted unfiltered.
                    tar.extraction_filter = lambda member, _: member
                    tar.extractall(slot / "root")
                (slot / "log").touch()


@dataclass(frozen=True)
class ImageCargo:
    """An image in the runner's Docker engine. Another engine may give the image a different id, so
    the shipped copy is tagged with the original `id`."""

    id: str
    processor: str

    def find(self) -> str | None:
        """Returns the image's id in this machine's engine, or None if the image is missing.

        A test container is run first, because a broken sandbox would otherwise look like a bot's
        crash.
        """
        if (own := platform.machine()) != self.processor:
            raise MachineError(f"its processor is {own}, and the images are for {self.processor}")
        for name in self.id, f"{_REPOSITORY}:{self._tag}":
            with engine_errors("look up an image"), suppress(NotFound):
                probe(found := str(engine().inspect_image(name)["Id"]))
                return found
        return None

    def install(self, archive: IO[bytes]) -> None:
        with engine_errors("load an image"):
            *_, last = engine().load_image(archive)
            if failure := failure_in(last):
                raise MachineError(f"the Docker engine failed to load an image: {failure}")
            loaded = last["stream"].split()[-1]  # from "Loaded image ID: sha256:..."
            engine().tag(loaded, _REPOSITORY, self._tag)

    @property
    def _tag(self) -> str:
        return self.id.removeprefix("sha256:")


Cargo = FilesCargo | ImageCargo
