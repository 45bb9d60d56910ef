"""What the sandbox costs: in a match, and in taking in a field of entries.

    python benchmarks/sandbox.py [--games N] [--repeats N] [--entries N]

Needs a Docker engine and `croupier images build python`. Exits with 1 if sandboxed throughput is
under 80% of unsandboxed.
"""

import argparse
import os
import shutil
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from common import judge, print_machine, print_table, scratch, timed
from croupier_tournaments.kits.files import write_kit

LEAST_SHARE = 0.8
TOURNAMENT = """\
seed = 1
deals = {deals}
sandbox = "{sandbox}"
bots = [{{name = "a", path = "a.zip"}}, {{name = "b", path = "b.zip"}}]
"""


def write_entry(folder: Path, name: str) -> None:
    with TemporaryDirectory() as parent:
        write_kit("python", Path(parent, name))
        shutil.make_archive(str(folder / name), "zip", parent)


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
    rates, rows = {}, []
    for sandbox in ("none", "docker"):
        startup = median(times[sandbox, 2])
        playing = median(times[sandbox, games]) - startup
        rates[sandbox] = (games - 2) / playing
        rows.append([sandbox, f"{startup:.2f}", f"{playing:.2f}", f"{rates[sandbox]:,.0f}"])
    headings = ["Sandbox", "Start-up (s)", "Playing (s)", "Games a second"]
    print_table(f"A match of {games:,} games", headings, rows)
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
    print_machine()
    with scratch() as folder:
        share = compare(folder, options.games, options.repeats)
        take_in(folder, options.entries)
    judge({f"{LEAST_SHARE:.0%} of unsandboxed throughput": share >= LEAST_SHARE})


if __name__ == "__main__":
    main()
