"""The commands, called in this process: starting one costs more than most of them do."""

import json
from contextlib import chdir

from typer.testing import CliRunner

from croupier.errors import CroupierError, InputError
from croupier_app.cli import app
from helpers import write_tournament


def croupier(*args, cwd=".", status=0):
    with chdir(cwd):
        done = CliRunner().invoke(app, list(map(str, args)))
    if isinstance(error := done.exception, CroupierError):
        done.exit_code = 2 if isinstance(error, InputError) else 1
        done.stderr_bytes += str(error).encode()
    elif error and not isinstance(error, SystemExit):
        raise error
    assert done.exit_code == status, done.stdout + done.stderr
    return done


def play(folder, bots, *flags, **settings):
    """With one worker, unless the flags say otherwise."""
    file = write_tournament(folder, bots, **settings)
    return croupier("run", file, "--workers", 1, *flags, cwd=folder)


def standings(folder, *flags):
    return json.loads(croupier("standings", "--format", "json", *flags, cwd=folder).stdout)


def export(folder, *flags):
    return list(map(json.loads, croupier("export", *flags, cwd=folder).stdout.splitlines()))
