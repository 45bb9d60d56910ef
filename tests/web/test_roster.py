import csv
import io

import pytest

from croupier.errors import InputError
from croupier_tournaments.competition.accounts.roster import read_roster, secrets_csv

TEAMS = ["Les Dés", "Dice, Inc.", "Zoë's", "007"]
ROWS = [
    ["Team", "Member", "Email"],
    *([team, f"Member {n}", f"m{n}@example.org"] for n, team in enumerate(TEAMS)),
]


def saved(rows=ROWS, delimiter=",", newline="\n", **options):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, lineterminator=newline, **options).writerows(rows)
    return text.getvalue()


def names(data, encoding=None):
    return [team.name for team in read_roster(data, encoding)]


@pytest.mark.parametrize("delimiter", ",;\t")
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"])
def test_any_separator_line_end_and_unicode_encoding(delimiter, newline, encoding):
    assert names(saved(ROWS, delimiter, newline).encode(encoding)) == TEAMS


@pytest.mark.parametrize(
    "rows",
    [
        [["Teams", "", ""], ["Spring term", "", ""], ["", "", ""], *ROWS],
        [ROWS[0], [], ROWS[1], ["", "", ""], *ROWS[2:], [], []],
        [[" TEAM NAME ", "member", "E-MAIL"], *ROWS[1:]],
        [["Name", "team", "Email"], *([b, a, c] for a, b, c in ROWS[1:])],
        [["", *row, ""] for row in ROWS],
        [*ROWS, ["les  dés", "A second member", ""]],
        [*ROWS[:3], ROWS[0], *ROWS[3:]],
        [*ROWS, ["Total", "4", ""]],
        [row[:1] for row in ROWS],
        [ROWS[0], ["---"] * 3, *ROWS[1:], ["```"]],
    ],
    ids=[
        *("title", "empty rows", "letter case", "a person's name first", "empty columns"),
        *("a row a member", "header repeated", "totals", "one column", "ruled lines"),
    ],
)
def test_layouts_that_give_the_same_teams(rows):
    assert names(saved(rows).encode()) == TEAMS
    assert names(saved(rows, ";", quoting=csv.QUOTE_ALL).encode()) == TEAMS


@pytest.mark.parametrize(("team", "encoding"), [("Les Dés", "cp1252"), ("تاس طلا", "cp1256")])
def test_an_older_encoding_is_asked_for_and_never_guessed(team, encoding):
    data = f"team\n{team}\n".encode(encoding)
    with pytest.raises(InputError, match=r"line 2: .* is not in UTF-8.*choose its encoding"):
        read_roster(data)
    assert names(data, encoding) == [team]
    assert names(f"team\n{team}\n".encode(), encoding) == [team]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", 'no column headed "team"'),
        (b"ada,ada@example.org\n", 'no column headed "team"'),
        (b"team\n\n", "no team below the header"),
        (b"team,Team\na,b\n", "two columns are headed"),
        (b"team,email\n,a@example.org\n", "line 2: has no team's name"),
        (b"team,email\nDice, Inc.,a@example.org\n", "line 2: has more cells than the header"),
        (b'team,email\n"a,x\nb,y\n', "line 2: a quote is opened"),
        (b"team\n???? ???\n", "lost its letters"),
        (b"team\ngreedy (house)\n", "kept for the house"),
        (b"team\n" + b"x" * 65, "1 to 64 characters"),
        (b"PK\x03\x04", "is a workbook"),
        (b"team\n" + b"a\n" * (1 << 19), "larger than the limit"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_roster_names_its_cause(data, cause):
    with pytest.raises(InputError, match=cause):
        read_roster(data)


def test_the_secrets_file_holds_no_formula():
    roster = read_roster(b"team,email\n=1+1,a@example.org\n=1+1,b@example.org\nold,\n")
    rows = list(csv.reader(io.StringIO(secrets_csv(roster, {"=1+1": "s12"}))))
    assert rows == [["team", "secret", "email"], ["'=1+1", "s12", "a@example.org; b@example.org"]]
