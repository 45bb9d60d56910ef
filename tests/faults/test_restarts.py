"""A restart costs a bot that remembers its games no more than the game that it was answering."""

import asyncio
from dataclasses import replace

import pytest

from croupier import Rules
from croupier.dice import Deal
from croupier_server.games import engines
from croupier_server.machine import cpu_quotas
from croupier_server.program import Program
from croupier_server.referee.referee import Referee
from killing import killed_at_random, moves
from refereeing import SHORT, kinds, match, terms, written

TWO_ROUNDS = Rules(rounds=2)
# Each move depends on every earlier turn of its game, and on how many numbers the bot has drawn.
REMEMBERS = """
    class Remembers(Bot):
        sum = 0
        def act(self, turn):
            {also}
            self.sum += sum(n * dice for n, dice in enumerate(turn.roll)) + self.rng.randrange(9)
            return turn.legal[self.sum % len(turn.legal)]
    run(Remembers)
"""
IN_PERL = r"""
use JSON::PP; $| = 1; my %sum;
while (<STDIN>) {
    my $turn = decode_json($_);
    my $n = 0;
    $sum{$turn->{game}} += $_ * $n++ for @{$turn->{roll}};
    print encode_json($turn->{legal}[$sum{$turn->{game}} % @{$turn->{legal}}]), "\n";
}
"""


def remembers(also="pass", **more):
    return written(REMEMBERS.format(also=also), **more)


def assert_undisturbed(records, calm):
    clean = moves(record for record in records if not record.faults)
    assert len(records) == len(calm) and clean.items() <= moves(calm).items()


@pytest.fixture(scope="module")
def calm():
    return match(remembers(), 40, terms(TWO_ROUNDS), shared=True).records


@pytest.mark.parametrize("fewest_for_arrays", [0, 10_000])
def test_a_crash_costs_the_game_that_caused_it_and_changes_no_other(
    monkeypatch, calm, fewest_for_arrays
):
    monkeypatch.setattr(engines, "FEWEST_FOR_ARRAYS", fewest_for_arrays)
    bot = remembers("if turn.round == 2 and self.seed % 30 == 0: os._exit(3)")
    played = match(bot, 40, terms(TWO_ROUNDS), shared=True)
    doomed = [Deal(game.key).seed(game.seats[:].index("bot")) % 30 == 0 for game in played.records]
    assert [bool(game.faults) for game in played.records] == doomed and any(doomed)
    assert_undisturbed(played.records, calm)


def test_a_restart_for_memory_costs_nothing_and_changes_nothing(calm):
    bot = remembers('Bot.params.setdefault("cache", []).append(b"x" * 500_000); compute(0.001)')
    played = match(bot, 40, terms(TWO_ROUNDS, bank=5, memory_mb=120), shared=True)
    assert "so it gets fewer games at once" in played.log
    assert (played.kinds, moves(played.records)) == ([], moves(calm))


@pytest.mark.parametrize(
    ("language", "sandboxed"),
    [
        ("python", False),
        pytest.param("perl", False, marks=pytest.mark.toolchains),
        pytest.param("python", True, marks=pytest.mark.docker),
        pytest.param("perl", True, marks=pytest.mark.docker),
    ],
)
def test_kills_at_random_moments_change_no_other_game(request, language, sandboxed):
    perl = Program("bot", "1", ("perl", "-e", IN_PERL), protocol="stdio")
    bot = remembers() if language == "python" else perl
    if sandboxed:
        bot = replace(bot, image=request.getfixturevalue("need_image")(language))
    (calm, _), (records, log) = (killed_at_random(bot, kills) for kills in (0, 3))
    assert (kills := log.count("[croupier] the bot ")) >= 2
    assert len(kinds(records)) < kills
    assert_undisturbed(records, calm)


def test_a_turn_that_is_asked_again_is_no_second_try_and_shows_no_later_dice(tmp_path):
    code = """
        first_life = not os.path.exists("crashed")
        class Regrets(Bot):
            def act(self, turn):
                print("saw", first_life, self.seed, turn.round, turn.roll)
                if first_life and turn.round == 2:
                    os.mkdir("crashed")
                    os._exit(1)
                return turn.legal[0 if first_life else -1]
        run(Regrets)
    """
    played = match(written(code, folder=tmp_path), 1, terms(TWO_ROUNDS, bank=5), shared=True)
    saw = [line.split(maxsplit=2)[1:] for line in played.log.splitlines() if line[:3] == "saw"]
    before, after = ([turn for life, turn in saw if life == each] for each in ("True", "False"))
    assert played.kinds == [] and after[: len(before)] == before
    first = played.records[0]
    own = [at for at in range(first.round_lengths[0]) if first.seats[first.movers[at]] == "bot"]
    assert [first.counts[at] for at in own] == [1] * 8


@pytest.mark.parametrize(
    ("at_every_start", "after_quitting", "in_an_earlier_turn"),
    [(0, 0.7, 0), (0.7, 0, 0), (0, 0, 0.7)],
    ids=["while it starts", "with its first start padded to match", "in a turn asked again"],
)
def test_quitting_buys_no_time_to_think(
    tmp_path, at_every_start, after_quitting, in_an_earlier_turn
):
    code = f"""
        again = os.path.exists("quit")
        compute({at_every_start} + again * {after_quitting})
        class Quitter(Bot):
            def act(self, turn):
                if turn.round == 2 and not again:
                    os.mkdir("quit")
                    os._exit(0)
                if again and not os.path.exists("thought"):
                    os.mkdir("thought")
                    compute({in_an_earlier_turn})
                return turn.legal[0]
        run(Quitter)
    """
    played = match(written(code, folder=tmp_path), 1, terms(TWO_ROUNDS, bank=0.5), shared=True)
    assert played.kinds == ["timeout"]
    assert in_an_earlier_turn or max(max(game.seconds) for game in played.records) > 0.7


@pytest.mark.slow
def test_a_slow_start_costs_no_second_game_after_a_crash(calm):
    bot = remembers("if turn.round == 2 and self.seed % 30 == 0: os._exit(3)")
    slow = replace(
        bot, command=(*bot.command[:2], f"import time; time.sleep(0.4)\n{bot.command[2]}")
    )
    played = match(slow, 40, terms(TWO_ROUNDS, bank=0.2), shared=True)
    assert set(played.kinds) == {"crash"}
    assert_undisturbed(played.records, calm)


@pytest.mark.parametrize(("own", "over"), [(0, False), (60, True)], ids=["shared", "own"])
def test_memory_that_forked_children_share_counts_once(own, over):
    code = f"""
        table = b"x" * (100 << 20)
        done, tell = os.pipe()
        for _ in range(3):
            if not os.fork():
                more = b"y" * ({own} << 20)
                os.write(tell, b".")
                time.sleep(600)
            os.read(done, 1)
        time.sleep(0.2)
        run(First)
    """

    async def start():
        async with Referee() as referee:
            return await referee.launched(written(code), terms(SHORT, memory_mb=250)).started()

    offence = asyncio.run(start())
    assert bool(offence) == over
    assert not offence or "the limit is 250 MB" in offence.message


def test_the_cores_follow_a_control_groups_limit(tmp_path):
    for path, text in {
        "a/cpu.max": "150000 100000\n",
        "a/b/cpu.max": "max 100000\n",
        "cpu,cpuacct/c/cpu.cfs_quota_us": "50000\n",
        "cpu,cpuacct/c/cpu.cfs_period_us": "100000\n",
        "cpu,cpuacct/cpu.cfs_quota_us": "-1\n",
        "cpu,cpuacct/cpu.cfs_period_us": "100000\n",
    }.items():
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / path).write_text(text)
    assert cpu_quotas("0::/a/b\n", tmp_path) == [1.5]
    assert cpu_quotas("4:memory:/c\n2:cpu,cpuacct:/c\n", tmp_path) == [0.5]
    assert cpu_quotas("0::/\n", tmp_path) == []
