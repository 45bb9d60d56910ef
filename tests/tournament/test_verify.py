import copy
import hashlib
import hmac
import json
import re
import shutil
import sqlite3

import pytest

from authoring.reading import read
from croupier.dice import Deal, deal_label, keyed, new_secret, seatings
from croupier.errors import CroupierError, InputError
from croupier_tournaments.results.verify import VerificationError, verify_export, verify_store
from croupier_tournaments.store import Store
from croupier_tournaments.sums.part import pack, unpack
from helpers import ROOT, croupier, export, house, misbehaving, play, write_tournament

BOTS = [house("greedy"), house("random"), misbehaving("illegal", 2)]


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    folder = tmp_path_factory.mktemp("verify")
    log = play(folder, BOTS, "--workers", 1, seed=None, deals=6).stderr
    (folder / "sealed.jsonl").write_text(read([folder], "export").stdout)
    secret = croupier("reveal", cwd=folder).stdout.strip()
    return folder, re.search("[0-9a-f]{64}", log)[0], secret, export(folder)


def test_the_secret_is_kept_until_it_is_revealed(played):
    folder, commitment, secret, games = played
    assert hashlib.sha256(bytes.fromhex(secret)).hexdigest() == commitment
    assert secret not in (folder / "sealed.jsonl").read_text()
    assert "is unchecked" in read(played, "verify", folder / "sealed.jsonl").stdout
    checked = read(played, "verify", folder / "sealed.jsonl", "--secret", secret).stdout
    assert f"{commitment} matches the secret" in checked
    croupier("verify", "sealed.jsonl", "--secret", "0" * 64, cwd=folder, status=1)
    croupier("verify", "--commitment", "0" * 64, cwd=folder, status=1)
    assert verify_export(enumerate(games[::-1])).commitments == {commitment: True}


@pytest.mark.slow
def test_a_revealed_tournament_is_closed(played):
    folder = played[0]
    assert "nothing left" in play(folder, BOTS, seed=None, deals=6).stderr
    for bots, deals in ((BOTS, 7), ([*BOTS, house("blocker")], 6)):
        file = write_tournament(folder, bots, seed=None, deals=deals)
        assert "is closed" in croupier("run", file, cwd=folder, status=2).stderr
    assert export(folder) == played[3]


def test_an_export_that_powershell_wrote(played, tmp_path):
    text = (played[0] / "sealed.jsonl").read_text().replace("\n", "\r\n\r\n")
    (tmp_path / "wide.jsonl").write_bytes(text.encode("utf-16"))
    assert "36 games verified" in read(played, "verify", tmp_path / "wide.jsonl").stdout


def leaves(value, path=()):
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield from leaves(value[key], (*path, key))
    else:
        yield path, value


def changed(game, path, value):
    holder = game = copy.deepcopy(game)
    for key in path[:-1]:
        holder = holder[key]
    holder[path[-1]] = value
    return game


def test_changing_any_one_value_is_found(played):
    games = played[3]
    faulty = next(game for game in games if game["faults"])
    twin = next(g for g in games if g["deal"] == faulty["deal"] and g is not faulty)
    assert verify_export(enumerate([faulty, twin])).games == 2
    tried = 0
    for path, value in leaves(faulty):
        if isinstance(value, str):
            other = value[:-1] + ("0" if value[-1] != "0" else "1")
        else:
            other = not value if isinstance(value, bool) else value + 1
        with pytest.raises(VerificationError):
            verify_export(enumerate([changed(faulty, path, other), twin]))
        tried += 1
    assert tried > 300


def test_the_first_game_and_move_that_differ_are_named(played, tmp_path):
    games = played[3][:4]
    before = len(games[2]["rounds"][0]["moves"])
    roll = games[2]["rounds"][1]["moves"][0]["roll"]
    games[2] = changed(games[2], ("rounds", 1, "moves", 0, "roll", 0), roll[0] + 1)
    said = croupier("verify", "-", input="\n".join(map(json.dumps, games)), status=1).stdout
    assert f"line 3, game {games[2]['game']}: round 2, move {before + 1}, roll" in said


@pytest.mark.parametrize(("kept", "finding"), [([0], "not all of its"), ([0, 1, 1], "twice")])
def test_a_missing_or_repeated_game_is_found(played, kept, finding):
    with pytest.raises(VerificationError, match=finding):
        verify_export(enumerate(played[3][at] for at in kept))


def more(field):
    def change(data):
        getattr(record := unpack(data), field)[0] += 1
        return pack(record)

    return change


@pytest.mark.parametrize(
    ("statement", "change"),
    [
        *[
            ("UPDATE games SET record = change(record) WHERE id = 3", more(f))
            for f in ("rolls", "faces", "payouts", "money")
        ],
        ("UPDATE games SET record = change(record) WHERE id = 3", lambda data: data[:50]),
        ("UPDATE matches SET scores = change(scores)", lambda text: "1" + text),
        ("UPDATE matches SET scores = change(scores)", lambda text: text.replace("0,", "1,", 1)),
        ("DELETE FROM games WHERE change(number) = 0", lambda number: number),
    ],
)
def test_a_changed_database_is_found(played, tmp_path, statement, change):
    shutil.copy(played[0] / "croupier.db", tmp_path)
    with sqlite3.connect(tmp_path / "croupier.db") as connection:
        connection.create_function("change", 1, change)
        connection.execute(statement)
    connection.close()
    with Store.open(tmp_path / "croupier.db") as store, pytest.raises(CroupierError) as found:
        verify_store(store, store.tournament())
    assert found.type is VerificationError or "damaged" in str(found.value)


def test_the_documented_derivation_gives_the_documented_vectors():
    """Follows docs/fairness.md with the standard library alone, then compares with Croupier."""
    page = (ROOT / "docs" / "fairness.md").read_text()

    def mac(key, text):
        return hmac.digest(key, text.encode(), "sha256")

    secret = hashlib.sha256(b"croupier seed 7").digest()
    key = mac(secret, "deal\nmain\n0\n\nada\n\nbob\n\ncy\n")
    faces = [byte % 6 + 1 for byte in mac(key, "throw 1 0 0") if byte < 252]
    lots = b"".join(mac(key, f"deck {block}") for block in range(6))
    order = sorted(range(24), key=lambda card: lots[8 * card : 8 * card + 8])
    seed = int.from_bytes(mac(key, "seed 0")[:4])
    offset = int.from_bytes(mac(secret, "order\nmain\nada\nbob\ncy")) % 2
    seating = [("ada", "bob", "cy"), ("ada", "cy", "bob")][offset]
    deal = Deal(
        keyed(new_secret(7), deal_label("main", dict.fromkeys(["cy", "ada", "bob"], ""), 0))
    )
    assert deal.key == key
    assert deal.roll(1, 0, 0, 8) == tuple(map(faces[:8].count, range(1, 7)))
    assert deal.roll(1, 0, 0, 4, neutral=True) == tuple(map(faces[8:12].count, range(1, 7)))
    assert (list(deal.shuffled(tuple(range(24)))), deal.seed(0)) == (order, seed)
    assert seatings(secret, "main", ["cy", "ada", "bob"])[0] == seating
    hashes = secret.hex(), hashlib.sha256(secret).hexdigest(), key.hex(), deal.id
    for vector in (*hashes, seed, *(" ".join(map(str, v)) for v in (faces[:12], order, seating))):
        assert f"`{vector}`" in page


@pytest.mark.parametrize(
    ("path", "value", "problem"),
    [
        (("rounds",), 5, "rounds: must be a list"),
        (("key",), "xyz", "key: is not well formed: 'xyz'"),
        (("label",), "deal", "label: is not well formed"),
        (("options", "colour"), 1, "options.colour: is not a key here"),
        (("rounds", 1, "moves", 0), None, r"rounds\[2\].moves\[1\]: must be a section"),
        (("rotation",), -1, "rotation: must be greater"),
    ],
)
def test_a_malformed_field_is_named(played, path, value, problem):
    with pytest.raises(VerificationError, match=problem):
        verify_export(enumerate([changed(played[3][0], path, value)]))


def test_no_odd_value_brings_out_a_librarys_words(played):
    game = next(game for game in played[3] if game["faults"])
    paths = {path[:depth] for path, _ in leaves(game) for depth in range(1, len(path) + 1)}
    for path in (path for path in paths if not any(type(key) is int and key for key in path)):
        for value in (None, "\ud800", [[]], {}, -1, 1 << 70, 0.5):
            with pytest.raises(VerificationError) as found:
                verify_export(enumerate([changed(game, path, value)]))
            cause = getattr(found.value.__context__, "__context__", None)
            raw = isinstance(cause, Exception) and not isinstance(cause, InputError)
            assert not (raw and "is malformed" in str(found.value)), (path, value)
