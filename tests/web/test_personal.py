"""Personal links, assistants, and what becomes of someone's access when the class changes."""

import csv
import html
import io
import re
from base64 import b64decode
from types import SimpleNamespace

import pytest
from sqlalchemy import update

from croupier_tournaments.competition.remote_bots import RemoteBots
from croupier_tournaments.store.schema.competition import sessions
from hosting import in_seconds, shown_secret
from web.in_process import competition_in, site_of

BOT = ("bot.zip", b"x")


@pytest.fixture
def school(tmp_path):
    """Ada and Bob are the Owls, and Cy has no team."""
    with competition_in(tmp_path, remote={"allowed": True}) as cup, site_of(cup) as visit:
        owls = cup.teams.whose(shared := cup.teams.sign_up("Owls", None))
        ada = cup.members.add("ada@example.org", "Ada", owls)
        bob = cup.members.add("bob@example.org", "=Bob", owls)
        cy = cup.members.add("cy@example.org", "Cy")
        yield SimpleNamespace(
            cup=cup, visit=visit, owls=owls, shared=shared, ada=ada, bob=bob, cy=cy
        )


def letters(page):
    """The rows of the page's file for a mail merge, by identity."""
    sheet = b64decode(re.search(r'base64,(.*?)"', page.text)[1]).decode("utf-8-sig")
    return {row["identity"]: row for row in csv.DictReader(io.StringIO(sheet))}


def with_secret(school, secret):
    """A new browser, and the site's answer to that secret."""
    return (browser := school.visit()), browser.submit("/sign-in", secret=secret)


def api(school, secret, method="GET", **more):
    headers = {"Authorization": f"Bearer {secret}"}
    return school.visit().ask(method, "/api/uploads", headers=headers, **more)


def signed_out(browser):
    return browser("/team").headers.get("Location") == "/sign-in"


def test_links_are_made_once_for_a_mail_merge_and_can_be_reset(school, tmp_path):
    organiser = school.visit(None)
    token = organiser.token()
    made = letters(organiser.submit("/organiser/links", token=token))
    assert letters(organiser.submit("/organiser/links", token=token)) == made
    assert [(row["name"], row["team"]) for row in made.values()] == [
        ("Ada", "Owls"),
        ("'=Bob", "Owls"),
        ("Cy", ""),
    ]
    ada, cy = made["ada@example.org"], made["cy@example.org"]
    assert ada["link"] == f"http://localhost/sign-in#{ada['secret']}"
    stored = b"".join(file.read_bytes() for file in tmp_path.glob("cup.db*"))
    assert b"ada@example.org" in stored and ada["secret"].encode() not in stored

    browser, answer = with_secret(school, ada["link"])
    assert answer.headers["Location"] == "/team" and "Owls" in browser("/team").text
    alone, _ = with_secret(school, cy["secret"])
    assert alone("/team").headers["Location"] == "/account"
    assert "in no team yet" in alone("/account").text
    assert "You are in no team" in api(school, cy["secret"]).json()["error"]

    school.cup.members.add("late@example.org")
    assert "Make 1 missing link" in organiser("/organiser/links").text
    assert list(letters(organiser.submit("/organiser/links"))) == ["late@example.org"]
    assert not signed_out(browser)

    [new] = letters(organiser.submit(f"/organiser/links/{school.ada.id}")).values()
    assert signed_out(browser) and not signed_out(alone)
    assert [api(school, row["secret"]).status_code for row in (ada, new)] == [403, 200]
    assert len(letters(organiser.submit("/organiser/links", reset="yes"))) == 4
    assert signed_out(alone) and api(school, new["secret"]).status_code == 403
    assert api(school, school.shared).status_code == 200


def test_a_member_can_replace_their_own_secret(school):
    here, there = school.visit(school.ada), school.visit(school.ada)
    first, second = (shown_secret(here.submit("/account/secret")) for _ in range(2))
    assert [api(school, secret).status_code for secret in (first, second)] == [403, 200]
    assert signed_out(there) and not signed_out(here)
    school.cup.teams.reset_organiser()
    assert not signed_out(here)


def test_whoever_leaves_a_team_loses_every_way_into_it(school):
    cup, visit = school.cup, school.visit
    secrets = cup.credentials.issue([school.ada, school.bob], "a form", reset=False)
    foxes = cup.teams.whose(theirs := cup.teams.sign_up("Foxes", None))
    ada, bob, as_team = visit(school.ada), visit(school.bob), visit(school.owls)
    id = api(school, secrets[school.ada.id], "POST", content=b"x").json()["id"]
    open_form, remote = ada.token(), RemoteBots(cup).make_token(school.owls, "a form")

    cup.members.move(school.ada, foxes)
    assert ada(f"/uploads/{id}").status_code == 404 and "Foxes" in ada("/team").text
    assert api(school, secrets[school.ada.id]).json() == {"uploads": []}
    assert ada.submit("/uploads", BOT, token=open_form).status_code == 403
    assert signed_out(as_team) and "when a member left" in api(school, school.shared).text
    assert bob(f"/uploads/{id}").status_code == api(school, theirs).status_code == 200
    assert RemoteBots(cup).guest(remote) is None
    assert "Needs a new secret" in visit(None)("/organiser").text
    new = shown_secret(visit(None).submit(f"/organiser/teams/{school.owls.id}/secret"))
    assert api(school, new).status_code == 200

    cup.members.drop(school.bob)
    assert signed_out(bob) and api(school, new).status_code == 403
    assert "no longer on the class list" in api(school, secrets[school.bob.id]).text
    cup.members.add("bob@example.org", role="assistant")
    assert signed_out(bob) and "not known here" in api(school, secrets[school.bob.id]).text


def test_an_upload_is_refused_if_its_sender_leaves_while_it_arrives(school):
    [secret] = school.cup.credentials.issue([school.ada], "a form", reset=False).values()

    async def slowly():
        yield b"the first half"
        school.cup.members.move(school.ada, school.cup.teams.all()[0])
        yield b"the rest"

    school.cup.teams.sign_up("Foxes", None)
    assert api(school, secret, "POST", content=slowly()).status_code == 403
    assert school.cup.uploads.waiting() == []


def test_an_assistant_acts_under_their_own_name_until_removed(school):
    organiser, team = school.visit(None), f"/organiser/teams/{school.owls.id}"
    page = organiser.submit("/organiser/staff", identity="tess@example.org", name="Tess")
    tess, answer = with_secret(school, letters(page)["tess@example.org"]["secret"])
    assert answer.headers["Location"] == "/organiser"
    tess.submit(f"{team}/extension", deadline=in_seconds(200_000))
    tess.submit(f"{team}/uploads", BOT)
    organiser.submit("/organiser/pause", paused="yes")
    assert [(each.actor, each.text.split()[0]) for each in school.cup.journal.trail()[:3]] == [
        ("The organiser", "Paused"),
        ("Tess (tess@example.org)", "Sent"),
        ("Tess (tess@example.org)", "Gave"),
    ]
    organiser.submit("/organiser/staff", identity="ADA@example.org")
    assert "in the class already" in organiser("/organiser/staff").text
    assert organiser.submit(f"/organiser/staff/{school.ada.id}/remove").status_code == 404
    organiser.submit(f"/organiser/staff/{school.cup.members.find('tess@example.org').id}/remove")
    assert signed_out(tess)


def test_an_upload_shows_who_made_it_and_no_students_address(school):
    cup, visit = school.cup, school.visit
    nameless = cup.members.add("dee@example.org", team=school.owls)
    for sender in school.ada, nameless, school.owls:
        visit(sender).submit("/uploads", BOT)
    for sender in None, cup.members.add("tess@example.org", "Tess", role="assistant"):
        visit(sender).submit(f"/organiser/teams/{school.owls.id}/uploads", BOT)
    senders = ["Ada", "a member of the team", "the team", "the organiser", "Tess (assistant)"]
    listed = api(school, school.shared).json()["uploads"]
    assert [each["sent_by"] for each in reversed(listed)] == senders
    page = visit(school.bob)("/team").text + visit(school.bob)("/uploads/2").text
    assert all(sender in page for sender in senders) and "@example.org" not in page
    assert "dee@example.org" in visit(None)("/uploads/2").text


def test_names_with_commas_as_canvas_writes_them_are_told_apart(school):
    foxes = school.cup.teams.whose(school.cup.teams.sign_up("Foxes", None))
    school.cup.members.add("di@example.org", "Four, Di", foxes)
    school.cup.members.add("ed@example.org", "Five, Ed", foxes)
    text = " ".join(re.sub("<.*?>", "", school.visit(foxes)("/team").text).split())
    assert "Four, Di · Five, Ed" in text or "Five, Ed · Four, Di" in text


def test_a_form_sent_after_signing_out_says_so_and_leads_back(school):
    def expired(who, path, page, secret):
        browser, referer = school.visit(who), {"Referer": f"http://localhost{page}"}
        token = browser.token()
        with school.cup.store.writing() as connection:
            connection.execute(update(sessions).values(expires=0))
        answer = browser.ask("POST", path, data={"token": token}, headers=referer)
        assert "nothing was sent" in browser(answer.headers["Location"]).text
        back = browser.submit("/sign-in", secret=secret).headers["Location"]
        # Another tab still has the form, with the token of the session that has ended.
        stale = browser.ask("POST", path, data={"token": token}, headers=referer)
        assert stale.status_code == 403 and "nothing was sent" in html.unescape(stale.text)
        return back, re.search(r'href="(\S+)">Back to', stale.text)

    school.visit(school.ada).submit("/uploads", BOT)
    back, link = expired(school.ada, "/uploads/1/label", "/uploads/1", school.shared)
    assert back == link[1] == "/uploads/1"
    secret, team = school.cup.teams.reset_organiser(), "/organiser/teams/1"
    assert expired(None, f"{team}/rename", team, secret)[0] == team
    # The form's page may itself be the answer to a form, which no link can open.
    assert expired(None, f"{team}/rename", "/organiser/pause", secret) == ("/organiser", None)
    assert "nothing was sent" not in school.visit()("/sign-in").text
