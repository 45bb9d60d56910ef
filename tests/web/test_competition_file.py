from datetime import UTC, datetime

import pytest

from croupier.errors import InputError
from croupier_tournaments.competition.file import CompetitionFile
from croupier_tournaments.config.validation import load
from helpers import ROOT


def loaded(folder, text):
    (file := folder / "cup.toml").write_text(f'name = "Cup"\n{text}\n', encoding="utf-8")
    return load(CompetitionFile, file)


def test_the_example_is_valid():
    assert load(CompetitionFile, ROOT / "tournaments" / "competition.toml").name == "Las Vegas Cup"


@pytest.mark.parametrize(
    "text",
    [
        'deadline = 2030-03-01T18:00:00\ntime_zone = "Asia/Tehran"',
        'Deadline = "2030-03-01 18:00"\nTime_Zone = "asia/tehran"',
        "deadline = 2030-03-01T18:00:00+03:30",
        'deadline = 2030-03-01T14:30:00Z\ntime_zone = "Asia/Tehran"',
    ],
)
def test_ways_to_write_one_deadline(tmp_path, text):
    closes = loaded(tmp_path, text).closes
    assert (closes, closes.hour) == (datetime(2030, 3, 1, 14, 30, tzinfo=UTC), 18)


GOOD = "deadline = 2030-03-01T18:00:00Z\n"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "deadline"),
        ("deadline = 2030-03-01T18:00:00", "deadline: has no time zone"),
        ("deadline = 2030-03-01", "needs a date and a time of day"),
        ('deadline = "01/03/2030 18:00"', "must be written such as"),
        ('deadline = 2030-10-27T02:30:00\ntime_zone = "Europe/Berlin"', "twice or never"),
        (GOOD + 'time_zone = "Asia/Teheran"', 'Did you mean "Asia/Tehran"'),
        (GOOD + "seed = 7", "seed"),
        (GOOD + 'sandbox = "none"', "sandbox"),
        (GOOD + "seats = 5", "final.format.*balanced"),
        (GOOD + '[ladder]\nhouse_bots = ["gredy"]', 'Did you mean "greedy"'),
    ],
)
def test_a_bad_file_names_its_cause(tmp_path, text, cause):
    with pytest.raises(InputError, match=f"(?s)cup.toml: .*{cause}"):
        loaded(tmp_path, text)
