"""Who may do what on a hosted competition. No engine runs here, so uploads stay in the queue."""

import html
import re

import pytest

from helpers import croupier, wait_until
from hosting import INVITE, MARKUP, Host, Visitor, archive, in_seconds, shown_secret

ORGANISER_POSTS = ["pause", "roster", "teams/1/disqualify", "teams/1/secret"]


@pytest.fixture(scope="module")
def host(tmp_path_factory):
    limits = {"size_mb": 1, "per_hour": 2}
    with Host(tmp_path_factory.mktemp("host"), uploads=limits, about=MARKUP) as host:
        host.first = host.team("first")
        yield host


def elsewhere(host, number):
    """A visitor behind the proxy, whose failures are counted apart."""
    return Visitor(host, **{"X-Forwarded-For": f"192.0.2.{number}"})


def test_a_team_cannot_read_anothers_upload(host):
    id, other = host.first.upload(), host.team("nosy")
    assert host.first.get(f"/uploads/{id}").status_code == 200
    assert host.first.api(f"uploads/{id}").json()["status"] == "queued"
    assert other.get(f"/uploads/{id}").status_code == 404
    assert other.api(f"uploads/{id}").status_code == 404
    assert other.api("uploads").json() == {"uploads": []}
    assert Visitor(host).get(f"/uploads/{id}").headers["Location"] == "/sign-in"
    assert Visitor(host).get(f"/api/uploads/{id}").status_code == 401
    assert host.organiser().get(f"/uploads/{id}").status_code == 200


def test_only_the_organiser_reaches_the_organisers_pages(host):
    team, stranger, organiser = host.team("climber"), Visitor(host), host.organiser()
    for path in ["/organiser", "/organiser/teams/1", "/organiser/code.zip"]:
        answers = [visitor.get(path).status_code for visitor in (team, stranger, organiser)]
        assert answers == [403, 303, 200]
    answers = [each.get("/ladder/games.jsonl").status_code for each in (team, stranger, organiser)]
    assert answers == [403, 403, 200]
    for path in ORGANISER_POSTS:
        fields = {"paused": "yes", "disqualified": "yes"}
        assert team.submit(f"/organiser/{path}", **fields).status_code == 403
        assert stranger.post(f"/organiser/{path}", **fields).headers["Location"] == "/sign-in"
    assert not host.json("/api/competition")["paused"]
    assert "disqualified" not in host.first.get("/team").text


def test_a_form_needs_its_token_and_this_sites_origin(host):
    organiser, team = host.organiser(), host.team("forged")
    for token in ("", team.token):
        for path in ORGANISER_POSTS:
            assert organiser.post(f"/organiser/{path}", token=token).status_code == 403
    for headers in ({"Origin": "https://other.example"}, {"Sec-Fetch-Site": "cross-site"}):
        assert organiser.submit("/organiser/pause", headers=headers).status_code == 403
        assert team.post("/sign-in", headers=headers, secret=team.secret).status_code == 403
    assert team.post("/uploads", ("bot.zip", b"x")).status_code == 403
    assert team.ask("POST", "/api/uploads", data=b"x").status_code == 401  # cookies do not count
    assert team.api("uploads").json() == {"uploads": []}


def test_markup_stays_text_under_a_policy(host):
    team = host.team(MARKUP)
    team.submit("/uploads", ("<b onclick=x>.zip", b"x"))
    pages = [team.get("/team"), team.get("/enter"), host.organiser().get("/organiser")]
    for page in pages:
        assert MARKUP in html.unescape(page.text)
        assert "<img src=x" not in page.text and "<b onclick" not in page.text
        assert "default-src 'none'; script-src 'self';" in page.headers["Content-Security-Policy"]
        assert page.headers["Cache-Control"] == "no-store"


def test_signing_up_needs_the_code_and_a_name_of_ones_own(host):
    visitor = elsewhere(host, 1)
    assert visitor.post("/sign-up", name="new", invite_code="wrong").status_code == 403
    for name in ("F I R S T", "fir\u200bst", "greedy (House)", "", "a\x1b[2J"):
        assert visitor.post("/sign-up", name=name, invite_code=INVITE).status_code == 400
    assert visitor.get("/team").status_code == 303


def test_secrets_are_stored_hashed_and_a_reset_signs_out(host):
    team, organiser = host.team("forgetful"), host.organiser()
    cookie = team.session.cookies["croupier"]
    row = r'/organiser/teams/(\d+)"><bdi class="name">forgetful'
    id = re.search(row, organiser.get("/organiser").text)[1]
    new = shown_secret(organiser.submit(f"/organiser/teams/{id}/secret"))
    assert team.get("/team").status_code == 303
    assert elsewhere(host, 2).post("/sign-in", secret=team.secret).status_code == 403
    assert team.post("/sign-in", secret=f" {new}\n").headers["Location"] == "/team"
    stored = b"".join(file.read_bytes() for file in host.folder.glob("croupier.db*"))
    for secret in (team.secret, new, cookie, host.organiser_secret):
        assert secret.encode() not in stored and secret not in host.stderr


def test_signing_out_ends_the_session_itself(host):
    team = host.team("leaving")
    cookie = team.session.cookies["croupier"]
    team.submit("/sign-out")
    assert Visitor(host).get("/team", Cookie=f"croupier={cookie}").status_code == 303


def test_behind_a_tls_proxy_the_cookie_is_for_tls_only(host):
    proxied = Visitor(host, **{"X-Forwarded-Proto": "https"})
    cookie = proxied.post("/sign-in", secret=host.first.secret).headers["Set-Cookie"]
    assert cookie.startswith("__Host-")
    assert {"Secure", "HttpOnly", "SameSite=lax"} < set(cookie.split("; "))


def test_failed_sign_ins_are_limited_for_each_address(host):
    guesser = elsewhere(host, 3)
    answers = [guesser.post("/sign-in", secret=f"s{n}").status_code for n in range(11)]
    assert answers == [403] * 10 + [429]
    guesser.secret = "s11"
    assert int(guesser.api("uploads").headers["Retry-After"]) > 0
    assert elsewhere(host, 4).post("/sign-in", secret="s11").status_code == 403
    guesser.secret = host.first.secret
    assert guesser.api("uploads").status_code == 200
    assert guesser.post("/sign-in", secret=host.first.secret).headers["Location"] == "/team"


def test_uploads_are_limited_in_size_and_number(host):
    team = host.team("eager")
    assert team.api("uploads", b"x" * ((1 << 20) + 1)).status_code == 413
    assert team.api("uploads", iter([b"x" * (1 << 20), b"x"])).status_code == 413
    assert team.api("uploads", b"").status_code == 400
    assert [team.api("uploads", b"x").status_code for _ in range(3)] == [202, 202, 429]
    team.submit("/uploads", ("bot.zip", b"x"))
    assert "The limit is 2 uploads an hour" in team.get("/team").text
    assert len(team.api("uploads").json()["uploads"]) == 2


def test_a_roster_makes_teams_that_can_sign_in(host):
    organiser = host.organiser()
    roster = "Class list;\r\n\r\nTEAM;Email\r\nLes Dés;a@example.org\r\n;\r\nFirst;\r\n"
    organiser.submit("/organiser/roster", ("class.csv", roster.encode("cp1252")))
    assert "class.csv: line 4" in organiser.get("/organiser").text
    page = organiser.submit("/organiser/roster", ("a", roster.encode("cp1252")), encoding="cp1252")
    [secret] = re.findall(r'class="whole">(\w+)<', page.text)
    assert "It exists already" in page.text
    (team := Visitor(host)).post("/sign-in", secret=secret)
    assert "Les Dés" in team.get("/team").text


def test_without_an_engine_nothing_is_built_and_health_says_so(host):
    wait_until(lambda: Visitor(host).get("/health").status_code == 503)
    page = host.organiser().get("/organiser").text
    assert "Failing" in page and "Docker" in page


def test_public_pages_and_their_data(host):
    wait_until(lambda: host.games("ladder") == {"greedy (house)": 8, "random (house)": 8})
    visitor, about = Visitor(host), host.json("/api/competition")
    assert (about["phase"], about["secret"]) == ("open", None)
    assert about["commitment"] in visitor.get("/final/").text
    seen, due = set(), {"/"}
    while due:
        seen.add(path := due.pop())
        page = visitor.get(path)
        assert page.status_code == (303 if path == "/team" else 200), path
        due |= set(re.findall(r'(?:href|src)="(/[^"#]*)', page.text)) - seen
    assert {"/rules", "/kits/rust.zip", "/ladder/standings.csv", "/final/dice"} < seen
    game = next(path for path in seen if "/games/" in path)
    assert len(host.json(f"{game}.json")["rounds"]) == 4
    bot = next(path for path in seen if "/bots/" in path)
    assert host.json(f"{bot}.json")["games"] == 8
    for path in (game.replace("ladder", "final"), "/ladder/bots/x", "/kits/x.zip", "/nothing"):
        assert visitor.get(path).status_code == 404


def test_a_downloaded_kit_passes_check(host, tmp_path):
    (kit := tmp_path / "kit.zip").write_bytes(Visitor(host).get("/kits/python.zip").content)
    croupier("check", kit, "--sandbox", "none", "--rules", "single-throw", "--seats", 2)


def test_submit_to_says_why_it_is_refused(host):
    def refusal(secret, url, status):
        command = "submit", archive(host.folder), "--to", url
        return croupier(*command, env={"CROUPIER_SECRET": secret}, status=status).stderr

    assert "CROUPIER_SECRET" in refusal("", host.url, 2)
    assert "the site's address" in refusal("s0", f"127.0.0.1:{host.port}", 2)
    assert "not known here" in refusal("s0", host.url, 1)


def test_a_host_is_refused_a_used_database_or_a_public_address(host):
    def refusal(address, status):
        command = "host", "cup.toml", "--listen", address
        return croupier(*command, cwd=host.folder, status=status).stderr

    assert "already being run" in refusal("127.0.0.1:0", 1)
    assert "is not loopback" in refusal("0.0.0.0:0", 2)
    assert "in use" in refusal(f"127.0.0.1:{host.port}", 1)


def test_a_pause_and_the_queue_outlast_a_kill_and_hold_back_the_final(tmp_path):
    with Host(tmp_path, ladder={"games_per_bot": 1_000_000}) as host:
        team, organiser = host.team("late"), host.organiser()
        id = team.upload()
        wait_until(lambda: any(host.games("ladder").values()))
        organiser.submit("/organiser/pause", paused="yes")
        wait_until(lambda: "<span>Paused</span>" in organiser.get("/organiser").text)
        host.kill()
        host.start(deadline=in_seconds(-1))
        assert host.json("/api/competition")["paused"]
        organiser.submit("/organiser/pause", paused="no")
        wait_until(lambda: "the last uploads to be built" in organiser.get("/organiser").text)
        assert host.json("/api/competition")["phase"] == "closing"
        assert "deadline has passed" in team.api("uploads", b"x").json()["error"]
        assert [each["id"] for each in team.api("uploads").json()["uploads"]] == [id]
        assert Visitor(host).post("/sign-up", name="x", invite_code=INVITE).status_code == 403
