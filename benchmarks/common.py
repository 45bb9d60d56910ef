"""What the benchmarks share: running the real command, and printing figures."""

import json
import os
import platform
import subprocess
import sys
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from statistics import quantiles
from tempfile import TemporaryDirectory
from typing import Any

CROUPIER = str(Path(sys.executable).with_name("croupier"))


@contextmanager
def scratch() -> Iterator[Path]:
    """A folder to work in, away from the user's database and cache."""
    os.environ.pop("CROUPIER_DB", None)
    with TemporaryDirectory() as name:
        os.environ["CROUPIER_CACHE"] = str(Path(name, "cache"))
        yield Path(name)


def croupier(folder: Path, *arguments: str) -> str:
    done = subprocess.run([CROUPIER, *arguments], cwd=folder, capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stdout + done.stderr)
    return done.stdout


def timed(folder: Path, *arguments: str) -> float:
    began = time.perf_counter()
    croupier(folder, *arguments)
    return time.perf_counter() - began


@contextmanager
def running(folder: Path, *arguments: str) -> Iterator["subprocess.Popen[str]"]:
    """A command that goes on until the block ends. Its stderr goes to a file in `folder`."""
    with (
        (folder / "stderr.txt").open("a") as log,
        subprocess.Popen(
            [CROUPIER, *arguments], cwd=folder, stdout=subprocess.PIPE, stderr=log, text=True
        ) as process,
    ):
        try:
            yield process
        finally:
            process.terminate()


def standings(folder: Path) -> dict[str, Any]:
    return dict(json.loads(croupier(folder, "standings", "--format", "json")))


def write_tournament(folder: Path, house_bots: Mapping[str, str], **settings: object) -> str:
    """`house_bots` is by name. Returns the file's name."""
    lines = [f"{key} = {json.dumps(value)}" for key, value in settings.items()]
    lines += [f'[[bots]]\nname = "{name}"\nhouse = "{bot}"' for name, bot in house_bots.items()]
    (folder / "bench.toml").write_text("\n".join(lines), encoding="utf-8")
    return "bench.toml"


def percentile(samples: Sequence[float], percent: int) -> float:
    return quantiles(samples, n=100)[percent - 1]


def print_machine() -> None:
    libraries = ", ".join(f"{name} {version(name)}" for name in ("grpcio", "protobuf"))
    print(f"{os.cpu_count()} cores, Python {platform.python_version()}, {libraries}", flush=True)


def print_table(title: str, headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print(f"\n{title}\n\n| {' | '.join(headings)} |\n{'|---' * len(headings)}|")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)


def judge(targets: Mapping[str, bool]) -> None:
    """Exits with 1, naming them, if any targets are missed."""
    if missed := [target for target, met in targets.items() if not met]:
        sys.exit("\n".join(f"Missed: {target}" for target in missed))
