"""`croupier images`: the sandbox's image for each language."""

from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer(
    help="Make and choose the sandbox's image for each language.", no_args_is_help=True
)


@app.command()
def build(
    languages: Annotated[
        list[str] | None, typer.Argument(metavar="[LANGUAGE]...", help="By default all seven.")
    ] = None,
    apt: Annotated[
        list[str] | None, typer.Option(metavar="PACKAGE", help="Add a Debian package. Repeatable.")
    ] = None,
    pip: Annotated[
        list[str] | None, typer.Option(metavar="PACKAGE", help="Add a Python package. Repeatable.")
    ] = None,
    kit: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Take dependencies from this trusted bot, not the kit."),
    ] = None,
    base: Annotated[
        str,
        typer.Option(envvar="CROUPIER_BASE_IMAGE", metavar="IMAGE", help="Any Debian 12 image."),
    ] = "debian:bookworm-slim",
    fetch_on_host: Annotated[
        bool,
        typer.Option(
            "--fetch-on-host",
            envvar="CROUPIER_FETCH_ON_HOST",
            help="Use this machine's toolchains and network, and pull no toolchain image.",
        ),
    ] = False,
    refresh: Annotated[bool, typer.Option("--refresh", help="Fetch and build all anew.")] = False,
) -> None:
    """Build images with each kit's dependencies inside, so that submissions build offline."""
    from croupier_app.terminal.output import note, say
    from croupier_tournaments.submissions.images.building import (
        ImageOptions,
        build_image,
        chosen_languages,
    )

    choices = ImageOptions(base, tuple(apt or ()), tuple(pip or ()), kit, fetch_on_host, refresh)
    for language in chosen_languages(languages or [], choices):
        changed = build_image(language, choices, note)
        say(f"{language}: {'built' if changed else 'up to date'}")


@app.command()
def use(
    language: Annotated[str, typer.Argument(help="As in bot.toml. It need not have a kit.")],
    image: Annotated[str, typer.Argument(help="An image that the engine has.")],
) -> None:
    """Build and run a language's submissions in an image of your own."""
    from croupier_app.terminal.output import say
    from croupier_tournaments.submissions.images.lookup import substitute

    say(f"{substitute(language, image)}: now {image}")


@app.command("list")
def show() -> None:
    """Show which languages have an image."""
    from croupier_app.terminal.output import print_grid
    from croupier_tournaments.submissions.images.lookup import language_images

    rows = [
        (image.language, image.id or "none yet", f"{image.size / 1e6:,.0f}" if image.id else "")
        for image in language_images()
    ]
    print_grid(["Language", "Image", ">MB"], rows)
