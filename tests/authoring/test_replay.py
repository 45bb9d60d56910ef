import os
import pty
import re
import select
import signal
import subprocess

import psutil
import pytest

from authoring.reading import read
from authoring.sample_bots import FIRST, LAST, write_bot
from croupier.errors import InputError
from croupier_tournaments import run_tournament
from helpers import CROUPIER, croupier, house, start, wait_until

RANDOM = "[red]random"


def game_of(played, *seats):
    game = next(game for game in played[1] if game["seats"] == list(seats))
    return game, [move for round in game["rounds"] for move in round["moves"]]


def placing(move):
    return f"{move['count']} on {move['face']}" + ", stop" * move["stop"]


def replay(played, game, *flags, **options):
    return croupier("replay", game["game"], *flags, cwd=played[0], **options)


def test_every_move_is_drawn_with_its_throw_and_the_board(played):
    game, moves = game_of(played, "greedy", RANDOM)
    short = game["game"][:8] + game["game"][-2:]
    text = croupier("replay", short, cwd=played[0]).stdout
    lines = iter(re.findall(r"^\d+ .*", text, re.MULTILINE))
    for round in game["rounds"]:
        board = [[0, 0] for _ in range(6)]
        for move in round["moves"]:
            board[move["face"] - 1][move["seat"]] += move["count"]
            throw = [str(face) * n for face, n in enumerate(move["roll"], 1) if n]
            dice = [str(n or ".") for casino in board for n in casino]
            who = [str(move["seat"]), game["seats"][move["seat"]]]
            assert next(lines).split()[1:] == [*who, *throw, *placing(move).split(), *dice]
    assert f"\n{len(moves)} " in text
    assert text.count("Paid:") == 4
    assert f"Final: 0 greedy ${game['money'][0] // 1000}k" in text
    assert text.endswith("Winner: greedy (seat 0)\n")


def test_a_forfeit_is_explained_and_the_bots_words_stay_text(played):
    game, moves = game_of(played, "flaky", "greedy")
    text = read(played, "replay", game["game"]).stdout
    assert "0 flaky forfeits (exception)" in text
    assert "KeyError: '[bold]oops" in text
    assert "\x1b" not in text
    forced = [f"{number}*" for number, move in enumerate(moves, 1) if move.get("forced")]
    assert re.findall(r"^\d+\*", text, re.MULTILINE) == forced


def test_one_move_is_drawn_in_full(played):
    game, moves = game_of(played, "greedy", RANDOM)
    text = read(played, "replay", game["game"], "--move", 2).stdout
    prizes = [f"${cards[0] // 1000}k" for cards in game["rounds"][0]["prizes"]]
    assert ["Prize", *prizes] in [line.split() for line in text.splitlines()]
    assert re.findall(r"Move \d+: .*", text) == [f"Move 2: {placing(moves[1])}"]


def test_stepping_waits_for_enter(played):
    game, _ = game_of(played, "greedy", RANDOM)
    text = read(played, "replay", game["game"], "--step", input="\n\nq\n").stdout
    assert re.findall(r"Move (\d+):", text) == ["1", "2", "3"]


def test_the_same_bot_gets_its_seed_again_and_differs_nowhere(played):
    game, moves = game_of(played, "greedy", RANDOM)
    text = replay(played, game, "--bot", "random", "--seat", 1).stdout
    assert f"differs in 0 of {sum(move['seat'] for move in moves)} positions" in text


def test_a_changed_bot_differs_and_its_output_goes_to_stderr(played, tmp_path):
    game, moves = game_of(played, "greedy", RANDOM)
    bot = write_bot(tmp_path, "new", f"print('thinking')\n{FIRST}", end="print(result.money)")
    done = replay(played, game, "--bot", bot, "--seat", 0)
    own = {number: move for number, move in enumerate(moves, 1) if move["seat"] == 0}
    now = {n: f"1 on {[*map(bool, move['roll'])].index(True) + 1}" for n, move in own.items()}
    expected = [(str(n), placing(own[n]), now[n]) for n in own if now[n] != placing(own[n])]
    assert re.findall(r"Move (\d+) was: (.*)\. Now: (.*)\.", done.stdout) == expected
    headed = "".join(f"-- move {number}\nthinking\n" for number in own)
    assert re.sub(", round .*", "", done.stderr) == headed + f"{tuple(game['money'])}\n"


@pytest.mark.slow
def test_a_mended_bot_is_asked_up_to_its_old_fault_and_has_no_clock(played, tmp_path):
    """It oversleeps move + bank, and the half second of sleep that is free."""
    game, _ = game_of(played, "flaky", "greedy")
    bot = write_bot(tmp_path, "mended", f"time.sleep(1.6 * (turn.round == 2))\n{LAST}")
    text = replay(played, game, "--bot", bot, "--seat", 0).stdout
    assert f"Move {game['faults'][0]['move'] + 1} was: a forfeit (exception). Now: " in text
    assert "differs in 1 of" in text


@pytest.mark.parametrize(
    ("act", "problem"),
    [
        ("raise KeyError('lost')", "move 1: exception"),
        ("return Move(1, 9)", "move 1: illegal_move"),
        ("os._exit(7)", "move 1: crash: exited with status 7"),
    ],
)
@pytest.mark.slow
def test_a_bot_that_fails_is_not_asked_again(played, tmp_path, act, problem):
    game, _ = game_of(played, "greedy", RANDOM)
    bot = write_bot(tmp_path, "bad", f"print('I was asked')\n{act}")
    done = replay(played, game, "--bot", bot, "--seat", 0, status=1)
    assert problem in done.stderr
    assert done.stderr.count("I was asked") == 1


def test_a_bot_that_does_not_start_shows_why(played):
    game, _ = game_of(played, "greedy", RANDOM)
    done = replay(played, game, "--bot", "python -c 'import absent'", "--seat", 0, status=1)
    assert "No module named 'absent'" in done.stderr
    assert "before it was ready" in done.stderr


@pytest.mark.slow
def test_a_stdio_bot_can_be_asked(played, tmp_path):
    game, _ = game_of(played, "greedy", "flaky")
    (tmp_path / "bot.toml").write_text(
        'name = "flaky"\nlanguage = "python"\nprotocol = "stdio"\nrun = "python bot.py"\n'
    )
    (tmp_path / "bot.py").write_text(
        "import json, sys\nprint('awake', file=sys.stderr)\n"
        "for line in sys.stdin: print(json.dumps(json.loads(line)['legal'][-1]))\n"
    )
    done = replay(played, game, "--bot", tmp_path)
    assert "In seat 1, the bot differs in 0 of" in done.stdout
    assert "awake" in done.stderr


@pytest.mark.slow
def test_pdb_works_at_a_terminal(played, tmp_path):
    game, moves = game_of(played, "greedy", RANDOM)
    bot = write_bot(tmp_path, "debugged", f"breakpoint()\n{LAST}")
    ours, theirs = pty.openpty()
    command = [CROUPIER, "replay", game["game"], "--bot", bot, "--move", "3"]
    streams = dict.fromkeys(["stdin", "stdout", "stderr"], theirs)
    seen = bytearray()

    def shown(text):
        if select.select([ours], [], [], 0.1)[0]:
            seen.extend(os.read(ours, 1 << 16))
        return text.encode() in seen

    with subprocess.Popen(command, cwd=played[0], **streams) as process:
        try:
            wait_until(lambda: shown("(Pdb) "))
            os.write(ours, b"p turn.roll, sys.stdin.isatty()\n")
            wait_until(lambda: shown(str((tuple(moves[2]["roll"]), True))))
            os.write(ours, b"continue\n")
            wait_until(lambda: shown("of 1 position."))
            assert process.wait() == 0
        finally:
            process.kill()
            os.close(ours)
            os.close(theirs)


@pytest.mark.slow
def test_an_interrupt_ends_a_stuck_bot(played, tmp_path):
    game, _ = game_of(played, "greedy", RANDOM)
    bot = write_bot(tmp_path, "stuck", "print(os.getpid())\ntime.sleep(600)")
    with start("replay", game["game"], "--bot", bot, "--seat", 0, cwd=played[0]) as process:
        assert process.stderr.readline().startswith("-- move 1")
        pid = int(process.stderr.readline())
        process.send_signal(signal.SIGINT)
        assert "Traceback" not in process.communicate()[1]
    assert not psutil.pid_exists(pid)


@pytest.mark.parametrize(
    ("flags", "problem"),
    [
        ("--move 999", "has moves 1 to"),
        ("--seat 1", "--seat goes with --bot"),
        ("--bot blocker", f"0 (greedy), 1 ({RANDOM})"),
        ("--bot greedy --seat 1 --move 1", "was seat 0's"),
    ],
)
def test_a_bad_call_is_refused(played, flags, problem):
    game, _ = game_of(played, "greedy", RANDOM)
    with pytest.raises(InputError, match=re.escape(problem)):
        read(played, "replay", game["game"], *flags.split())


def test_notes_stand_beside_their_moves_and_stay_text(tmp_path):
    act = f"self.note(f'[b]round {{turn.round}}\\n\\x1b')\n{LAST}"
    bots = [{"name": "mine", "command": write_bot(tmp_path, "mine", act)}, house("random")]
    settings = {"bots": bots, "deals": 1, "rounds": 2}
    results = run_tournament(settings, db=tmp_path / "croupier.db", workers=1, progress=False)
    game, moves = game_of([tmp_path, results.games()], "mine", "random")
    lines = re.findall(r"^\d+ .*", read([tmp_path], "replay", game["game"]).stdout, re.MULTILINE)
    assert [" # [b]round " in line for line in lines] == [not move["seat"] for move in moves]
    assert lines[0].endswith("  # [b]round 1 \\x1b")
    again = read([tmp_path], "replay", game["game"], "--bot", bots[0]["command"], "--move", 1)
    assert f"Move 1: {placing(moves[0])}  # [b]round 1" in again.stdout


def test_an_unknown_game_is_refused(played):
    assert "no games that match" in replay(played, {"game": "0" * 16}, status=2).stderr
