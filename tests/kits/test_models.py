"""Each kit's forward model and search example."""

import asyncio
import subprocess
from importlib import import_module

import pytest

from croupier import Rules
from croupier_server.program import house_program
from croupier_server.referee.referee import Referee
from croupier_tournaments.bots.version import with_params
from croupier_tournaments.kits.vectors import vectors
from helpers import ROOT
from kit_layout import SEARCH_EXAMPLES
from refereeing import kinds, play_on, seated, terms

pytestmark = [pytest.mark.toolchains, pytest.mark.xdist_group("kits"), pytest.mark.timeout(1800)]

GAMES = 10_000


@pytest.fixture(scope="module")
def benchmark():
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(ROOT / "benchmarks")
        return import_module("models")


@pytest.fixture(scope="module", params=SEARCH_EXAMPLES)
def language(request):
    return request.param


@pytest.fixture(scope="module")
def replay(language, kits, benchmark, tmp_path_factory):
    """Gives text to the kit's own test."""
    kit, out = kits[language].folder, tmp_path_factory.mktemp(language)
    if language == "rust":
        command = benchmark.with_rust_model(kit, kit / "examples/conformance.rs", out)
    elif language == "cpp":
        benchmark.run(["cmake", "-B", out], kit)
        benchmark.run(["cmake", "--build", out, "--target", "conformance"], kit)
        command = [out / "conformance"]
    else:
        command = {
            "typescript": ["node", "dist/conformance.js"],
            "go": ["go", "run", "./conformance"],
            "java": ["java", "-cp", "target/bot.jar", "conformance/Conformance.java"],
        }[language]
    return lambda text: subprocess.run(command, cwd=kit, input=text, capture_output=True, text=True)


@pytest.fixture(scope="module")
def cases():
    return "".join(vectors(GAMES))


def test_a_model_agrees_with_the_rules(replay, cases):
    done = replay(cases)
    assert (done.returncode, done.stdout) == (0, f"{GAMES} games agree\n"), done.stderr


def test_a_kits_test_names_the_line_that_differs_and_notices_a_cut(replay):
    *lines, winners, _ = "".join(vectors(1)).splitlines(keepends=True)
    wrong, cut = replay("".join([*lines, "winners 7\n"])), replay("".join([*lines, winners]))
    assert wrong.returncode and f"line {len(lines) + 1}: " in wrong.stderr
    assert cut.returncode and "stop before their last line" in cut.stderr


@pytest.fixture(scope="module")
def pythons_means(benchmark):
    return [total / 5000 for total in benchmark.play_in_python(benchmark.TABLES[0], 5000)[1:]]


def test_random_throws_and_shuffles_are_as_fair_as_pythons(
    language, kits, benchmark, pythons_means, tmp_path
):
    """The unseen cards are given lowest first, so a poor shuffle shows in the money."""
    kit = kits[language].folder
    played = benchmark.play(
        benchmark.player(language, kit, tmp_path), kit, benchmark.TABLES[0], 20_000
    )
    assert [total / 20_000 for total in played[1:]] == pytest.approx(pythons_means, rel=0.02)
    assert played.faces / played.moves == pytest.approx(
        pythons_means[1] / pythons_means[0], abs=0.02
    )


def test_a_search_example_beats_greedy(language, searchers):
    async def play():
        async with Referee() as referee:
            bots = with_params(searchers[language], {"playouts": 30}), house_program("g", "greedy")
            lanes = {bot.name: seated(referee, bot, terms(Rules()), shared=True) for bot in bots}
            return await play_on(lanes, deals=10)

    records = asyncio.run(play())
    assert kinds(records) == []
    assert sum([record.seats[s] for s in record.winners] == [language] for record in records) >= 15
    assert all(note.startswith("lead ") for note in records[0].notes.values()) and records[0].notes
