"""The `croupier` command. A command's module imports its logic late, so that --help is quick."""

import os
import sys

import typer

from croupier.errors import CroupierError, InputError, options_as_flags
from croupier.text import printable
from croupier_app.cli import (
    analyze,
    bots,
    check,
    compare,
    disqualify,
    export,
    games,
    host,
    images,
    init,
    logs,
    match,
    new,
    play,
    replay,
    report,
    reveal,
    run,
    serve,
    standings,
    submit,
    tournaments,
    verify,
)

app = typer.Typer(
    help="A gRPC tournament engine for the dice game Las Vegas.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)

app.command()(init.init)
app.command()(run.run)
app.command()(standings.standings)
app.command()(report.report)
app.command()(export.export)
app.command()(verify.verify)
app.command()(reveal.reveal)
app.command()(disqualify.disqualify)
app.command()(logs.logs)
app.command()(tournaments.tournaments)
app.command()(new.new)
app.command()(check.check)
app.command()(compare.compare)
app.command()(games.games)
app.command()(replay.replay)
app.command()(play.play)
app.command()(analyze.analyze)
app.command()(submit.submit)
app.command()(bots.bots)
app.command()(host.host)
app.command()(serve.serve)
app.add_typer(match.app, name="match")
app.add_typer(images.app, name="images")


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        typer.echo(f"croupier {version('croupier')}")
        raise typer.Exit


@app.callback()
def _options(
    context: typer.Context,
    version: bool = typer.Option(
        False, "--version", callback=_show_version, is_eager=True, help="Show the version."
    ),
) -> None:
    context.with_resource(options_as_flags())


def main() -> None:
    os.environ.setdefault("GRPC_VERBOSITY", "NONE")
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        app(prog_name="croupier")
    except CroupierError as error:
        _fail(str(error), 2 if isinstance(error, InputError) else 1)
    except OSError as error:
        _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error), 1)


def _fail(message: str, status: int) -> None:
    print(f"croupier: {printable(message)}", file=sys.stderr)
    sys.exit(status)
