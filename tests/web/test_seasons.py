"""Seasons, with real bots and a real store. Uploads run outside the sandbox, and skip the check."""

import json
import re
from datetime import UTC, datetime
from unittest.mock import Mock

import pytest

from croupier.errors import InputError
from croupier_app.web.links import slug
from croupier_server.launchers.base import MachineError
from croupier_tournaments.competition import next_season, setup
from croupier_tournaments.competition.competition import Competition
from croupier_tournaments.competition.file import CompetitionFile
from croupier_tournaments.competition.grading.files import grades_csv
from croupier_tournaments.competition.next_season import NextSeason, start_season
from croupier_tournaments.config.validation import load
from croupier_tournaments.results.standings import standings
from croupier_tournaments.results.verify import verify_export, verify_store
from croupier_tournaments.store import Store
from croupier_tournaments.submissions.build_command import BuildError
from helpers import wait_until
from hosting import Host, in_seconds
from released.releases import Release
from web.club import FILE, build, close, finish, opened, play_ladder
from web.in_process import site_of
from web.test_state import team_in

pytestmark = [pytest.mark.xdist_group("seasons"), pytest.mark.usefixtures("without_a_sandbox")]

FORM = {"rules": "classic", "seats": 2, "rounds": 1, "versions": "carry", "champions": 0}
PAGES = "", "head-to-head", "replays", "dice", "standings.json", "standings.csv", "games"


def verified(page):
    lines = enumerate(map(json.loads, page.text.splitlines()))
    verdict = verify_export(lines)
    assert all(verdict.commitments.values())
    return verdict.games, *verdict.commitments


def test_without_a_deadline_the_ladder_stays_open_until_one_is_set(tmp_path):
    with opened(tmp_path) as cup, site_of(cup) as visit:
        team, organiser = team_in(cup, "Owls"), visit(None)
        assert (cup.phase, cup.freeze(by_organiser=True)) == ("open", False)
        assert visit()("/api/competition").json()["deadline"] is None
        for path in "/", "/enter", "/organiser", f"/organiser/teams/{team.id}":
            assert organiser(path).status_code == 200
        with pytest.raises(InputError, match="no deadline to extend"):
            cup.deadline.extend(team, datetime(2998, 1, 1, tzinfo=UTC))
        organiser.submit("/organiser/deadline", deadline="2998-01-01T12:00")
    with opened(tmp_path) as cup, site_of(cup) as visit:
        assert cup.closes == datetime(2998, 1, 1, 12, tzinfo=UTC)
        visit(None).submit("/organiser/deadline", deadline="")
        assert "no deadline yet" in visit()("/").text
    for keys, year in ({}, None), ({"deadline": "2997-01-01T00:00Z"}, 2997), ({}, None):
        with opened(tmp_path, **keys) as cup:
            assert (cup.closes and cup.closes.year) == year


def test_a_second_season_is_played_and_the_first_keeps_its_pages(finished):
    def results(get, folder):
        """What each page says, apart from the addresses and the frame."""
        files = [*PAGES[:3], *PAGES[4:6], f"bots/{slug('Owls')}", f"bots/{slug('Owls')}.json"]
        pages = [get(f"{folder}/{part}/{file}") for part in ("ladder", "final") for file in files]
        assert {page.status_code for page in pages} == {200}
        bodies = [page.text.rpartition('aria-label="Results"')[2] for page in pages]
        return [body.replace("/seasons/1", "") for body in bodies]

    with opened(finished) as cup, site_of(cup) as visit:
        get, organiser, grades = visit(), visit(None), grades_csv(cup)
        owls = visit(team := next(each for each in cup.teams.all() if each.name == "Owls"))
        before, first, played = results(get, ""), cup.final, cup.uploads.playing()
        assert results(get, "/seasons/1") == before
        game = re.search(r"/final/games/[\w-]+", get("/final/replays").text)[0]
        assert "Start season 2" in organiser("/organiser/seasons").text
        for _ in range(2):
            organiser.submit("/organiser/seasons/2/start", **FORM | {"champions": 1})
        assert (cup.season, cup.phase, cup.closes, cup.file.rules) == (2, "open", None, "classic")
        assert len({t.secret for t in cup.store.tournaments()}) == 4
        assert (len(cup.uploads.waiting()), cup.uploads.playing()) == (2, {})
        assert get("/ladder/standings.json").json()["standings"] == []
        assert "Earlier seasons" in owls("/team").text
        assert "v2" not in owls("/rules").text + owls("/play").text
        assert "/seasons/1/final/games?" in owls(f"/uploads/{cup.uploads.of(team)[1].id}").text
        assert get(game).headers["Location"] == f"/seasons/1{game}"
        bot = f"/final/bots/{slug('Owls')}"
        assert get(bot).headers["Location"] == f"/seasons/1{bot}"
        assert organiser("/organiser/seasons/1/grades.csv").content.decode("utf-8-sig") == grades

        build(cup)
        play_ladder(cup)
        assert (owls("/rules").text + owls("/play").text).count(">v2<") == 1
        versions = {e.name: e.version for e in cup.store.entries(cup.ladder)}
        champion = cup.past_seasons[0].winners[0].name
        assert all(versions[name] == each.version for name, each in played.items())
        assert versions["Season 1 champion (baseline)"] == played[champion].version
        close(cup)
        finish(cup)
        second = cup.store.deals([(cup.store.matches(cup.final)[0].id, 0)])[0].deal
        for file in "standings.json", "games", "games.jsonl", f"games/{second}-0", bot[7:]:
            assert owls(f"/seasons/2/final/{file}").status_code == 403
        for file in "", "podium", "replays", "dice", "head-to-head":
            assert "not published yet" in owls(f"/seasons/2/final/{file}").text
        assert get(f"/seasons/1/final/games/{second}-0").status_code == 404
        assert [each["season"] for each in get("/api/seasons").json()["seasons"]] == [1]
        assert get("/seasons/").text.count('class="winners"') == 1
        assert get(f"/seasons/1{game}").status_code == 200
        podium = get("/seasons/1/final/podium").text
        assert champion in podium and "only you" not in podium
        organiser.submit("/organiser/seasons/3/start", **FORM)
        assert cup.season == 2 and "results are out" in organiser("/organiser/seasons").text
        cup.publish()
        start_season(cup, NextSeason(3, carry_versions=False))

    with opened(finished) as cup, site_of(cup) as visit:
        assert results(visit(), "/seasons/1") == before
        assert (cup.season, cup.uploads.waiting(), cup.baselines) == (3, [], {})
        assert verified(visit()("/seasons/1/final/games.jsonl")) == (24, first.commitment)
        assert "/seasons/1/final/games.jsonl" in visit()("/seasons/1/final/dice").text
        for season in cup.past_seasons:
            for part in "ladder", "final":
                games, _ = verified(visit()(f"/seasons/{season.number}/{part}/games.jsonl"))
                assert verify_store(cup.store, getattr(season, part)).games >= games > 0
                assert cup.store.competition_of(getattr(season, part)) == ("Club", True)
        assert {visit()(f"/seasons/{n}/final/").status_code for n in (0, 4, "x")} == {404}


def test_a_student_keeps_the_grade_of_a_past_season_in_another_team(finished):
    def earlier(who):
        page = visit(who)("/grade").text.partition('id="earlier-grades"')[2]
        return " ".join(re.sub("<.*?>", " ", page).split())

    with opened(finished) as cup, site_of(cup) as visit:
        teams = {team.name: team for team in cup.teams.all()}
        first, second = (teams[row.name] for row in standings(cup.store, cup.final).rows)
        ada, bob = cup.members.add("ada@x.org", "Ada", first), cup.members.add("bob@x.org", "Bob")
        visit(None).submit("/organiser/grades/rule", first="20", last="5")
        start_season(cup, NextSeason(2))
        visit(None).submit("/organiser/grades/rule", first="50", last="0")
        cup.members.move(ada, second)
        assert f"team {first.name} Part Result Points Final Rank 1 20 of 20 Total" in earlier(ada)
        assert "in no team Part Result Points Final No team 0 of 20" in earlier(bob)
        assert "Rank 2 5 of 20" in earlier(second) and "Rank 1" not in earlier(second)
        assert earlier(cup.members.add("cy@x.org", "Cy", first)) == ""


def test_no_restart_loses_or_reopens_a_season(finished):
    def state(note=pytest.fail, **keys):
        with opened(finished, note, **keys) as cup:
            rules = cup.file.terms().rules
            assert rules == cup.ladder.rules == cup.final.rules
            named = [each.name for each in cup.file.milestones]
            return cup.phase, rules.name, rules.seats, cup.ladder.edition, cup.closes, named

    milestone = {"baselines": ["gold"], "pass_mark": 0.5}
    edited = {
        "seats": 3,
        "deadline": "2998-01-01T00:00Z",
        "baselines": [{"name": "gold", "house": "greedy"}],
        "milestones": [
            milestone | {"name": "old", "date": in_seconds(-60)},
            milestone | {"name": "new", "date": "2997-01-01T00:00Z"},
        ],
    }
    over, notes = state(), []
    assert state(notes.append, **edited) == over == state()
    assert [re.search("wait for the next|offered", note)[0] for note in notes] == [
        "wait for the next",
        "offered",
    ]
    with opened(finished, notes.append, **edited) as cup:
        start_season(
            cup, NextSeason(2, {"rules": "classic"}, ends := datetime(2999, 1, 1, tzinfo=UTC))
        )
    second = "open", "classic", 3, 2, ends, ["new"]
    assert state(**edited) == second
    assert state(**edited | {"rules": "classic"}) == second  # The file now agrees with the page.
    edited["rules"] = "classic"
    assert state(notes.append, **edited | {"deadline": in_seconds(-60)}) == second
    del edited["deadline"]
    assert state(**edited) == second
    assert state(notes.append, **edited | {"rules": "standard"})[:4] == ("open", "standard", 3, 3)


def test_a_season_starts_whole_or_not_at_all(finished, monkeypatch):
    def killed(*_):
        raise KeyboardInterrupt

    with opened(finished) as cup, site_of(cup) as visit:
        organiser = visit(None)
        for fields, words in [
            ({"seats": 9}, "seats: must be 2 to 5"),
            ({"rounds": "many"}, "rounds must be a whole number"),
            ({"rules": "<b>"}, "&lt;b&gt;"),
            ({"option": "pass_leftovers"}, "allowed only in"),
            ({"deadline": "2001-01-01T00:00"}, "has passed already"),
        ]:
            organiser.submit("/organiser/seasons/2/start", **FORM | fields)
            assert words in organiser("/organiser/seasons").text
        monkeypatch.setattr(next_season, "record", killed)  # the transaction's last step
        with pytest.raises(KeyboardInterrupt):
            start_season(cup, NextSeason(2))
    with opened(finished) as cup:
        assert (cup.season, cup.phase, len(cup.store.tournaments())) == (1, "finished", 2)
        assert (cup.uploads.waiting(), len(cup.uploads.playing())) == ([], 2)


def test_an_earlier_version_plays_only_once_it_has_passed_the_check_again(finished):
    with opened(finished, uploads={"per_hour": 3}) as cup:
        start_season(cup, NextSeason(2))
        build(cup, failed_step="legal moves")
        owls = cup.teams.all()[1]
        _, latest, first = cup.uploads.of(owls)
        assert cup.uploads.playing() == {} and "refused" in grades_csv(cup)
        with pytest.raises(InputError, match="did not pass this season's check"):
            cup.choose(owls, latest, by_staff=False)
        for _ in range(2):
            cup.choose(owls, first, by_staff=False)
        assert len(cup.uploads.waiting()) == 1 and cup.uploads.playing() == {}
        build(cup)
        assert cup.uploads.playing()["Owls"].version == first.submission.version


def test_a_version_of_several_past_seasons_comes_back_once(finished):
    with opened(finished) as cup, site_of(cup) as visit:
        start_season(cup, NextSeason(2))
        build(cup)
        close(cup)
        finish(cup)
        cup.publish()
        start_season(cup, NextSeason(3))
        build(cup)
        now, *earlier = cup.uploads.of(owls := cup.teams.all()[1])
        assert [each.number for each in (now, *earlier)] == [2, 2, 2, 1]
        for each in earlier[:2]:
            cup.choose(owls, each, by_staff=False)
        assert (cup.uploads.waiting(), cup.uploads.chosen(owls)) == ([], [now])
        assert re.findall(r"/uploads/(\d+)/play", visit(owls)("/team").text) == [str(earlier[2].id)]


def test_a_seasons_grades_cannot_be_taken_for_another_seasons(finished):
    def titles():
        files = [organiser(f"/organiser/grades/{each}.csv") for each in ("canvas", "moodle")]
        return {each.text.splitlines()[0].rpartition(",")[2] for each in files}

    with opened(finished) as cup, site_of(cup) as visit:
        organiser, owls = visit(None), cup.teams.all()[1]
        cup.members.add("ada@example.org", "Ada", owls)
        organiser.submit("/organiser/grades/rule", first="20", last="10")
        assert titles() == {"Club: Final"}
        start_season(cup, NextSeason(2))
        assert "in season 2" in visit(owls)("/grade").text
        build(cup)
        close(cup)
        finish(cup)
        assert titles() == {"Club season 2: Final"}


def test_a_champion_can_be_a_baseline_of_the_file(finished):
    baseline = {"name": "holder", "champion": 1, "final": True}
    with opened(finished, baselines=[baseline]) as cup:
        start_season(cup, NextSeason(2, champions=1))
        assert {name: each.version for name, each in cup.baselines.items()} == {
            "holder": cup.past_seasons[0].winners[0].version
        }
    for change, words in ({"champion": 2}, "has not finished"), ({"sandbox": "none"}, "champion"):
        with (
            pytest.raises(InputError, match=words),
            opened(finished, baselines=[baseline | change]),
        ):
            pass


def test_only_its_own_build_can_cost_the_ladder_a_champion(finished, monkeypatch):
    def build_raises(error):
        monkeypatch.setattr(setup, "built", Mock(side_effect=error))

    with opened(finished) as cup:
        start_season(cup, NextSeason(2, champions=1))
        assert list(cup.baselines) == ["Season 1 champion"]
    build_raises(MachineError("the engine is down"))
    with pytest.raises(MachineError, match="the engine is down"), opened(finished):
        pass
    build_raises(BuildError("it does not compile", ""))
    with opened(finished, (notes := []).append) as cup:
        assert not cup.baselines
    assert notes == ['"Season 1 champion" does not play: it does not compile']


def test_a_released_competition_opens_as_season_1(tmp_path):
    release = Release("0006")
    file = load(CompetitionFile, release.copied(tmp_path) / "cup.toml")
    with (
        Store.open(tmp_path / "croupier.db") as store,
        Competition.open(store, file, tmp_path, pytest.fail) as cup,
        site_of(cup) as visit,
    ):
        assert (cup.season, cup.phase, cup.closes.year) == (1, "open", 2999)
        keys = "rank", "name", "version", "games", "win_share", "rating"
        then = release.standings["Cup ladder@1"]["standings"]
        for folder in "", "/seasons/1":
            now = visit()(f"{folder}/ladder/standings.json").json()["standings"]
            assert [[row[k] for k in keys] for row in now] == [
                [row[k] for k in keys] for row in then
            ]
            game = release.games("Cup ladder@1")[0]["game"]
            assert visit()(f"{folder}/ladder/games/{game}").status_code == 200


@pytest.mark.docker
@pytest.mark.usefixtures("python_image")
def test_a_host_that_is_killed_as_a_season_starts_checks_the_versions_and_plays_on(finished):
    with opened(finished) as cup:
        secret, versions = cup.teams.reset_organiser(), cup.uploads.playing()
    with Host(finished, docker=True, **FILE, deadline=None) as host:
        host.organiser_secret = secret
        host.organiser().submit("/organiser/seasons/2/start", **FORM | {"champions": 1})
        host.kill()
        host.start()
        wait_until(lambda: len(games := host.games("ladder")) == 4 and min(games.values()), 240)
        assert host.json("/api/competition")["rules"] == "classic"
        rows = {row["name"]: row for row in host.json("/ladder/standings.json")["standings"]}
        assert all(rows[name]["version"] == each.version for name, each in versions.items())
        assert rows["Season 1 champion (baseline)"]["faults"] == 0
