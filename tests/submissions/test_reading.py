"""Folders and archives as people make them, and as attackers do."""

import codecs
import gzip
import os
import random
import shutil
import struct
import tarfile
import unicodedata
import zipfile
import zlib

import pytest

from croupier.errors import InputError
from croupier_tournaments.bots.resolve import program_at
from croupier_tournaments.submissions.unpack import members
from croupier_tournaments.submissions.unpack.content import Content
from croupier_tournaments.submissions.unpack.reading import Upload, read_bot
from entries import Link, manifest, python_bot, under, write_folder, write_tar, write_zip

BOT = python_bot() | {"lib/tables.bin": b"\xef\xbb\xbf1\r\n2", "start": b"#!/bin/sh\ntrue\n"}
WRITERS = {"bot": write_folder, "bot.zip": write_zip, "bot.tar.gz": write_tar}
LITTER = [
    "__MACOSX/._bot.toml",
    "._bot.py",
    ".DS_Store",
    "lib/Thumbs.db",
    "Icon\r",
    ".git/HEAD",
    ".idea/workspace.xml",
    ".vscode/settings.json",
    "bot.py~",
    ".bot.py.swp",
    "#bot.py#",
    "bot.toml.bak",
    "bot.py:Zone.Identifier",
    "__pycache__/bot.cpython-311.pyc",
    "croupier.db",
    "croupier.db-wal",
]


@pytest.fixture(params=WRITERS)
def pack(request, tmp_path):
    return lambda files: WRITERS[request.param](tmp_path / request.param, files)


@pytest.fixture(params=["bot.zip", "bot.tar.gz"])
def archive(request, tmp_path):
    return lambda files: WRITERS[request.param](tmp_path / request.param, files)


def refusal(path):
    with pytest.raises(InputError) as caught:
        read_bot(path)
    return str(caught.value)


@pytest.mark.parametrize("prefix", ["", "./", "ada/", "final v2/ada/", "تاس/骰子/", "target/"])
def test_wrapping_folders_are_looked_through(pack, prefix):
    assert read_bot(pack(under(prefix, BOT))).files == BOT


def test_what_lies_beside_the_bots_folder_is_left_out(pack):
    assert read_bot(pack(under("a/code/", BOT) | {"a/essay.pdf": b"%PDF"})).files == BOT


def test_litter_is_left_out(pack):
    litter = dict.fromkeys(LITTER, b"x") | {"__MACOSX/ada/bot.toml": b"\0"}
    environment = {"env/pyvenv.cfg": b"", "env/bin/python": Link("/usr/bin/python3")}
    assert read_bot(pack(litter | under("ada/", BOT | litter | environment))).files == BOT


def test_build_output_is_left_out_only_if_the_bot_can_make_it_again(tmp_path):
    made = dict.fromkeys(["target/release/bot", "node_modules/a/bot.toml", "dist/bot.js"], b"x")
    data = {".gitignore": b"/dist/\r\nweights.npy\r\n", "weights.npy": b"1", "build/make.sh": b""}
    built = read_bot(write_zip(tmp_path / "a.zip", python_bot(build="make") | made | data))
    assert built.files.keys() == {"bot.toml", "bot.py", *data}
    prebuilt = read_bot(write_zip(tmp_path / "b.zip", python_bot() | made))
    assert prebuilt.files.keys() == {"bot.toml", "bot.py", *made}


def test_windows_path_separators(archive):
    files = {f"ada\\{name}".replace("/", "\\"): data for name, data in BOT.items()}
    assert read_bot(archive(files)).files == BOT


def test_windows_folder_entries(tmp_path):
    assert read_bot(write_zip(tmp_path / "a.zip", {"lib\\": b""} | BOT)).files == BOT


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_sources_saved_on_windows_are_mended_and_data_is_not(pack, encoding):
    saved = {
        name: BOT[name].decode().replace("\n", "\r\n").encode(encoding)
        for name in ["bot.toml", "bot.py"]
    }
    saved["start"] = codecs.BOM_UTF8 + BOT["start"].replace(b"\n", b"\r\n")
    assert read_bot(pack(BOT | saved)).files == BOT


def test_the_manifests_name_in_another_letter_case(pack):
    files = {name.replace("bot.toml", "Bot.TOML"): data for name, data in BOT.items()}
    assert read_bot(pack(files)).files == BOT


def test_names_from_macos_are_composed(pack):
    files = read_bot(pack(BOT | {unicodedata.normalize("NFD", "données/é.txt"): b"1"})).files
    assert files["données/é.txt"] == b"1"


@pytest.mark.parametrize("encoding", ["utf-8", "cp437"])
def test_zip_names_with_no_word_of_their_encoding(tmp_path, encoding):
    raw = "café.txt".encode(encoding)
    path = write_zip(tmp_path / "a.zip", BOT | {"Q" * len(raw): b"1"})
    path.write_bytes(path.read_bytes().replace(b"Q" * len(raw), raw))
    assert read_bot(path).files["café.txt"] == b"1"


def test_zip_names_in_an_extra_field(tmp_path):
    info, name = zipfile.ZipInfo("___.txt"), "تاس.txt".encode()
    info.extra = struct.pack("<HHBL", 0x7075, 5 + len(name), 1, zlib.crc32(b"___.txt")) + name
    assert read_bot(write_zip(tmp_path / "a.zip", BOT | {info: b"1"})).files["تاس.txt"] == b"1"


def test_tar_names_in_latin_1(tmp_path):
    options = {"format": tarfile.GNU_FORMAT, "encoding": "latin-1"}
    path = write_tar(tmp_path / "a.tgz", BOT | {"café.txt": b"1"}, **options)
    assert read_bot(path).files["café.txt"] == b"1"


@pytest.mark.parametrize("format", ["zip", "gztar", "tar"])
def test_a_folder_and_its_archive_under_any_name_have_one_version(tmp_path, format):
    folder = write_folder(tmp_path / "ada", BOT)
    (folder / "start").chmod(0o755)
    with open(shutil.make_archive(tmp_path / "out", format, tmp_path, "ada"), "rb") as packed:  # noqa: PTH123
        upload = Upload("../download (1)", packed.read())
    assert (
        read_bot(upload).digest == read_bot(folder).digest == read_bot(folder / "bot.toml").digest
    )


def test_the_version_follows_names_and_content(tmp_path):
    changes = [{}, {"a": b""}, {"b": b""}, {"a": b"b"}, {"ab": b""}]
    versions = {read_bot(write_zip(tmp_path / "a.zip", BOT | each)).digest[:12] for each in changes}
    assert len(versions) == len(changes)


def test_a_lone_file_is_named_after_itself():
    content = read_bot(Upload("C:\\Users\\me\\Ada's bot.PY", b"pass\r\n"))
    assert (content.manifest.name, content.files["bot.py"]) == ("Ada's bot", b"pass\n")


def test_links_inside_become_copies(pack):
    links = {"a.bin": Link("lib/tables.bin"), "x/more": Link("../lib"), "gone": Link("build/no")}
    copies = dict.fromkeys(["a.bin", "x/more/tables.bin"], BOT["lib/tables.bin"])
    assert read_bot(pack(under("ada/", BOT | links))).files == BOT | copies


def hard_link(name, target):
    info = tarfile.TarInfo(name)
    info.type, info.linkname = tarfile.LNKTYPE, target
    return {info: b""}


def test_hard_links_become_copies(tmp_path):
    files = under("ada/", BOT) | hard_link("ada/lib/again.py", "ada/bot.py")
    assert read_bot(write_tar(tmp_path / "a.tgz", files)).files["lib/again.py"] == BOT["bot.py"]


@pytest.mark.parametrize("target", ["/etc/hostname", "../marker", "beside"])
def test_hard_links_that_leave_are_refused(tmp_path, target):
    files = under("ada/", BOT) | {"beside": b"1"} | hard_link("ada/x", target)
    assert "leaves the bot's folder" in refusal(write_tar(tmp_path / "a.tgz", files))


@pytest.mark.parametrize(
    ("files", "words"),
    [
        (under("a/", BOT) | under("b/", BOT), '2 manifests ("a/bot.toml", "b/bot.toml")'),
        ({"bot.py": b""}, "has no bot.toml, the file that"),
        ({"bot.toml.txt": manifest()}, 'rename "bot.toml.txt"'),
        ({"inner.zip": b""}, 'give "inner.zip" itself'),
        (under("a/b/c/d/e/", BOT), "too deep"),
        ({".DS_Store": b""}, "it is empty"),
        ({"bot.toml": Link("other"), "other": manifest()}, "must be a plain file"),
        ({"bot.toml": manifest() + b"#" * 20_000}, "limit of 16 KiB"),
        ({"bot.toml": manifest(biuld="make")}, 'Did you mean "build"?'),
        ({"bot.toml": b'name = "a"\nlanguage = "go"'}, "bot.toml: run: is missing"),
        ({"bot.toml": manifest(language="../x")}, "language: must be a word"),
        ({"bot.toml": manifest(name="a\x1b[2J")}, "control character"),
        ({"bot.toml": manifest(protocol="http")}, "not one of: grpc, stdio"),
        (BOT | {"x": Link("../marker")}, 'the link "x" leaves'),
        (BOT | {"x": Link("/etc/hostname")}, 'the link "x" leaves'),
        (BOT | {"x": Link("C:\\Windows")}, 'the link "x" leaves'),
        (BOT | {"lib/up": Link("../a"), "x": Link("lib/up/../..")}, 'the link "x" leaves'),
        (BOT | {"x": Link("y"), "y": Link("x")}, "goes round in a circle"),
        (BOT | {"lib/up": Link("..")}, "points to a folder that it is in"),
        (BOT | {"a/" * 40 + "x": b""}, "more than 32 folders deep"),
    ],
)
def test_refusals_name_their_cause(pack, files, words):
    assert words in refusal(pack(files))


def test_a_second_manifest_below_the_first_is_ambiguous_only_in_an_archive(tmp_path):
    files = BOT | {"old/bot.toml": manifest("old")}
    assert read_bot(write_folder(tmp_path / "ada", files)).manifest.name == "ada"
    assert "ambiguous" in refusal(write_zip(tmp_path / "ada.zip", files))


@pytest.mark.parametrize(
    "name", ["../planted", "a/../../planted", "..\\planted", "{tmp}/planted", "C:\\planted"]
)
def test_paths_that_leave_are_refused_and_nothing_is_written(archive, tmp_path, monkeypatch, name):
    monkeypatch.setenv("CROUPIER_CACHE", str(tmp_path / "cache"))
    path = archive(BOT | {name.format(tmp=tmp_path): b"x"})
    with pytest.raises(InputError, match="leaves the bot's folder"):
        program_at(path, sandbox=False)
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({"out": Link("/tmp"), "out/planted": b"x"}, "both a folder and a file or link"),
        ({"lib\\tables.bin": b"other"}, "twice"),
        ({"n" * 300: b""}, "too long"),
        ({f"f{number}": b"" for number in range(members.MAX_FILES)}, "limit of 5,000 files"),
    ],
)
def test_archives_that_no_folder_should_give(archive, files, words):
    assert words in refusal(archive(BOT | files))


def test_a_bomb_is_refused(archive):
    assert "limit of 100 times" in refusal(archive(BOT | {".git/x": bytes(40 << 20)}))


def test_links_cannot_multiply_a_bot(archive):
    doubling = {f"d{n}/{side}": Link(f"../d{n + 1}") for n in range(25) for side in "ab"}
    assert "limit of 50,000 entries" in refusal(archive(BOT | doubling))


def test_a_zip_that_understates_a_size_is_not_believed(tmp_path):
    path = write_zip(tmp_path / "a.zip", BOT | {"big": bytes(1_234_567)})
    path.write_bytes(path.read_bytes().replace(struct.pack("<L", 1_234_567), struct.pack("<L", 9)))
    assert "damaged" in refusal(path)


def test_entries_are_counted_before_they_are_read():
    assert "limit of 50,000 entries" in refusal(Upload("a.zip", b"PK\1\2" * 50_001))


def test_a_huge_tar_header_is_refused(tmp_path):
    info = tarfile.TarInfo("x")
    info.pax_headers = {"comment": "1" * 100_000}
    assert "header larger" in refusal(write_tar(tmp_path / "a.tgz", BOT | {info: b""}))


@pytest.mark.parametrize(
    ("name", "words"), [("a.zip", "64 MiB"), ("a.py", "64 MiB"), ("ada/data", "128 MiB")]
)
def test_size_limits(tmp_path, name, words):
    write_folder(tmp_path, under("ada/", BOT) | {name: b"PK"})
    os.truncate(tmp_path / name, 1 << 30)
    assert f"limit of {words}" in refusal(tmp_path / name.partition("/")[0])


def test_pipes_are_refused_and_not_read(tmp_path):
    os.mkfifo(write_folder(tmp_path / "ada", BOT) / "pipe")
    assert "not a file" in refusal(tmp_path / "ada")
    assert "not a file" in refusal(tmp_path / "ada" / "pipe")
    with tarfile.open(tmp_path / "a.tgz", "w:gz") as packed:
        packed.add(tmp_path / "ada", "ada")
    assert "not a file" in refusal(tmp_path / "a.tgz")


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (b"", "is empty"),
        (b"<html>", "is not an archive"),
        (b"Rar!\x1a\x07", "is a RAR archive"),
        (b"PK\3\4 and no more", "damaged or cut short"),
        (gzip.compress(b"not a tar" * 99), "damaged or cut short"),
    ],
    ids=["empty", "page", "rar", "cut", "gzip"],
)
def test_what_is_no_archive(data, words):
    assert words in refusal(Upload("bot.zip", data))


def test_zips_that_cannot_be_read_safely(tmp_path):
    assert "use Deflate" in refusal(write_zip(tmp_path / "a.zip", BOT, zipfile.ZIP_BZIP2))
    locked = bytearray(write_zip(tmp_path / "a.zip", BOT).read_bytes())
    locked[locked.index(b"PK\1\2") + 8] |= 1
    assert "has a password" in refusal(Upload("a.zip", bytes(locked)))


@pytest.mark.slow
def test_damage_anywhere_is_a_refusal_or_harmless(archive):
    data = archive(BOT | {"x": Link("bot.py")}).read_bytes()
    data = gzip.decompress(data)[:7000] if data[:2] != b"PK" else data
    dice, refused = random.Random(1), 0
    for _ in range(1000):
        damaged = bytearray(data[: dice.choice([None, None, dice.randrange(len(data))])] or b"x")
        for _ in range(dice.randint(1, 3)):
            damaged[dice.randrange(len(damaged))] = dice.choice([0, 255, dice.randrange(256)])
        try:
            assert read_bot(Upload("a", bytes(damaged))).manifest.run
        except InputError:
            refused += 1
    assert refused > 100


def test_any_damage_to_a_stored_archive_is_named():
    content = Content({"bot.py": b"print(1)\n" * 20})
    packed = content.packed()
    for at in range(len(packed)):
        try:
            Content.unpacked(packed[:at] + bytes([packed[at] ^ 0xFF]) + packed[at + 1 :])
        except InputError:
            continue
    with pytest.raises(InputError, match="its stored files are damaged"):
        Content.unpacked(packed[:36] + b"\xff" + packed[37:])
