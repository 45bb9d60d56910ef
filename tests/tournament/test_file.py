import codecs

import pytest

from croupier import Rules
from croupier.errors import InputError
from croupier.toml import parse_toml
from croupier_tournaments.tournament.plan import load_plan

GOOD = """\
name = "جمعه"
rules = "single-throw"
deals = 3
pass_leftovers = false

[clock]
move = 0.5

[[bots]]
name = "Zoë"
house = "greedy"

[[bots]]
name = "b"
command = "python 'my bot.py' --true=TRUE"
"""
BOTS = '[[bots]]\nname = "a"\nhouse = "random"\n[[bots]]\nname = "b"\nhouse = "random"\n'


def plan_of(tmp_path, data):
    (path := tmp_path / "t.toml").write_bytes(data.encode() if isinstance(data, str) else data)
    return load_plan(path, lambda: None)


def test_a_good_file(tmp_path):
    plan = plan_of(tmp_path, GOOD)
    assert (plan.name, plan.terms.rules, plan.terms.clock.move) == (
        "جمعه",
        Rules("single-throw"),
        0.5,
    )
    assert plan.programs["b"].command == ("python", "my bot.py", "--true=TRUE")


@pytest.mark.parametrize(
    "saved",
    [
        codecs.BOM_UTF8 + GOOD.encode(),
        GOOD.replace("\n", "\r\n"),
        GOOD.replace("\n", "\r"),
        GOOD.replace("\n", "\r\n").encode("utf-16"),
        codecs.BOM_UTF16_BE + GOOD.encode("utf-16-be"),
        GOOD.replace(" = ", "\u00a0=\t").replace("\n", "  \n\t").rstrip(),
        GOOD.replace("rules", "RULES").replace("[clock]", "[ Clock ]").replace("false", "False"),
        GOOD.replace("[[bots]]", "[[Bots]]", 1).replace("pass_leftovers", "Pass-Leftovers"),
        GOOD.replace("single-throw", "Single Throw").replace('"greedy"', '" GREEDY"'),
        GOOD.replace("Zoë", " Zoe\u0308 "),
    ],
    ids=range(10),
)
def test_a_file_as_editors_save_it_is_the_same_tournament(tmp_path, saved):
    assert plan_of(tmp_path, saved) == plan_of(tmp_path, GOOD)


def test_a_no_break_space_in_a_name_is_a_space(tmp_path):
    assert plan_of(tmp_path, GOOD.replace("جمعه", "Friday\u00a0cup")).name == "Friday cup"


MANY = "".join(f'[[bots]]\nname = "{n}"\nhouse = "random"\n' for n in range(60))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("dealz = 3\n" + BOTS, 'dealz: is not a key here. The keys are: .*Did you mean "deals"'),
        ('rules = "clasic"\n' + BOTS, 'rules: "clasic" is not one of: .*Did you mean "classic"'),
        ('format = "swis"\n' + BOTS, 'format: .*Did you mean "swiss"'),
        ("seats = 6\n" + BOTS, "seats: must be 2 to 5, not 6"),
        ("seats = 3\n" + BOTS, r"bots: 3 seats need 3 \[\[bots\]\] or more, not 2"),
        ("deals = 0\n" + BOTS, "deals: must be greater than or equal to 1, not 0"),
        ('deals = "ten"\n' + BOTS, "deals: must be a whole number, not 'ten'"),
        ("deals = true\n" + BOTS, "deals: must be a whole number"),
        ("seed = 9223372036854775808\n" + BOTS, "seed: must be less than"),
        ("deck = []\n" + BOTS, "deck: must have 6"),
        ("deck = [1, 2, 3, 4, 5, 0]\n" + BOTS, "deck: every amount must be 1 to"),
        ("neutral_dice = true\n" + BOTS, 'neutral_dice: is allowed only in "classic"'),
        ("move = 1\n" + BOTS, "move: belongs under clock"),
        ("[clock]\nmove = nan\n" + BOTS, "clock.move: must be a finite number"),
        ("[clock]\nmove = 0\n" + BOTS, "clock.move: must be 0.001 to 3600 s"),
        ("[clock]\nmove = 0,5\n" + BOTS, "line 2.*decimal point"),
        (BOTS + "deals = 3", r"bots\[2\].deals: belongs at the top"),
        (BOTS + 'command = "x"', r"bots\[2\]: .* has house and command, but needs exactly one"),
        (BOTS.replace("random", "gready"), r'bots\[1\].house: .*Did you mean "greedy"'),
        (BOTS.replace('"b"', '"A"'), 'bots: two are named "a", letter case aside'),
        (BOTS.replace('"b"', r'"\u001b[2J"'), r"bots\[2\].name: .*control character U\+001B"),
        (BOTS.replace('"b"', "“b”"), "line 5.*straight quotes"),
        (BOTS.replace('"b"', "b"), "line 5.*double quotes"),
        (BOTS + '[[bots]]\nname = "c"\ncommand = "C:\\Users\\x"', "line 9.*backslash"),
        (BOTS + '[[bots]]\nname = "c"\ncommand = []', r"bots\[3\].command: is empty"),
        (BOTS + '[[bots]]\nname = "c"\npath = "gone.zip"', r'bots\[3\] \("c"\): .*gone.zip'),
        ('sandbox = "docker"\n' + BOTS + '[[bots]]\nname = "c"\ncommand = "x"', "not in Docker"),
        ("deals = 1\nDeals = 2\n" + BOTS, "deals: is given twice"),
        ('format = "balanced"\n' + BOTS, "games_per_bot: is missing"),
        ("games_per_bot = 5\n" + BOTS, 'games_per_bot: is allowed only with format = "balanced"'),
        ('format = "gauntlet"\nchallengers = ["c"]\n' + BOTS, 'challengers: "c" is not one of'),
        (
            "seats = 5\n" + MANY,
            '5,461,512 tables, and the limit is 100,000. Use format = "balanced"',
        ),
        ('name = "Zoë"'.encode("cp1252"), "line 1 is not UTF-8"),
        (BOTS.encode("utf-16-le"), "has null characters.*save it as UTF-8"),
        ("x = " + "[" * 5000, "nested more than 8 deep"),
        ("x = " + "9" * 5000, "too many digits"),
        ("#" * (1 << 20) + "\n", "larger than the limit of 1 MiB"),
        ("", "bots: 2 seats need"),
        (BOTS * 1000 + '[[bots]]\nname = "c"', "bots: there may be at most 2,000, not 2,001$"),
        ('format = "gauntlet"\nchallengers = []\n' + BOTS, "challengers: there must be at least 1"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_bad_file_is_refused_by_name_and_key(tmp_path, text, message):
    with pytest.raises(InputError, match=rf"t\.toml: .*{message}"):
        plan_of(tmp_path, text)


def test_a_version_follows_the_command_and_the_files_that_it_names(tmp_path):
    def version(command, files="[]"):
        entry = f'[[bots]]\nname = "c"\ncommand = "{command}"\nfiles = {files}\n'
        return plan_of(tmp_path, BOTS + entry).programs["c"].version

    (tmp_path / "lib").mkdir()
    calls = [
        ("python bot.py",),
        ("python -m bot",),
        ("python other.py --model=bot.py",),
        ("python other.py", '["lib"]'),
    ]
    versions = []
    for content in ("one", "two", "one"):
        for file in ("bot.py", "lib/weights"):
            (tmp_path / file).write_text(content)
        versions.append([version(*call) for call in calls])
    assert versions[0] == versions[2]
    assert len({*versions[0], *versions[1]}) == 8


def test_true_and_false_are_folded_as_values_and_not_in_an_authors_keys():
    text = """[params]
        Use-True = TRUE\u200b
        FALSE = [True,False]  # a comment
        True.False-Start = { True = False }
        [params.Not.True]
        x=True"""
    assert parse_toml(text.encode())["params"] == {
        "Use-True": True,
        "FALSE": [True, False],
        "True": {"False-Start": {"True": False}},
        "Not": {"True": {"x": True}},
    }
