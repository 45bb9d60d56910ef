import csv
import html
import io
import json
import re
import zipfile

import pytest
from openpyxl import Workbook

from croupier.errors import InputError
from croupier_tournaments.competition.accounts.roster import ColumnError, read_roster, secrets_csv
from helpers import croupier
from hosting import Host, Visitor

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
    return [team.name for team in read_roster(data, encoding).teams]


@pytest.mark.parametrize("delimiter", ",;\t")
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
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
    with pytest.raises(InputError, match=r"line 2 is not UTF-8.*choose its encoding"):
        read_roster(data)
    assert names(data, encoding) == [team]
    assert names(f"team\n{team}\n".encode(), encoding) == [team]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "is empty"),
        (b"ada,ada@example.org\n", "does not say which column"),
        (b"team\n\n", 'no team under "team"'),
        (b"team,email\n,a@example.org\n", "line 2 has no team"),
        (b"team,email\nDice, Inc.,a@example.org\n", "line 2: has more cells than the header"),
        (b'team,email\n"a,x\nb,y\n', "line 2: a quote is opened"),
        (b"team\n???? ???\n", "lost its letters"),
        (b"team\ngreedy (house)\n", "kept for the house"),
        (b"team\n" + b"x" * 65, "1 to 64 characters"),
        (b"PK\x03\x04", "not a workbook that can be read"),
        (b"\xd0\xcf\x11\xe0", "old or locked workbook"),
        (b"team\n" + b"a\n" * 10_000, "limit of 10,000 rows"),
        (b"team" + b",a" * 256, "limit of 256 columns"),
        (b"team\n" + b"a\n" * (1 << 19), "larger than the limit"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_roster_names_its_cause(data, cause):
    with pytest.raises(InputError, match=cause):
        read_roster(data)


def test_the_secrets_file_holds_no_formula():
    roster = read_roster(b"team,email\n=1+1,a@example.org\n=1+1,b@example.org\nold,\n").teams
    rows = list(csv.reader(io.StringIO(secrets_csv(roster, {"=1+1": "s12"}))))
    assert rows == [["team", "secret", "email"], ["'=1+1", "s12", "a@example.org; b@example.org"]]


ADA, BOB, CY = (f"{name}@example.org" for name in ("ada", "bob", "cy"))
EXPORTS = {
    "people and teams": f"Name,Email,Teams\nAda,{ADA},Owls\nBob,{BOB},Owls\nCy,{CY},Foxes",
    "one surname in two teams": "Name;Vorname;E-Mail-Adresse;Gruppe\n"
    f"Eins;Ada;{ADA};Owls\nZwei;Bob;{BOB};Owls\nEins;Cy;{CY};Foxes",
    "Moodle": '"First name","Last name","Email address",Groups\n'
    f"Ada,One,{ADA},Owls\nBob,Two,{BOB},Owls\nCy,Three,{CY},Foxes",
    "Canvas groups": "name,user_id,login_id,group_name,group_id\n"
    f'"One, Ada",1,{ADA},Owls,\n"Two, Bob",2,{BOB},Owls,\n"Three, Cy",3,{CY},Foxes,',
    "Canvas grades": "Student,SIS Login ID,Team\n,,\n    Points Possible,,\n"
    f"Ada,{ADA},Owls\nBob,{BOB},Owls\nCy,{CY},Foxes",
    "a tutorial group beside the team": "Group,Team,Contacts\n"
    f"Mon,Owls,Ada <{ADA}>; {BOB}\nMon,Foxes,{CY}",
}


@pytest.mark.parametrize("text", EXPORTS.values(), ids=EXPORTS)
def test_course_systems_exports(text):
    assert read_roster(text.encode()).to_json()["teams"] == [
        {"name": "Owls", "emails": [ADA, BOB]},
        {"name": "Foxes", "emails": [CY]},
    ]


@pytest.mark.parametrize(
    ("text", "columns", "pick"),
    [
        ("Name,Email,Crew\nAda,a@example.org,Owls", ["Name", "Email", "Crew"], "CREW"),
        ("Teams\nWho;Crew\nAda;Owls\nBob;Owls", ["Who", "Crew"], "Crew"),
        ("Team,Team\nBats,Owls", ["Team", "Team (2)"], "Team (2)"),
        ("Name,,Age\nAda,Owls,", ["Name", "Column 2", "Age"], "Column 2"),
    ],
)
def test_a_column_that_is_in_doubt_must_be_chosen(text, columns, pick):
    with pytest.raises(ColumnError, match="does not say which column") as raised:
        read_roster(text.encode())
    assert raised.value.columns == columns
    assert [team.name for team in read_roster(text.encode(), column=pick).teams] == ["Owls"]
    with pytest.raises(ColumnError, match='no single column headed "Squad"'):
        read_roster(text.encode(), column="Squad")


def test_rows_without_one_team_are_listed_and_the_rest_keep_their_columns():
    text = 'Name,Groups\nAda,Owls\nBob,\nCy,n/a\nDi,-\nEd,"Owls, Bats"\nFay,"Dice, Inc."\nGus,🎲'
    roster = read_roster(text.encode())
    assert [team.name for team in roster.teams] == ["Owls", "Dice, Inc.", "🎲"]
    assert roster.teams[0].members == [{"Name": "Ada", "Groups": "Owls"}]
    assert [(row.line, row.reason) for row in roster.skipped] == [
        *((line, "has no team") for line in (3, 4, 5)),
        (6, "is in several groups"),
    ]


def workbook(rows, open_sheet=1):
    book = Workbook()
    book.active.append(["Notes"])
    for contents in rows, [["Team"], ["Last year's"]]:
        sheet = book.create_sheet()
        for row in contents:
            sheet.append(row)
    book.active = open_sheet
    book.save(file := io.BytesIO())
    return file.getvalue()


def test_a_workbooks_open_sheet():
    data = workbook([["Spring term"], [], *ROWS, [12.0, 5, None], [None, "Nobody"]])
    assert names(data) == [*TEAMS, "12"]
    assert [row.line for row in read_roster(data).skipped] == [9]
    assert names(workbook(ROWS, open_sheet=0)) == TEAMS
    assert names(workbook(ROWS, open_sheet=2)) == ["Last year's"]


def test_a_workbook_that_unpacks_to_too_much():
    with zipfile.ZipFile(file := io.BytesIO(workbook(ROWS)), "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("padding", bytes(16 << 20))
    with pytest.raises(InputError, match="limit of 16 MiB"):
        read_roster(file.getvalue())


def test_the_command(tmp_path):
    (tmp_path / "a.csv").write_text(f"Name,Email,Crew\nAda,{ADA},Owls\nBob,{BOB},\n")
    refusal = croupier("roster", "a.csv", cwd=tmp_path, status=2).stderr
    assert '"Name", "Email", "Crew". Choose one with --column' in refusal
    said = croupier("roster", "a.csv", "--column", "crew", "--format", "json", cwd=tmp_path).stdout
    assert json.loads(said) == {
        "teams": [{"name": "Owls", "emails": [ADA]}],
        "skipped": [
            {"line": 3, "reason": "has no team", "row": {"Name": "Bob", "Email": BOB, "Crew": ""}}
        ],
    }


def sent_on(visitor, page, action, **pressed):
    """Posts the page's form as a browser does."""
    form = re.search(f'<form[^>]* action="{action}".*?</form>', page.text, re.S)[0]
    hidden = re.findall(r'type="hidden" name="(\w+)" value="(.*?)"', form)
    fields = {name: html.unescape(value) for name, value in hidden} | pressed
    return visitor.ask("POST", action, files={key: (None, value) for key, value in fields.items()})


@pytest.mark.slow
def test_the_site_makes_nothing_until_the_reading_is_confirmed(tmp_path):
    preview, create = "/organiser/roster/preview", "/organiser/roster"
    text = f"Name,Crew,Notes\nAda,Les Dés,\nBob,Les Dés,\nCy,,\n<b>Di</b>,Foxes,{'.' * 100_000}\n"
    file = "class.csv", (text + "\n" * 900_000).encode("cp1252")
    with Host(tmp_path) as host:
        team, organiser = host.team("Foxes"), host.organiser()
        assert Visitor(host).post(preview, file).headers["Location"] == "/sign-in"
        assert team.submit(preview, file).status_code == 403
        assert organiser.post(preview, file, token="stale").status_code == 403

        page = organiser.submit(preview, file)
        assert "choose its encoding" in page.text
        page = sent_on(organiser, page, preview, encoding="cp1252")
        assert re.findall(r'name="column" value="(\w+)"', page.text) == ["Name", "Crew", "Notes"]
        assert "Add teams" not in page.text
        page = sent_on(organiser, page, preview, column="Crew")
        assert all(words in page.text for words in ("2 teams", "1 new", "Line 4 has no team"))
        assert "<b>Di" not in page.text
        assert "Les Dés" not in organiser.get("/organiser").text

        host.kill()
        host.start()
        once, twice = (sent_on(organiser, page, create).text for _ in range(2))
        [secret] = re.findall(r'class="whole">(\w+)<', once)
        assert secret in twice
        (member := Visitor(host)).post("/sign-in", secret=secret)
        assert "Les Dés" in member.get("/team").text
