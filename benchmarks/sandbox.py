"""What the sandbox costs: in a match, and in taking in a field of entries.

    python benchmarks/sandbox.py [--games N] [--repeats N] [--entries N]

Needs a Docker engine and `croupier images build python`. Exits with 1 if sandboxed throughput is
under 80% of unsandboxed.
"""

import argparse
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from croupier_tournaments.kits import write_kit

LEAST_SHARE = 0.8
CROUPIER = Path(sys.executable).with_name("croupier")
TOURNAMENT = """\
seed = 1
deals = {deals}
sandbox = "{sandbox}"
bots = [{{name = "a", path = "a.zip"}}, {{name = "b", path = "b.zip"}}]
"""


def timed(folder: Path, *arguments: str) -> float:
    began = time.perf_counter()
    done = subprocess.run([CROUPIER, *arguments], cwd=folder, capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stdout + done.stderr)
    return time.perf_counter() - began


def write_entry(folder: Path, name: str) -> None:
    with TemporaryDirectory() as scratch:
        write_kit("python", Path(scratch, name))
        shutil.make_archive(str(folder / name), "zip", scratch)


def match_seconds(folder: Path, sandbox: str, games: int) -> float:
    """One worker, so that a short match starts as many processes as a long one."""
    (folder / "t.toml").write_text(TOURNAMENT.format(deals=games // 2, sandbox=sandbox))
    return timed(folder, "run", "t.toml", "--fresh", "--workers", "1")


def compare(folder: Path, games: int, repeats: int) -> float:
    """Start-up is the whole command's time for two games, and is taken off the long match's."""
    for name in "ab":
        write_entry(folder, name)
    times: dict[tuple[str, int], list[float]] = {}
    match_seconds(folder, "none", 2)  # makes the database and the frozen copies
    for _ in range(repeats):
        for case in [(sandbox, size) for size in (2, games) for sandbox in ("none", "docker")]:
            times.setdefault(case, []).append(match_seconds(folder, *case))
    print(f"| sandbox | start-up (s) | {games:,} games, start-up apart (s) | games/s |")
    print("|---|--:|--:|--:|")
    rates = {}
    for sandbox in ("none", "docker"):
        startup = median(times[sandbox, 2])
        playing = median(times[sandbox, games]) - startup
        rates[sandbox] = (games - 2) / playing
        print(f"| {sandbox} | {startup:.2f} | {playing:.2f} | {rates[sandbox]:,.0f} |")
    share = rates["docker"] / rates["none"]
    print(f"\nSandboxed throughput is {share:.0%} of unsandboxed (medians of {repeats}).\n")
    return share


def take_in(folder: Path, entries: int) -> None:
    (folder / "inbox").mkdir()
    for number in range(entries):
        write_entry(folder / "inbox", f"entry-{number}")
    (folder / "terms.toml").write_text("all_registered = true\n")
    for label, flags in (
        ("one tournament's rules", ["--for", "terms.toml"]),
        ("every rule set", []),
    ):
        os.environ["CROUPIER_CACHE"] = str(folder / f"cache-{len(flags)}")
        seconds = timed(folder, "submit", "inbox", *flags)
        print(f"Taking in {entries} Python entries, checked under {label}: {seconds:.0f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=(__doc__ or "").partition("\n")[0])
    parser.add_argument("--games", type=int, default=20_000)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--entries", type=int, default=60)
    options = parser.parse_args()
    os.environ.pop("CROUPIER_DB", None)
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        os.environ["CROUPIER_CACHE"] = str(folder / "cache")
        share = compare(folder, options.games, options.repeats)
        take_in(folder, options.entries)
    if share < LEAST_SHARE:
        sys.exit(f"That is under the target of {LEAST_SHARE:.0%}.")


if __name__ == "__main__":
    main()
