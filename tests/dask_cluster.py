"""A real Dask scheduler and workers on loopback, each a process of its own."""

import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest

DASK = str(Path(sys.executable).with_name("dask"))
LOCAL = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"


def free_address():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return f"tcp://127.0.0.1:{server.getsockname()[1]}"


class DaskCluster:
    """Nothing runs until it is started. A worker has a cache of its own, as a machine does."""

    def __init__(self, folder):
        self.folder, self.address = folder, free_address()
        self.processes, self.addresses = {}, {}

    def start_scheduler(self):
        self._start("scheduler", "scheduler", "--port", self.address.rpartition(":")[2])

    def start_worker(self, name, **env):
        self.addresses[name] = address = free_address()
        own = "--worker-port", address.rpartition(":")[2], "--local-directory", self.folder / name
        env = {"CROUPIER_CACHE": self.folder / name} | env
        self._start(name, "worker", self.address, "--nthreads", "1", "--no-nanny", *own, **env)

    def with_only(self, *workers):
        """Keeps what is running already, so that tests can share it."""
        self.kill(*self.processes.keys() - {"scheduler", *workers})
        if "scheduler" not in self.processes:
            self.start_scheduler()
        for name in set(workers) - self.processes.keys():
            self.start_worker(name)
        return self

    def shipped_to(self, name):
        return list((self.folder / name).glob("builds/*/root"))

    def kill(self, *names):
        for process in map(self.processes.pop, names):
            process.kill()
            process.wait()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.kill(*self.processes)

    def _start(self, name, *command, **env):
        with (self.folder / f"{name}.log").open("a") as log:
            self.processes[name] = subprocess.Popen(
                [DASK, *command, *LOCAL],
                cwd=self.folder,
                env=os.environ | env,
                stdout=log,
                stderr=log,
            )


@pytest.fixture(scope="module")
def dask(tmp_path_factory):
    with DaskCluster(tmp_path_factory.mktemp("dask")) as cluster:
        yield cluster
