"""From frozen content to a program, built once."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from croupier_server.program import Program
from croupier_tournaments.config.bot import params_json
from croupier_tournaments.submissions.build.cache import evict_unused, locked, remove, slot_for
from croupier_tournaments.submissions.build.local import build_on_host
from croupier_tournaments.submissions.unpack.content import VERSION_DIGITS, Content, player_of
from croupier_tournaments.submissions.unpack.manifest import Manifest


class Frozen(NamedTuple):
    """A version of a bot. Its content is fetched only if no build of it is cached."""

    name: str
    digest: str
    manifest: Manifest
    content: Callable[[], Content]
    origin: str
    """Where the bot came from. An author's successive edits share it, and so can reuse a build."""


class Built(NamedTuple):
    program: Program
    log: str


def frozen(content: Content, name: str | None, origin: str) -> Frozen:
    manifest = content.manifest
    return Frozen(name or manifest.name, content.digest, manifest, lambda: content, origin)


def built(
    bot: Frozen, sandbox: bool, seconds: float | None = None, *, house_bots: bool = True
) -> Built:
    """Without `house_bots`, the image lacks the house bots and the solver, as in a competition.

    Raises BuildError, MissingImageError, or MachineError when the engine fails.
    """
    manifest = bot.manifest
    image, image_id = _image(manifest.language, house_bots) if sandbox else (None, None)
    slot = slot_for(player_of(bot.digest), image_id or "host")
    folder, log = slot / "bot", slot / "log"
    with locked(slot):
        # The log is written last, so it marks a complete build.
        if not (log.exists() and folder.is_dir()):
            evict_unused()
            remove(slot)
            slot.mkdir()
            try:
                text = _build(bot, folder, image_id, seconds)
            except BaseException:
                remove(slot)
                raise
            log.write_bytes(text.encode())
        text = log.read_bytes().decode(errors="replace")
    program = Program(
        bot.name,
        bot.digest[:VERSION_DIGITS],
        manifest.run,
        folder,
        manifest.protocol,
        image,
        files=(".",),
        params=params_json(manifest.params),
        copy_of="",
        built_in=image_id,
    )
    return Built(program, text)


def _image(language: str, house_bots: bool) -> tuple[str, str]:
    from croupier_tournaments.submissions.images.lookup import language_image, sandbox_by_choice
    from croupier_tournaments.submissions.images.uploads import uploads_image

    if not house_bots:
        return uploads_image(language)
    with sandbox_by_choice():
        return language_image(language)


def _build(bot: Frozen, into: Path, image: str | None, seconds: float | None) -> str:
    content = bot.content().player
    if not bot.manifest.build:
        content.write(into)
        return ""
    if image is None:
        return build_on_host(content, into, bot.origin, seconds)
    from croupier_tournaments.submissions.build.sandboxed import build_in_sandbox

    return build_in_sandbox(content, into, image, seconds)
