"""Runs each of a bot's processes in a container of its own."""

from pathlib import Path

from croupier_server.launchers.base import Launch, MachineError, Process
from croupier_server.launchers.docker.confinement import HOSTS_FILE, Box
from croupier_server.launchers.docker.container import start_container
from croupier_server.program import BOT_FOLDER

_SOCKET_FOLDER = "/run/croupier"


class DockerLauncher:
    async def start(self, launch: Launch) -> Process:
        program = launch.program
        if program.image is None:
            raise MachineError(f'"{program.name}" has no image to run in')
        stdio = program.protocol == "stdio"
        mounts = {HOSTS_FILE: (hosts := launch.socket.with_name("hosts"))}
        hosts.write_text("127.0.0.1 localhost\n::1 localhost\n")
        hosts.chmod(0o644)
        if program.folder:
            mounts[BOT_FOLDER] = program.folder.absolute()
        if not stdio:
            mounts[_SOCKET_FOLDER] = launch.socket.parent
        box = Box(
            program.image,
            program.command,
            launch.limits,
            mounts,
            environment=launch.variables(Path(_SOCKET_FOLDER, launch.socket.name)),
            stdin=stdio,
        )
        return await start_container(box, launch.stdout, launch.stderr)
