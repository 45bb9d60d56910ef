"""Runs commands that only read the store in this process, which saves loading it each time."""

from typer.testing import CliRunner

from croupier_app.cli import app


def read(played, *args, input=None, db="croupier.db"):
    """Raises what the real command would print as its error."""
    args = [*map(str, args), "--db", str(played[0] / db)]
    done = CliRunner().invoke(app, args, input=input, catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done
