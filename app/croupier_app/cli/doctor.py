"""`croupier doctor`: what this machine can do."""

import typer

from croupier_app.cli.options import Format, TextOrJson


def doctor(format: TextOrJson = Format.TEXT) -> None:
    """Say what this machine can do, and how to get the rest. Exits with 1 if it cannot play."""
    from croupier_app.terminal.output import print_json, say
    from croupier_tournaments.doctor.probes import abilities

    found = []
    for ability in abilities():
        found.append(ability)
        if format is not Format.JSON:
            say(f"{'yes' if ability.ready else 'NO':3}  {ability.name:14}  {ability.detail}")
    if format is Format.JSON:
        print_json([ability._asdict() for ability in found])
    if not found[0].ready:
        raise typer.Exit(1)
