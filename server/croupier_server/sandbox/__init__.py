"""Runs untrusted code in Docker containers."""

from croupier_server.sandbox.box import BOT_FOLDER, Box
from croupier_server.sandbox.container import start_container
from croupier_server.sandbox.engine import engine, engine_errors
from croupier_server.sandbox.launcher import DockerLauncher

__all__ = ["BOT_FOLDER", "Box", "DockerLauncher", "engine", "engine_errors", "start_container"]
