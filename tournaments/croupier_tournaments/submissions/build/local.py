"""Builds trusted code on this machine, with its toolchains and its network."""

import json
import shutil
from pathlib import Path

from croupier_server.launchers.base import Launch
from croupier_server.launchers.local import ProcessLauncher
from croupier_server.log import Log
from croupier_server.program import Program
from croupier_server.terms import Limits
from croupier_tournaments.submissions.build.cache import locked, remove, slot_for
from croupier_tournaments.submissions.build_command import run_build
from croupier_tournaments.submissions.unpack.content import Content, write_file

BUILD_SECONDS = 1800.0

# These languages keep compiled dependencies in the bot's folder, so builds reuse that folder.
_INCREMENTAL = ("rust", "cpp")
INTERMEDIATES = (
    "target/*/deps",
    "target/*/build",
    "target/*/incremental",
    "target/*/.fingerprint",
    "build/CMakeFiles",
)


def build_on_host(content: Content, into: Path, origin: str, seconds: float | None) -> str:
    """Returns the log. Builds of one `origin` reuse what is unchanged between them."""
    manifest, seconds = content.manifest, seconds or BUILD_SECONDS
    command = manifest.build or ()
    if manifest.language not in _INCREMENTAL:
        content.write(into)
        return _run(command, into, seconds)
    bench = slot_for("bench", origin, *command)
    with locked(bench):
        folder = _brought_up_to_date(bench, content)
        log = _run(command, folder, seconds)
        spent = {path for pattern in INTERMEDIATES for path in folder.glob(pattern)}
        shutil.copytree(
            folder,
            into,
            symlinks=True,
            ignore=lambda parent, names: [name for name in names if Path(parent, name) in spent],
        )
    return log


def _brought_up_to_date(bench: Path, content: Content) -> Path:
    """Copies in only the files that changed, since build tools compare modification times."""
    folder, record = bench / "bot", bench / "log"
    try:
        before = json.loads(record.read_bytes())
        record.unlink()
        for name in set(before) - content.files.keys():
            (folder / name).unlink(missing_ok=True)
        for name, data in content.files.items():
            if not ((folder / name).is_file() and (folder / name).read_bytes() == data):
                write_file(folder, name, data)
    except (OSError, ValueError):
        # The build folder is new or half written, or a subfolder has become a file.
        remove(bench)
        bench.mkdir()
        content.write(folder)
    record.write_text(json.dumps(list(content.files)))
    return folder


def _run(command: tuple[str, ...], folder: Path, seconds: float) -> str:
    # The build runs like a stdio bot, so it and its children end even if this process is killed.
    log = Log()
    program = Program("build", "", command, folder, "stdio")
    launch = Launch(program, Limits(), folder, "", log.write, log.write)
    return run_build(lambda: ProcessLauncher().start(launch), log, seconds)
