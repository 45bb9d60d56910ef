"""Builds a stranger's code in a container.

The build runs in a tmpfs, at the path where the bot will later run. Its output comes back as a tar
stream, so the container needs no writable folder on the machine.
"""

import tempfile
from pathlib import Path
from typing import IO

from croupier.errors import InputError
from croupier_server.launchers.base import MachineError
from croupier_server.launchers.docker.confinement import Box
from croupier_server.launchers.docker.container import start_container
from croupier_server.log import Log
from croupier_server.program import BOT_FOLDER
from croupier_server.terms import Limits
from croupier_tournaments.submissions.build.cache import remove
from croupier_tournaments.submissions.build.local import INTERMEDIATES
from croupier_tournaments.submissions.build_command import BuildError, run_build
from croupier_tournaments.submissions.unpack.archives import read_tarred, tar_entries
from croupier_tournaments.submissions.unpack.content import Content, write_file
from croupier_tournaments.submissions.unpack.members import check_length, shown

BUILD_SECONDS = 300.0
BUILD_LIMITS = Limits(memory_mb=4096, processes=1024, cpus=2)
SCRATCH_MB = 2048
MAX_OUTPUT = 512 << 20

_SOURCE = "/run/source"
# An image's /opt/croupier/warm holds compiled dependencies for the home and the bot's folder.
_SCRIPT = f"""
cd {BOT_FOLDER} || exit
for place in {BOT_FOLDER} /tmp; do
    if [ -d /opt/croupier/warm$place ]; then
        (cd /opt/croupier/warm$place && find . -mindepth 1 -maxdepth 1 -exec cp -a {{}} $place ';')
    fi
done
cp -R {_SOURCE}/. . && "$@" >&2 || exit
rm -rf {" ".join(INTERMEDIATES)}
tar -chf - .
exit 0
"""


def build_in_sandbox(content: Content, into: Path, image: str, seconds: float | None) -> str:
    """Returns the log."""
    source, log = into.with_name("source"), Log()
    content.write(source)
    box = Box(
        image,
        ("sh", "-c", _SCRIPT, "build", *(content.manifest.build or ())),
        BUILD_LIMITS,
        mounts={_SOURCE: source},
        scratch_mb={BOT_FOLDER: SCRATCH_MB, "/tmp": SCRATCH_MB},
    )
    with tempfile.TemporaryFile(dir=into.parent, buffering=0) as file:
        output = _Output(file)
        text = run_build(
            lambda: start_container(box, output.write, log.write), log, seconds or BUILD_SECONDS
        )
        remove(source)
        try:
            output.unpack(into)
        except InputError as error:
            raise BuildError(f"the build's output: {error}", text) from None
    return text


class _Output:
    """The tar stream of what was built. The build can write to it too, so it is not trusted."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._size = 0
        self._failure: OSError | None = None

    def write(self, data: bytes) -> None:
        self._size += len(data)
        try:
            while data and self._size <= MAX_OUTPUT and not self._failure:
                data = data[self._file.write(data) :]
        except OSError as error:
            self._failure = error

    def unpack(self, into: Path) -> None:
        if self._failure:
            raise MachineError(f"cannot keep a build's output: {self._failure.strerror}")
        _check_size(self._size)
        self._file.seek(0)
        entries = list(tar_entries(self._file))
        files = {info.name: info for _, info in entries if info.isreg()}
        total = 0
        into.mkdir()
        into.chmod(0o755)
        for path, entry in entries:
            check_length(path)
            if info := files.get(entry.linkname if entry.islnk() else entry.name):
                _check_size(total := total + info.size)
                try:
                    write_file(into, "/".join(path), read_tarred(self._file, info))
                except (FileExistsError, IsADirectoryError, NotADirectoryError):
                    raise InputError(f"{shown(path)} is both a folder and a file") from None


def _check_size(size: int) -> None:
    if size > MAX_OUTPUT:
        raise InputError(f"is larger than the limit of {MAX_OUTPUT >> 20} MiB")
