"""Which launcher runs a program."""

from croupier_server.launchers.base import Launcher
from croupier_server.launchers.local import ProcessLauncher
from croupier_server.launchers.terminal import AttachedLauncher
from croupier_server.program import Program


def launcher_for(program: Program, attached: bool = False) -> Launcher:
    """With `attached` the bot has the terminal, unless it runs in a container."""
    if program.image is not None:
        from croupier_server.launchers.docker.launcher import DockerLauncher

        return DockerLauncher()
    return AttachedLauncher() if attached else ProcessLauncher()
