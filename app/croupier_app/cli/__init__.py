"""The `croupier` command. A command's module imports its logic late, so that --help is quick."""

import atexit
import gc
import os
import sys
from collections.abc import Callable
from pathlib import Path

import typer

from croupier.errors import CroupierError, InputError, needs_unix, options_as_flags
from croupier.text import printable
from croupier_app.cli import (
    analyze,
    bots,
    check,
    compare,
    disqualify,
    doctor,
    export,
    games,
    host,
    images,
    init,
    league,
    logs,
    luck,
    match,
    moves,
    new,
    play,
    replay,
    report,
    reveal,
    roster,
    run,
    serve,
    snapshot,
    standings,
    submit,
    tournaments,
    tune,
    vectors,
    verify,
)
from croupier_app.cli.grouped_help import GroupedHelp

_ON_WINDOWS = ("new", "init", "submit", "verify", "match", "roster", "vectors", "doctor")

app = typer.Typer(
    cls=GroupedHelp,
    help="A gRPC tournament engine for the dice game Las Vegas.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)

_HOSTS, _DEVELOPERS = "For hosts of a competition", "For developers of clients and kits"
_BY_USER: dict[str, list[Callable[..., None]]] = {
    "For bot authors": [
        new.new, check.check, play.play, compare.compare, tune.tune, snapshot.snapshot,
        league.league, games.games, replay.replay, analyze.analyze, moves.moves, logs.logs,
    ],
    "For organisers of a tournament": [
        init.init, run.run, standings.standings, report.report, luck.luck, export.export,
        verify.verify, reveal.reveal, disqualify.disqualify, tournaments.tournaments, doctor.doctor,
    ],
    _HOSTS: [submit.submit, bots.bots, roster.roster, host.host],
    _DEVELOPERS: [vectors.vectors, serve.serve],
}  # fmt: skip

for _heading, _commands in _BY_USER.items():
    for _command in _commands:
        app.command(rich_help_panel=_heading)(_command)
app.add_typer(images.app, name="images", cls=GroupedHelp, rich_help_panel=_HOSTS)
app.add_typer(match.app, name="match", cls=GroupedHelp, rich_help_panel=_DEVELOPERS)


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
    if sys.platform == "win32" and context.invoked_subcommand not in _ON_WINDOWS:
        raise needs_unix(f"`croupier {context.invoked_subcommand}`")
    context.with_resource(options_as_flags())


def main() -> None:
    os.environ.setdefault("GRPC_VERBOSITY", "NONE")
    # OpenBLAS's extra threads spin after each NumPy matrix product, on cores that bots could use.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Garbage collection during imports and at exit would take a quarter of a short command's time,
    # so collect less often, and skip the collection at exit.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    _mend_streams()
    try:
        try:
            app(prog_name="croupier")
        finally:
            sys.stdout.flush()  # so that a failure to write is reported like any other
    except CroupierError as error:
        _fail(str(error), 2 if isinstance(error, InputError) else 1)
    except OSError as error:
        # Discard stdout's buffer, or Python would retry a failed write when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if isinstance(error, BrokenPipeError):
            sys.exit(1)
        _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error), 1)


def _mend_streams() -> None:
    """Points each closed standard stream at the null device, so that no file or socket takes its
    descriptor. Also makes stdout and stderr escape characters that they cannot encode."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, stream := Path(os.devnull).open(mode))  # noqa: SIM115
            os.set_inheritable(stream.fileno(), True)
    for output in (sys.stdout, sys.stderr):
        output.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]


def _fail(message: str, status: int) -> None:
    print(f"croupier: {printable(message)}", file=sys.stderr)
    sys.exit(status)
