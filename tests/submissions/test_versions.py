"""What a bot's version follows, and how parameters reach it."""

import datetime
import json
import shlex

import pytest

from authoring.reading import read
from croupier.errors import InputError
from croupier.rules import Rules
from croupier_tournaments import run_tournament
from croupier_tournaments.bots.resolve import Resolver
from croupier_tournaments.bots.version import with_params
from croupier_tournaments.check.steps import check
from croupier_tournaments.config.bot import BotSection
from croupier_tournaments.config.validation import validated
from croupier_tournaments.kits.starter import write_starter
from entries import manifest, python_bot, write_folder

resolver = Resolver(lambda: None)


def program(folder, command="python bot.py", **keys):
    return resolver.entry(BotSection(name="mine", command=command, **keys), folder)


def followed(folder, resolve):
    """The files whose edit gives another version."""
    before, found = resolve().version, set()
    for path in sorted(filter(lambda path: path.is_file(), folder.rglob("*"))):
        data = path.read_bytes()
        path.write_bytes(data + b"\n# edited\n")
        if resolve().version != before:
            found.add(path.relative_to(folder).as_posix())
        path.write_bytes(data)
    return found


@pytest.mark.parametrize(
    ("command", "used"),
    [
        ("python bot.py", {"bot.py": "import a, os", "a.py": "import b", "b.py": "import a"}),
        ("python3 -u bot.py", {"bot.py": "def f():\n from a import x", "a.py": "def broken("}),
        ("python src/bot.py", {"src/bot.py": "import a", "src/a.py": ""}),
        ("python -m bot", {"bot.py": "import ns.a", "ns/a.py": "from . import b", "ns/b.py": ""}),
        ("python -m p", {"p/__main__.py": "import a", "a.py": ""}),
        ("python app", {"app/__main__.py": "import a", "app/a.py": ""}),
        ("python -c 'import a'", {"a.py": "import b", "b.py": ""}),
        ("./bot", {"bot": "#!/usr/bin/env python3\nimport a", "a.py": ""}),
        ("env PYTHONPATH=lib python bot.py", {"bot.py": "import a", "lib/a.py": ""}),
        ("python bot.py", {"bot.py": "\ufeffimportlib.import_module('a')\r\n", "a.py": ""}),
        ("python bot.py", {"bot.py": "from p import *", "p/__init__.py": "", "p/a.py": ""}),
        (
            "python a/bot.py",
            {"a/bot.py": "sys.path.append(str(HERE.parent / 'lib'))\nimport b", "lib/b.py": ""},
        ),
        (
            "python bot.py",
            {
                "bot.py": "from p.q import a",
                "p/__init__.py": "import é",
                "p/q/__init__.py": "",
                "p/q/a.py": "from ..b import x",
                "p/b.py": "",
                "é.py": "",
            },
        ),
    ],
)
def test_a_version_follows_what_a_python_command_imports(tmp_path, command, used):
    files = used | {"rival.py": "import a", "notes.txt": ""}
    write_folder(tmp_path, {name: text.encode() for name, text in files.items()})
    assert followed(tmp_path, lambda: program(tmp_path, command)) == used.keys()
    shipped = [tmp_path / file for file in program(tmp_path, command).files]
    assert all(any((tmp_path / name).is_relative_to(each) for each in shipped) for name in used)


def test_a_command_whose_files_were_all_known_keeps_its_released_version(tmp_path):
    write_folder(tmp_path, {"one.py": b"import json\n", "bot.py": b"import a\n", "a.py": b""})
    assert program(tmp_path, "python one.py").version == "1af5e28d3a22"
    assert program(tmp_path, files=["a.py"]).version == "e871bd744689"
    assert program(tmp_path, files=["."]).version == "5ab0e8e9153e"


READS = {
    "open": ("json.load(open('w.json'))", "w.json"),
    "beside the script": ("np.load(Path(__file__).with_name('é.npz'))", "é.npz"),
    "joined": ("HERE = Path(__file__).parent\nload(HERE / 'nets' / 'a.bin')", "nets/a.bin"),
    "os.path": ("load(os.path.join(HERE, 'nets', 'a.bin'))", "nets/a.bin"),
    "formatted": ("load(f'{HERE}/w{seats}.npy'); load('v%d.npy' % n)", "w2.npy w3.npy v1.npy"),
    "a folder": ("for name in os.listdir('books'): pass", "books/a books/deep/b"),
    "a glob": ("glob('*.npz')", "a.npz b.npz"),
    "a suffix": ("Path(__file__).with_suffix('.pt').read_bytes()", "bot.pt"),
    "a default": ("def load(file='w.pt'): pass", "w.pt"),
    "trained in place": ("W = 'w.pt'\nif TRAIN: torch.save(net, W)\ntorch.load(W)", "w.pt"),
    "a variable": ("load(os.environ['NET']); load(os.getenv('NET', 'b.pt'))", "a.pt b.pt"),
    "a variable's folder": ("load(Path(environ.get('NETS')) / 'a.bin')", "nets/a.bin"),
    "its own database": ("sqlite3.connect('book.db')", "book.db"),
}
WRITES = """
import logging
DEBUG = Path(__file__).parent / "debug.txt"
SCRATCH = "scratch"
if not os.path.exists(SCRATCH):
    os.makedirs(SCRATCH)
logging.basicConfig(filename="events.txt")
with DEBUG.open("a") as log, open(f"{SCRATCH}/{os.getpid()}.txt", mode="wb"):
    Path("last.txt").write_text(str(os.listdir(".think")))
trace("moves.log")
open(os.environ["TRACE"], "w")
"""
NOT_ITS_OWN = """
    debug.txt scratch/1.txt events.txt last.txt .think/1.ask moves.log
    rival.py rival.json nets/rival.bin notes.md
"""


@pytest.mark.parametrize("how", READS)
def test_a_version_follows_what_a_bot_reads_and_not_what_it_writes(tmp_path, monkeypatch, how):
    for variable, value in {"NET": "a.pt", "NETS": "nets", "TRACE": "debug.txt"}.items():
        monkeypatch.setenv(variable, value)
    code, data = READS[how]
    data = data.split()
    write_folder(tmp_path, dict.fromkeys([*data, *NOT_ITS_OWN.split()], b""))
    write_folder(tmp_path, {"bot.py": (code + WRITES).encode(), "rival.py": b"open('rival.json')"})
    assert followed(tmp_path, lambda: program(tmp_path)) == {"bot.py", *data}
    assert set(program(tmp_path).files) == {"bot.py", *data}


@pytest.mark.parametrize(
    ("command", "used"),
    [
        ("python a/bot.py", {"a/bot.py": "open(HERE / 'w')", "a/w": ""}),
        ("python a/s/bot.py", {"a/s/bot.py": "open(HERE.parent / 'w.pt')", "a/w.pt": ""}),
        ("python bot.py", {"bot.py": "import c\nopen(c.W)", "c.py": "W = 'w.pt'", "w.pt": ""}),
        ("python bot.py", {"bot.py": "open('c.json')", "c.json": '{"net": "w.pt"}', "w.pt": ""}),
        ("python bot.py --nets=nets --trace out.log", {"bot.py": "", "nets/a": ""}),
        ("sh -c 'python bot.py'", {"bot.py": "import a", "a.py": "open('w.pt')", "w.pt": ""}),
        ("sh go.sh", {"go.sh": "python bot.py 2> out.txt", "bot.py": "import a", "a.py": ""}),
        (
            "node bot.js",
            {
                "bot.js": "require('./plan'); fs.appendFileSync('out.txt', line)",
                "plan.js": 'fs.readFileSync("w.json")',
                "w.json": "",
            },
        ),
        ("./bot", {"bot": "\x7fELF\0some textw.binmore text\0", "w.bin": ""}),
    ],
)
def test_so_it_is_in_any_language_and_through_other_files(tmp_path, command, used):
    files = used | dict.fromkeys(["rival.py", "out.txt", "out.log"], "")
    write_folder(tmp_path, {name: text.encode() for name, text in files.items()})
    assert followed(tmp_path, lambda: program(tmp_path, command)) == used.keys()


def test_a_full_path_counts_for_a_file_and_not_for_a_folder(tmp_path):
    code = f"open('{tmp_path}/w.pt'); add_site('{tmp_path}/python3.11'); open('/proc/self/stat')"
    write_folder(tmp_path, {"mine/bot.py": code.encode(), "w.pt": b"", "python3.11/os.py": b""})
    assert program(tmp_path / "mine").files == ("../w.pt", "bot.py")


def test_a_command_that_names_nothing_is_its_kits_folder(tmp_path):
    write_folder(tmp_path, {"bot.toml": manifest(), "src/main.rs": b"", "t.toml": b"[[bots]]"})
    write_folder(tmp_path, {"target/debug/bot": b""})
    assert followed(tmp_path, lambda: program(tmp_path, "cargo run")) == {"bot.toml", "src/main.rs"}


def test_a_file_that_a_bot_both_reads_and_writes_can_be_left_out(tmp_path):
    files = {"bot.py": b"open('seen.txt', 'r+'); listdir('memo')", "seen.txt": b"", "memo/a": b""}
    write_folder(tmp_path, files)
    assert program(tmp_path).files == ("bot.py", "memo/a", "seen.txt")
    assert program(tmp_path, files=["!seen.txt", "!memo"]).files == ("bot.py",)


def test_a_retrained_bot_plays_again_and_croupiers_outputs_change_nothing(tmp_path):
    write_starter(tmp_path)
    file, db = tmp_path / "tournament.toml", tmp_path / "cup.sqlite"
    file.write_text(file.read_text().replace("deals = 100", "deals = 1\nrounds = 1"))
    script = (tmp_path / "bot.py").read_bytes() + b"\ndef load(): open(NAME + '.json')\n"
    write_folder(tmp_path, {"bot.py": script, "bot.toml": manifest(), "w.json": b"[1]"})

    def versions():
        ways = [program(tmp_path, files=files) for files in ([], ["*"], ["."])]
        return [bot.version for bot in (*ways, resolver.named(str(tmp_path)))]

    def run():
        return run_tournament(file, db=db, workers=1, progress=False)

    before, results = versions(), run()
    read([tmp_path], "report", "--out", tmp_path / "site", "--replays", 0, db=db.name)
    assert versions() == before
    for name, words in {
        "games.jsonl": ["export"],
        "table.json": ["standings", "--format", "json"],
        "table.csv": ["standings", "--format", "csv"],
    }.items():
        (tmp_path / name).write_text(read([tmp_path], *words, db=db.name).stdout)
    assert versions()[:3] == before[:3]
    assert len(list(results.games(all=True))) == 6
    (tmp_path / "w.json").write_text("[2]")
    assert len(list(run().games(all=True))) == 10


def test_a_pattern_may_match_nothing_but_a_name_must_exist(tmp_path):
    write_folder(tmp_path, {"bot.py": b"", "a.npz": b"", "b.txt": b""})
    assert program(tmp_path, files=["*.npz", "*.pt"]).files == ("a.npz", "bot.py")
    with pytest.raises(InputError, match="files: there is no"):
        program(tmp_path, files=["a.pt"])


def test_an_entrys_params_override_the_manifests_and_reach_the_bot(tmp_path):
    wanted = {"maxDepth": 3, "risk-level": 0.5, "Nom": "é\0"}
    files = python_bot(act=f"assert self.params == {wanted!r}, self.params")
    files["bot.toml"] += b'[Params]\nmaxDepth = 1\nrisk-level = 0.5\n[tune]\nmaxDepth = "any"\n'
    write_folder(tmp_path, files)
    entry = BotSection(name="a", path=".", params={"Nom": "é\0", "maxDepth": 3})
    bot = resolver.entry(entry, tmp_path)
    assert json.loads(bot.params) == wanted
    assert all(step.passed for step in check(bot, rules=Rules(rounds=1)))


def test_params_count_towards_the_version_and_need_no_new_build(tmp_path):
    write_folder(tmp_path, python_bot() | {"bot.toml": manifest() + b"params = { a = 1 }"})
    plain = resolver.named(str(tmp_path))
    assert with_params(plain, {}) == with_params(plain, {"a": 1}) == plain
    others = [with_params(plain, {"a": value}) for value in (2, 1.0, True, "1")]
    assert len({bot.version for bot in [plain, *others]}) == 5
    assert {(bot.folder, bot.version[:12]) for bot in others} == {(plain.folder, plain.version)}
    in_steps = with_params(with_params(plain, {"b": 1}), {"a": 2})
    assert in_steps == with_params(plain, {"a": 2, "b": 1})


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"params": {"a": {"b": datetime.date.min}}}, 'params: cannot hold the date at "a.b"'),
        ({"params": {"a": float("nan")}}, "nan"),
        ({"params": {"a": "x" * 20_000}}, "limit of 16 KiB"),
        ({"params": {"a": [[[[[1]]]]]}}, "limit of 5 deep"),
        ({"params": "depth=3"}, "params: must be a section of keys"),
        ({"params": {"a": 1}, "house": None, "remote": True}, "cannot reach a remote bot"),
    ],
)
def test_params_that_cannot_be_given(keys, words):
    with pytest.raises(InputError, match=words):
        validated(BotSection, {"name": "a", "house": "greedy"} | keys, "t.toml")


def test_a_script_runs_beside_its_data_and_as_its_manifest_says(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    files = python_bot(setup="open('w.json')", act="assert self.params == {'a': 1}")
    files["bot.toml"] += b"params = { a = 1 }"
    write_folder(tmp_path / "mine", files | {"w.json": b"[1]", "other.py": b""})
    assert all(step.passed for step in check(resolver.named("mine/bot.py"), rules=Rules(rounds=1)))
    assert resolver.named("mine/other.py").params == "{}"
    assert resolver.named(shlex.join(["python", "mine/bot.py"])).folder == tmp_path
