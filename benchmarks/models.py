"""Moves a second on each kit's forward model, against Python's. It needs the five toolchains.

A program in playouts/ takes a rule set, a number of games, the seats and the cards: one for each
casino, then the unseen ones. For each game it copies the first turn's state and shuffles, then
lists the legal moves, makes a random one and throws, to the end. It prints the number of moves, and
the sums of their faces and of seat 0's money.
"""

import resource
import subprocess
import time
from collections.abc import Sequence
from pathlib import Path
from random import Random
from typing import NamedTuple

from common import judge, print_machine, print_table, scratch
from croupier import Rules, State
from croupier_tournaments.bots.resolve import program_at
from croupier_tournaments.kits.files import write_kit

PLAYOUTS = Path(__file__).resolve().with_name("playouts")
TABLES = (Rules("standard", 2), Rules("classic", 4))
GAMES = {"go": 300_000, "rust": 300_000, "cpp": 300_000, "java": 600_000, "typescript": 100_000}
TARGET = 10
# The model needs only these, and the whole kit takes minutes to optimise.
RUST_MODEL = """
mod state; mod throws; mod turn;
pub use {state::*, throws::*, turn::*};
"""

Command = Sequence[str | Path]


class Played(NamedTuple):
    seconds: float
    moves: int
    faces: int
    money: int


def run(command: Command, folder: Path, given: str = "") -> str:
    return subprocess.check_output(command, cwd=folder, input=given, text=True)


def with_rust_model(kit: Path, source: Path, out: Path) -> Command:
    rustc = ["rustc", "--edition=2024", "-Copt-level=3", "-Awarnings", "--out-dir", out, "-L", out]
    run([*rustc, "--crate-type=lib", "--crate-name=bot", "-"], kit / "src", RUST_MODEL)
    run([*rustc, "--extern=bot", source], kit)
    return [out / source.stem]


def player(language: str, kit: Path, out: Path) -> Command:
    """To be run in the kit's folder. The Go, Java and TypeScript kits must have been built."""
    program = out / "playouts"
    match language:
        case "go":
            run(["go", "build", "-o", program, PLAYOUTS / "playouts.go"], kit)
        case "rust":
            return with_rust_model(kit, PLAYOUTS / "playouts.rs", out)
        case "cpp":
            run(["c++", "-std=c++20", "-O3", "-I.", "-o", program, PLAYOUTS / "playouts.cc"], kit)
        case "java":
            run(["javac", "-cp", "target/classes", "-d", out, PLAYOUTS / "Playouts.java"], kit)
            return ["java", "-XX:+UseSerialGC", "-cp", f"target/classes:{out}", "Playouts"]
        case "typescript":
            return ["node", PLAYOUTS / "playouts.cjs"]
    return [program]


def cards_for(rules: Rules) -> list[int]:
    """The six highest are on the casinos, one each even in "classic"."""
    return [*rules.deck[-6:], *rules.deck[:-6]]


def play(command: Command, kit: Path, rules: Rules, games: int) -> Played:
    """The time is the whole process's CPU time, so it includes starting and compiling."""
    numbers = games, rules.seats, *cards_for(rules)
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    printed = run([*command, rules.name, *map(str, numbers)], kit)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return Played(sum(after[:2]) - sum(before[:2]), *map(int, printed.split()))


def play_in_python(rules: Rules, games: int) -> Played:
    first = State(rules, cards_for(rules))
    first.throw((2, 2, 1, 1, 1, 1))
    turn, rng = first.turn(), Random(1)
    moves = faces = money = 0
    began = time.process_time()
    for _ in range(games):
        state = State.from_turn(turn, rng)
        while True:
            move = rng.choice(state.legal)
            moves, faces = moves + 1, faces + move.face
            state.apply(move)
            if state.over:
                break
            state.throw_random(rng)
        money += state.money[0]
    return Played(time.process_time() - began, moves, faces, money)


def main() -> None:
    print_machine()
    results = {"python": [play_in_python(rules, 10_000) for rules in TABLES]}
    with scratch() as folder:
        for language, games in GAMES.items():
            kit, out = folder / language, folder / f"{language}-out"
            write_kit(language, kit)
            out.mkdir()
            if language not in ("rust", "cpp"):
                kit = program_at(kit).folder or kit
            command = player(language, kit, out)
            results[language] = [play(command, kit, rules, games) for rules in TABLES]
    rates = {name: [each.moves / each.seconds for each in row] for name, row in results.items()}
    gains = {
        name: [rate / base for rate, base in zip(row, rates["python"], strict=True)]
        for name, row in rates.items()
    }
    print_table(
        "Million moves a CPU-second, and times Python's",
        ["Kit", *(f"`{rules.name}`, {rules.seats} seats" for rules in TABLES)],
        (
            [name, *map("{:.2f} ({:.0f}×)".format, (rate / 1e6 for rate in row), gains[name])]
            for name, row in rates.items()
        ),
    )
    compiled = ("go", "rust", "cpp", "java")
    judge({f"{name} at {TARGET} times Python": min(gains[name]) >= TARGET for name in compiled})


if __name__ == "__main__":
    main()
