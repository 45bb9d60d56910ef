"""An author says the rules once: in bot.toml, in a file or in flags."""

import pytest
from typer.testing import CliRunner

from croupier import Rules
from croupier.clock import Clock
from croupier.errors import InputError
from croupier_app.cli import app
from croupier_app.cli.game_options import GameFlags
from croupier_server.terms import Limits, Terms
from croupier_tournaments.bots.resolve import Resolver
from croupier_tournaments.bots.snapshots import own_bot, take_snapshot
from croupier_tournaments.config.bot import BotSection
from croupier_tournaments.config.tournament import TournamentFile
from croupier_tournaments.config.validation import load
from croupier_tournaments.store import Store
from croupier_tournaments.submissions.pipeline import Intake, submit
from croupier_tournaments.submissions.unpack.manifest import parse_manifest, without_game
from croupier_tournaments.tournament.league import league_plan
from entries import manifest, python_bot, write_folder, write_zip

GAME = '\n[game]\nrules = "classic"\nseats = 3\nneutral_dice = true\nclock = { move = 0.5 }\n'
NAMED = Terms(Rules("classic", 3, neutral_dice=True), Clock(move=0.5))
CUP = 'rules = "single-throw"\nrounds = 2\n[limits]\nmemory_mb = 200\n'
COMPETITION = 'name = "c"\ndeadline = 2099-01-01T00:00:00Z\n'


def with_game(game=GAME):
    return python_bot("mine") | {"bot.toml": manifest("mine") + game.encode()}


@pytest.fixture(autouse=True)
def mine(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return write_folder(tmp_path / "mine", with_game())


def chosen(*bots, **flags):
    return GameFlags(**flags).game(bots, None, "croupier.db")


@pytest.mark.parametrize("bot", ["mine", "mine/bot.toml", "mine/bot.py", "python mine/bot.py"])
def test_the_first_bot_that_names_a_game_sets_it_however_it_is_named(bot):
    game = chosen("greedy", bot)
    assert (game.terms, game.origin) == (NAMED, "from mine/bot.toml")


def test_an_archive_names_its_game_and_other_bots_leave_the_defaults(tmp_path):
    write_zip(tmp_path / "a.zip", with_game())
    assert chosen("a.zip").terms == NAMED
    assert (chosen("greedy").terms, chosen("greedy").origin) == (Terms(), "the defaults")


def test_a_competitions_game_is_read_without_the_hosts_client_secret(tmp_path, monkeypatch):
    monkeypatch.delenv("CROUPIER_CLIENT_SECRET", raising=False)
    provider = 'provider = { issuer = "https://accounts.google.com", client_id = "cup" }'
    (file := tmp_path / "cup.toml").write_text(f'name = "Cup"\nrules = "classic"\n{provider}')
    assert chosen("mine", file=file).terms.rules == Rules("classic")


@pytest.mark.parametrize("head", ["", COMPETITION])
def test_flags_win_over_the_file_and_the_file_over_bot_toml(tmp_path, head):
    (file := tmp_path / "cup.toml").write_text(head + CUP)
    whole = Terms(Rules("single-throw", rounds=2), limits=Limits(memory_mb=200))
    assert chosen("mine", file=file).terms == whole
    game = chosen("mine", file=file, seats=4, bank=0)
    assert (game.terms.rules, game.terms.clock) == (Rules("single-throw", 4, 2), Clock(bank=0))
    assert game.announcement().startswith("Playing single-throw, 4 seats, 2 rounds; 0.1 s a move")
    assert game.origin == f"from {file}, `seats`, `bank`"
    for text, problem in (head + "seat = 3", 'Did you mean "seats"'), ("", "is empty"):
        file.write_text(text)
        with pytest.raises(InputError, match=problem):
            chosen("mine", file=file)


@pytest.mark.parametrize(
    ("flags", "rules"),
    [
        ({"seats": 4}, Rules("classic", 4, neutral_dice=True)),
        ({"seats": 5}, Rules("classic", 5)),
        ({"rules": "Standard"}, Rules("standard", 3)),
        ({"neutral_dice": False}, Rules("classic", 3)),
    ],
)
def test_a_flag_changes_one_key_and_drops_the_options_that_it_rules_out(flags, rules):
    assert chosen("mine", **flags).terms == Terms(rules, NAMED.clock)


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("[game]\nseats = 6", "game.seats: must be 2 to 5"),
        ('[game]\nrules = "clasic"', 'Did you mean "classic"'),
        ("[game]\nlimits = { memory_mb = 99999 }", "game.limits: is not a key"),
        ('rules = "classic"', "belongs under game"),
        ('[game.clock]\nmove = "100ms"', "number of seconds.*write 0.1 for 100ms"),
        ("[game]\nclock = { bank = 2 min }", "bank must be a number of seconds.*write 120 for"),
        ('[game.clock]\nmove = "0.1"', "number of seconds, without quotes"),
    ],
)
def test_a_bad_game_is_refused_with_its_cure(text, problem):
    with pytest.raises(InputError, match=problem):
        parse_manifest(manifest() + text.encode())


@pytest.mark.parametrize(
    "words", ["check greedy --move", "serve --grace", "submit . --build-seconds"]
)
def test_a_flag_in_seconds_says_so(words):
    done = CliRunner().invoke(app, [*words.split(), "1500ms"])
    assert done.exit_code == 2 and "seconds, with no unit after it: write 1.5 for" in done.output


def test_a_file_names_its_other_units_and_its_house_bots_need_no_name(tmp_path):
    bots = '[[bots]]\nhouse = "Greedy"\n[[bots]]\nhouse = "greedy"\n'
    (file := tmp_path / "cup.toml").write_text(f'{bots}name = "twin"')
    assert [bot.name for bot in load(TournamentFile, file).bots] == ["greedy", "twin"]
    file.write_text(bots)
    with pytest.raises(InputError, match="give each its own name"):
        load(TournamentFile, file)
    file.write_text('hours = "30 minutes"\nlimits = { memory_mb = "2GB" }')
    with pytest.raises(InputError, match=r"(?s)megabytes.*write 2048 for.*hours.*write 0\.5 for"):
        load(TournamentFile, file)


@pytest.mark.parametrize(
    "template",
    [
        "{top}{params}\n# why\n[game]\n\n# three\nseats = 3\n\n[game.Clock]\nmove = 1\n",
        "{top}\n[ GAME ]  # here\ndeck = [\n  1, 2, 3,\n  4, 5, 6,\n]\n{params}",
        "game = {{ seats = 3 }}\n{top}{params}",
        "game.seats = 3\ngame.rounds = 2\n{top}{params}",
    ],
)
def test_the_game_comes_out_of_bot_toml_and_leaves_the_rest_as_it_was(template):
    top, params = manifest().decode(), "\n# mine\n[params]\ngame = 1\n# the end\n"
    named = template.format(top=top, params=params).encode()
    assert parse_manifest(named).game
    assert without_game(named) == (top + params).encode()


def test_text_that_only_looks_like_a_game_stays():
    data = manifest() + b'[params]\nstory = """\n[game]\nseats = 3\n[x]"""\n'
    assert without_game(data) == data


def test_naming_or_changing_the_game_makes_no_new_version(mine):
    with Store.open("croupier.db", create=True) as store:
        bots, seen = Resolver(lambda: store), set()
        whole_folder = BotSection(name="a", command="make run")
        for game in (GAME.replace("3", "4"), "", GAME):
            write_folder(mine, with_game(game))
            label = take_snapshot(store, own_bot(mine), mine, None).snapshot
            program = bots.named("mine")
            seen.add((label, program.version, bots.entry(whole_folder, mine).version))
            assert (program.folder / "bot.toml").read_bytes() == manifest("mine")
        assert len(seen) == 1

        # Each snapshot still has its exact files, but the folder says what is played today.
        kept = take_snapshot(store, own_bot(mine), mine, "v2")
        assert bots.named(f"mine@{kept.version}").version == kept.version == program.version
        assert list(league_plan("mine", ["random"], Terms(), 1, store).programs) == ["v1", "random"]
        assert chosen("mine@v1").terms == NAMED
        mine.rename("elsewhere")
        assert [chosen(f"mine@{each}").terms.rules.seats for each in ("v1", "v2")] == [4, 3]


def test_a_submission_plays_the_hosts_game_and_is_told_if_it_names_another(mine):
    with Store.open("croupier.db", create=True) as store:
        entry = submit(store, mine, intake=Intake(rules=Rules(rounds=1), sandbox=False))
    assert entry.accepted and "rules standard" in [step.name for step in entry.steps]
    assert entry.steps[-1].warning and "names classic, 3 seats" in entry.steps[-1].detail
    assert 'rules = "standard"\nseats = 2\nrounds = 1\n' in entry.steps[-1].detail
