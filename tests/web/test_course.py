"""A class goes through a whole course in Chromium, on a host that is killed along the way."""

import csv
import io
import re
import zipfile
from datetime import UTC, datetime, timedelta

import pytest
from playwright.sync_api import expect

from entries import python_bot, write_folder
from helpers import wait_until
from hosting import INVITE, MARKUP, Host, Visitor, archive, in_seconds

pytestmark = [pytest.mark.docker, pytest.mark.browser, pytest.mark.usefixtures("python_image")]

ROSTER = """\
Student,Number,Team,Status
Ada One,7001,Aces,enrolled
=Al Two,7002,Aces,enrolled
Bo Three,7003,Bluffs,enrolled
Cy Four,7004,Cheats,enrolled
Di Five,7005,Dozers,auditing
Ed Six,7006,Errors,enrolled
Flo Seven,7007,Leavers,enrolled
"""
# It places all its dice, where IDLE places one and stops.
GOOD = "self.note('my plan'); return min(turn.legal, key=lambda m: (m.stop, -m.count))"
IDLE = "return max(turn.legal, key=lambda move: (move.stop, -move.count))"
# The check plays it against itself, so it never meets a rival's two dice on one casino there.
FAULTY = f"""\
if turn.round == 1 and any(dice[1 - turn.seat] > 1 for dice in turn.board):
    raise ValueError("my secret bug")
{IDLE}"""
MILESTONE = {"name": "Week 3", "baselines": ["dice"], "pass_mark": 0.5, "deals": 20}
SETTINGS = {
    "about": "Read the **handout**. <script>alert(1)</script>",
    "reviews": True,
    "hold_final": True,
    "hold_results": True,
    "uploads": {"size_mb": 1, "per_hour": 2},
    "trials": {"per_day": 1, "deals": 20},
    "ladder": {"house_bots": [], "games_per_bot": 40},
    "final": {"deals": 10},
    "baselines": [
        {"name": "dice", "house": "random"},
        {"name": "teacher", "path": "teacher", "ladder": False, "final": True},
    ],
    "milestones": [MILESTONE | {"date": in_seconds(86_400)}],
}


class Course:
    def __init__(self, host, new_page):
        self.host, self.new_page, self.pages, self.warnings = host, new_page, [], []

    def visit(self, path, secret=None):
        self.pages.append(page := self.new_page(base_url=self.host.url))
        page.on("dialog", lambda dialog: (self.warnings.append(dialog.message), dialog.accept()))
        page.goto(path)
        if secret:
            page.get_by_label("Secret").fill(f"\u200f\u2066{secret}\u2069\u200b ")
            click(page, "Sign in")
        return page

    def kill(self, **changes):
        places = [page.url for page in self.pages]
        for page in self.pages:
            page.goto("about:blank")
        self.host.kill()
        self.host.start(**changes)
        for page, place in zip(self.pages, places, strict=True):
            page.goto(place)

    def upload(self, page, button="Upload", label="", **bot):
        page.get_by_label(re.compile("(Your|Their) bot")).set_input_files(
            archive(self.host.folder, **bot)
        )
        page.get_by_label("Label").fill(label)
        double_click(page, button)

    def manage(self, team):
        self.teacher.goto("/organiser")
        self.teacher.locator("#teams").get_by_role("link", name=team).click()
        return self.teacher


def click(page, button, within=None):
    with page.expect_navigation():
        (within or page).get_by_role("button", name=button, exact=True).click()


def double_click(page, name):
    """The form reaches the host twice, and the first answer is never seen."""
    button = page.get_by_role("button", name=name, exact=True)
    button.evaluate("""button => fetch(button.form.action, {
        method: "POST", body: new FormData(button.form, button), redirect: "manual"})""")
    click(page, name)


def local_time(days):
    return f"{datetime.now(UTC) + timedelta(days):%Y-%m-%dT%H:%M}"


def version(page, label):
    return page.locator("#uploads li").filter(has=page.get_by_role("link", name=label, exact=True))


def test_a_course_from_the_roster_to_the_grades(tmp_path, new_page):
    expect.set_options(timeout=120_000)
    write_folder(tmp_path / "teacher", python_bot("teacher", act="'the private baseline'"))
    with Host(tmp_path, docker=True, **SETTINGS) as host:
        course = Course(host, new_page)
        try:
            for step in enrol, improve, milestone, manage, deadline, held_final, publish, grade:
                step(course)
        finally:
            for page in course.pages:
                page.goto("about:blank")


def enrol(course):
    teacher = course.teacher = course.visit("/organiser/audit", course.host.organiser_secret)
    assert teacher.inner_text("h1") == "Audit trail"
    teacher.get_by_role("link", name="Overview").click()
    (roster := course.host.folder / "class.csv").write_text(ROSTER)
    teacher.locator("input[type=file]").set_input_files(roster)
    click(teacher, "Preview teams")
    double_click(teacher, "Add teams")
    secrets = teacher.locator("code.whole").all_inner_texts()
    teacher.reload()
    assert len(secrets) == 6 and teacher.locator("code.whole").all_inner_texts() == secrets
    teacher.goto("/organiser")
    course.secrets = dict(zip("ABCDEL", secrets, strict=True))

    page = course.visit("/sign-up")
    page.get_by_label("Team name").fill(MARKUP)
    page.get_by_label("Invite code").fill(INVITE)
    double_click(page, "Sign up")
    secret = page.inner_text("#secret")
    assert Visitor(course.host).post("/sign-in", secret=secret).headers["Location"] == "/team"
    page.goto("/enter")
    assert page.inner_text(".about strong") == "handout"
    assert "<script>alert(1)</script>" in page.inner_text(".about")
    course.pages.remove(page)
    page.close()


def improve(course):
    host = course.host
    aces = course.aces = course.visit("/team", course.secrets["A"])
    course.upload(aces, label="careful", act=GOOD)
    expect(version(aces, "careful")).to_contain_text(re.compile("Plays for.*Rating \\d+", re.S))
    expect(aces.locator("#standing")).to_contain_text("1 of 2")
    course.upload(aces, label="hasty", act=FAULTY)
    expect(version(aces, "hasty")).to_contain_text(
        re.compile("Plays for.*40 games.*\\d fault", re.S)
    )
    assert aces.locator("#uploads li").count() == 2

    faults = version(aces, "hasty").get_by_role("link", name=re.compile(r"\d+ fault"))
    count = faults.inner_text().split()[0]
    faults.click()
    assert aces.inner_text("#total").split()[0] == count
    assert aces.locator(".games a").filter(has_text="forfeit").count() == int(count)
    aces.get_by_label("Its fault").select_option("")
    aces.get_by_label("Version").select_option("all")
    click(aces, "Find")
    assert aces.inner_text("#total") == "80 games"
    games = set(aces.locator(".games .id").all_inner_texts())
    for _ in range(2):
        aces.get_by_role("link", name="Next").first.click()
        aces.wait_for_load_state()
        games |= set(aces.locator(".games .id").all_inner_texts())
    assert len(games) == 80
    game = aces.locator(".games a").last.get_attribute("href")
    assert "my plan" in aces.request.get(game).text()
    assert "my plan" not in Visitor(host).get(game).text + aces.request.get(f"{game}.json").text()

    aces.goto("/uploads/2")
    aces.get_by_role("link", name="Its worst moves").click()
    expect(aces.locator("#review")).to_contain_text(re.compile("In 20 games.*Better:", re.S))

    aces.goto("/team")
    click(aces, "Play this version", version(aces, "careful"))  # with both uploads used up
    expect(version(aces, "careful")).to_contain_text("Plays for the team")
    expect(aces.locator("#standing")).to_contain_text("a clean record")
    course.upload(aces, "Run a trial", label="an idea", act=FAULTY, setup="# tried")
    course.kill()
    expect(version(aces, "an idea")).to_contain_text(re.compile("Weaker.*of 40 games", re.S))
    expect(version(aces, "careful")).to_contain_text("Plays for the team")
    course.upload(aces, "Run a trial", act=GOOD)
    assert "The limit is 1 trial" in aces.get_by_role("alert").inner_text()
    version(aces, "an idea").get_by_role("link", name="an idea").click()
    assert "my secret bug" in aces.text_content("#upload")
    aces.get_by_label("Label").fill("a bad idea")
    click(aces, "Save the label")
    expect(version(aces, "a bad idea")).to_contain_text("Trial")

    course.others = {letter: Visitor(host) for letter in "BCEL"}
    for letter, team in course.others.items():
        team.secret = course.secrets[letter]
        team.post("/sign-in", secret=team.secret)
    course.others["B"].upload(act=IDLE)
    course.others["E"].api("uploads", b"not an archive")
    course.others["B"].submit(
        "/uploads",
        ("b.zip", archive(host.folder, act=GOOD).read_bytes()),
        trial="yes",
        against="baseline:dice",
    )
    wait_until(lambda: "Stronger" in course.others["B"].get("/team").text, 240)


def milestone(course):
    """The versions are those of its date, although it is played later."""
    assert "Ahead" in course.aces.inner_text("#milestones")
    date = in_seconds(0)
    course.others["C"].upload(act=GOOD, setup="# late")
    course.kill(milestones=[MILESTONE | {"date": date}])
    expect(course.aces.locator("#milestones")).to_contain_text(re.compile(r"Pass.*\d+% sure", re.S))
    wait_until(lambda: "✕ Fail" in course.others["B"].get("/team").text, 240)
    assert "No version" in course.others["C"].get("/team").text


def manage(course):
    host, teacher = course.host, course.teacher
    board = course.board = course.visit("/ladder/head-to-head")
    teacher.goto("/organiser")
    teacher.get_by_label("Tell everyone").fill(f"Office hours: *Friday* {MARKUP}")
    double_click(teacher, "Announce")
    expect(board.locator(".news")).to_contain_text("Office hours: Friday")
    teacher.get_by_label("Deadline").fill(moved := local_time(3))
    click(teacher, "Move the deadline")
    expect(board.locator("#phase time")).to_have_attribute("datetime", f"{moved}:00+00:00")

    course.manage("Bluffs").get_by_label("Its name").fill("Bluffers")
    click(teacher, "Rename")
    expect(board.locator(".heat")).to_contain_text("Bluffers")
    teacher.get_by_label("Its own deadline").fill(local_time(5))
    click(teacher, "Set the extension")
    click(course.manage("Leavers"), "Remove the team")
    assert "cannot be undone" in course.warnings[-1]
    assert course.others["L"].api("uploads").status_code == 403
    click(course.manage("Cheats"), "Disqualify")
    assert "cannot be undone" in course.warnings[-1]

    course.kill()
    assert host.json("/api/competition")["deadline"] == f"{moved}:00+00:00"
    wait_until(lambda: all((games := host.games("ladder")).values()) and len(games) == 3, 240)
    assert set(host.games("ladder")) == {"Aces", "Bluffers", "dice (baseline)"}
    board.reload()
    board.locator(".heat td a").first.click()
    assert board.get_by_label("Opponent").input_value()
    assert board.locator(".games a").count() > 0
    board.goto("/announcements")
    assert board.locator("article em").all_inner_texts() == ["Friday"]
    assert MARKUP.replace("&amp;", "&") in board.inner_text("article")
    board.goto("/")


def deadline(course):
    teacher, board, bluffers = course.teacher, course.board, course.others["B"]
    course.kill(deadline=in_seconds(-1))
    assert "when the last extension ends" in board.inner_text("#phase")
    assert course.aces.get_by_role("button", name="Play this version").count() == 0
    assert course.others["E"].api("uploads", b"x").status_code == 403
    assert bluffers.api("uploads", b"x").status_code == 202
    course.manage("Bluffers").get_by_label("Its own deadline").fill("")
    click(teacher, "Set the extension")
    assert bluffers.api("uploads", b"x").status_code == 403
    course.upload(teacher, label="by email", act=IDLE, setup="# mended")
    expect(version(teacher, "by email")).to_contain_text("Plays for the team")
    expect(board.locator("#phase")).to_contain_text("when the organiser gives the word")


def held_final(course):
    host, teacher = course.host, course.teacher
    teacher.goto("/organiser")
    click(teacher, "Start the final")
    assert "cannot be undone" in course.warnings[-1]
    expect(teacher.get_by_role("button", name="Publish the results")).to_be_visible()
    course.kill(deadline=in_seconds(9999))
    assert "can no longer move" in host.stderr
    assert host.json("/api/competition")["deadline"] < in_seconds(0)
    expect(teacher.get_by_role("button", name="Publish the results")).to_be_visible()

    organiser, team = host.organiser(), course.others["B"]
    game = re.search(r'"game": ?"([\w-]+)"', organiser.get("/final/games.jsonl").text)[1]
    bot = re.search(r"/final/bots/(\w+)", organiser.get("/final/").text)[1]
    data = "standings.json", "standings.csv", f"bots/{bot}", f"bots/{bot}.json", f"games?bot={bot}"
    for visitor in team, Visitor(host):
        for path in *data, f"games/{game}", f"games/{game}.json", "games.jsonl":
            assert organiser.get(f"/final/{path}").status_code == 200
            assert visitor.get(f"/final/{path}").status_code == 403, path
        for path in (
            "/",
            *(f"/final/{p}" for p in ("", "podium", "head-to-head", "replays", "dice")),
        ):
            text = visitor.get(path).text
            assert "not published yet" in text and "Aces" not in text, path
        assert visitor.get("/ladder/games.jsonl").status_code == 403
    assert host.json("/api/competition")["secret"] is None
    playing = f"/uploads/{team.api('uploads').json()['uploads'][0]['id']}"
    assert "In the final" in organiser.get(playing).text
    assert "In the final" not in team.get(playing).text
    assert "Final rank" not in team.get("/team").text


def publish(course):
    projector = course.board
    projector.goto("/final/podium")
    click(course.teacher, "Publish the results")
    assert "cannot be undone" in course.warnings[-1]
    expect(projector.locator(".podium .name")).to_have_text(["Aces", "Bluffers"])
    expect(course.aces.locator("#standing")).to_contain_text("Final rank")
    assert course.host.games("final") == dict.fromkeys(
        ["Aces", "Bluffers", "teacher (baseline)"], 40
    )
    assert course.teacher.get_by_role("button", name="Reinstate").count() == 0
    course.kill()
    assert course.host.json("/api/competition")["secret"]


def grade(course):
    teacher = course.teacher
    teacher.get_by_role("link", name="Grades", exact=True).click()
    with teacher.expect_download() as download:
        teacher.get_by_role("link", name="Save the grade sheet").click()
    rows = list(csv.DictReader(io.StringIO(download.value.path().read_text("utf-8-sig"))))
    columns = "Student", "Number", "Status", "croupier team", "croupier status", "Week 3"
    assert [[row[column] for column in columns] for row in rows] == [
        ["", "", "", MARKUP, "no upload", "no version"],
        ["Ada One", "7001", "enrolled", "Aces", "ranked", "pass"],
        ["'=Al Two", "7002", "enrolled", "Aces", "ranked", "pass"],
        ["Bo Three", "7003", "enrolled", "Bluffers", "ranked", "fail"],
        ["Cy Four", "7004", "enrolled", "Cheats", "disqualified", "no version"],
        ["Di Five", "7005", "auditing", "Dozers", "no upload", "no version"],
        ["Ed Six", "7006", "enrolled", "Errors", "refused", "no version"],
    ]
    final = {row["name"]: row for row in course.host.json("/final/standings.json")["standings"]}
    for row in rows:
        for key in "rank", "best_rank", "worst_rank", "rating_low", "rating_high", "chance_first":
            assert row[f"final {key}"] == str(final.get(row["croupier team"], {}).get(key, ""))
        assert row["final ranked_by"] == ("win_share" if row["final rank"] else "")

    code = zipfile.ZipFile(io.BytesIO(teacher.request.get("/organiser/moss.zip").body()))
    assert {name.split("/")[0] for name in code.namelist()} == {
        *("001-Aces", "002-Bluffers", "003-Cheats")
    }
    assert b"my plan" in code.read("001-Aces/bot.py")
    teacher.get_by_role("link", name="Audit trail").click()
    trail = teacher.locator(".versions .name").all_inner_texts()
    assert [line.split()[0] for line in reversed(trail)] == [
        *("Read", "Announced:", "Moved", "Renamed", "Gave", "Removed", "Disqualified", "Moved"),
        *("Gave", "Sent", "Started", "Published"),
    ]
