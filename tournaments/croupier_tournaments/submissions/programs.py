"""The program for each kind of entry in a tournament."""

from pathlib import Path

from croupier.errors import InputError
from croupier.text import clean_name
from croupier_server.program import Program
from croupier_tournaments.submissions.building import built, frozen
from croupier_tournaments.submissions.content import VERSION_DIGITS
from croupier_tournaments.submissions.reading import is_manifest, read_bot


def program_at(path: Path, name: str | None = None, sandbox: bool | None = None) -> Program:
    """The bot in a folder, an archive or a lone Python file, frozen and built.

    Unless `sandbox` says otherwise, an archive runs in Docker and the others do not.
    """
    if sandbox is None:
        sandbox = not (path.is_dir() or path.suffix.lower() == ".py" or is_manifest(path))
    name = None if name is None else clean_name(name)
    try:
        return built(frozen(read_bot(path), name, str(path.resolve())), sandbox).program
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def image_program(name: str, image: str) -> Program:
    """The image's own command. It stays the same image even if its tag is moved."""
    from croupier_tournaments.images import runnable_image

    image_id = runnable_image(image)
    return Program(name, image_id.removeprefix("sha256:")[:VERSION_DIGITS], image=image_id)
