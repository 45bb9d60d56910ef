"""What an old ladder needs: renamed teams, graphs over time, and replays that are dropped."""

import json
import re
from itertools import combinations, count, pairwise

import pytest
from sqlalchemy import delete, update

from authoring.reading import read
from croupier.errors import InputError
from croupier.v1.match_pb2 import Entrant, MatchSpec
from croupier_app.web.graph import graph_of
from croupier_app.web.links import slug
from croupier_tournaments.competition import history, ladder
from croupier_tournaments.competition.competition import Competition
from croupier_tournaments.competition.file import CompetitionFile
from croupier_tournaments.competition.history import History, Point, add_points, read_history
from croupier_tournaments.competition.ladder import Ladder
from croupier_tournaments.competition.next_season import NextSeason, start_season
from croupier_tournaments.competition.storage import storage
from croupier_tournaments.competition.threads.history import HistoryThread
from croupier_tournaments.competition.threads.storage import StorageThread
from croupier_tournaments.competition.versions import careers
from croupier_tournaments.config.validation import validated
from croupier_tournaments.results import analysis
from croupier_tournaments.results.export import export
from croupier_tournaments.results.saved import SavedResults
from croupier_tournaments.results.standings import standings
from croupier_tournaments.results.verify import VerificationError, verify_export, verify_store
from croupier_tournaments.runner.pool import LocalPool
from croupier_tournaments.store import Stage, Store
from croupier_tournaments.store.schema.results import entries, games
from croupier_tournaments.submissions.registry import Registry
from croupier_tournaments.sums.part import Part
from helpers import wait_until
from serving import SdkBot
from web.club import FILE, close, opened, play_ladder
from web.in_process import site_of
from web.test_remote_bots import club_in
from web.test_state import team_in

pytestmark = [pytest.mark.xdist_group("seasons"), pytest.mark.usefixtures("without_a_sandbox")]


def more_games(games):
    return {"ladder": {"house_bots": ["greedy"], "games_per_bot": games}}


def figures(cup):
    return [(row.games, row.win_share, row.rating) for row in standings(cup.store, cup.ladder).rows]


def exported(cup):
    return verify_export(enumerate(map(json.loads, export(cup.store, cup.ladder, True))))


def test_deals_that_the_store_refuses_are_played_again(still_open, monkeypatch):
    add, calls = Store.add, count(1)
    monkeypatch.setattr(Store, "add", lambda *args: add(*args) if next(calls) > 4 else 0)
    monkeypatch.setattr(ladder, "_READING", 1e-9)  # as in a large ladder, which is seldom read
    with opened(still_open, **more_games(40)) as cup:
        play_ladder(cup)
        assert min(games for games, *_ in figures(cup)) >= 40


def test_a_renamed_team_keeps_its_games_and_they_still_verify(still_open):
    with opened(still_open) as cup:
        add_points(cup.store, cup.ladder, cup.file, 1.0)
    with opened(still_open, **more_games(120)) as cup, site_of(cup) as visit:
        owls, before = cup.teams.all()[1], figures(cup)
        cup.rename(owls, "Ants")  # Its place in its tables' order of names changes.
        assert figures(cup) == before
        assert [bot.name for bot in Registry(cup.store).bots()] == ["Ants", "Bats"]
        assert len(Registry(cup.store).history("Ants")) == 2
        assert list(read_history(cup.store, cup.ladder, ["Ants"]).lines) == ["Ants"]
        with pytest.raises(InputError, match="has played as"):
            team_in(cup, "Owls")

        with LocalPool(1) as pool:
            playing = Ladder(cup, pool, pytest.fail).play()
            while not next(playing):
                pass
            cup.rename(owls, "Asps")  # Its place stays, and deals are in play under the old name.
            list(playing)
        [row] = (row for row in standings(cup.store, cup.ladder).rows if row.name == "Asps")
        records = [game.record for game in cup.store.find_games(cup.ladder, bot="Asps")]
        assert len(records) == row.games >= 120
        assert {name for each in records for name in each.seats} >= {"Owls", "Ants", "Asps"}
        stored = cup.store.stored_games(cup.ladder)
        assert verify_store(cup.store, cup.ladder).games == exported(cup).games == stored
        chosen = analysis.select(cup.store, cup.ladder, "Asps", None).records
        assert all("Asps" in record.seats for record in chosen)

        get, old = visit(), next(each for each in records if "Owls" in each.seats)
        assert get(f"/ladder/bots/{slug('Owls')}").headers["Location"].endswith(slug("Asps"))
        found = get(f"/ladder/games?bot={slug('Owls')}").text
        assert f">{row.games} games<" in found
        game = f"/ladder/games/{old.deal}-0"
        for page in found, get(game).text, get(f"/ladder/bots/{slug('Asps')}").text:
            assert "Asps" in page and not re.search("Owls|Ants", page)
        assert "Owls" in get(f"{game}.json").json()["seats"]

        with cup.store.writing() as connection:
            connection.execute(update(entries).values(former_names=["Ants"]))
        with pytest.raises(VerificationError):
            verify_store(cup.store, cup.ladder)


def test_a_name_that_never_played_is_not_kept_by_the_team_that_left_it(tmp_path):
    with opened(tmp_path) as cup:
        cup.rename(team := team_in(cup, "Owls"), "Bats")
        team_in(cup, "Owls")
        assert cup.teams.get(team.id).names == ["Bats"]


def test_dropping_old_versions_replays_keeps_every_total(still_open):
    def state(cup):
        return figures(cup), careers(cup.store, cup.ladder), list(export(cup.store, cup.ladder))

    with opened(still_open) as cup, site_of(cup) as visit:
        organiser, before, [held, *_] = visit(None), state(cup), storage(cup).holdings
        StorageThread("Storage", "drop", cup).step()
        assert exported(cup).games == held.games > held.old > 0
        assert f"{held.old} games" in organiser("/organiser/storage").text
        organiser.submit(f"/organiser/storage/{cup.final.id}/drop")
        assert "Only a ladder" in organiser("/organiser/storage").text
        form = {"token": organiser.session.form_token + "0" * 32}
        organiser.submit(path := f"/organiser/storage/{cup.ladder.id}/drop", **form)
        assert "Being dropped" in organiser("/organiser/storage").text

    with opened(still_open, **more_games(60)) as cup, site_of(cup) as visit:  # as after a kill
        StorageThread("Storage", "drop", cup).step()
        again = visit(None)
        again.http.cookies.set("croupier", organiser.session.token, "localhost.local")
        assert again.submit(path, **form).status_code == 303
        assert cup.jobs.waiting("drop") == [] and state(cup) == before
        assert storage(cup).holdings[0][-2:] == (0, held.old)
        verdict = verify_store(cup.store, cup.ladder)
        assert (verdict.games, verdict.dropped) == (exported(cup).games, held.old)
        assert verdict.games == held.games - held.old
        ladder = "--tournament", "Club ladder"
        assert (
            f"{held.old} more games are unchecked" in read([still_open], "verify", *ladder).stdout
        )
        assert (
            f"{held.old} games are missing" in read([still_open], "export", "--all", *ladder).stderr
        )
        found = visit()(f"/ladder/games?bot={slug('Owls')}&version=all").text
        assert f"dropped the replays of {held.old} games" in found

        owls = cup.teams.all()[1]
        cup.choose(owls, cup.uploads.of(owls)[-1], by_staff=False)
        assert play_ladder(cup) > 0
        assert any(m.counts and m.dropped and m.kept for m in cup.store.matches(cup.ladder))
        assert verify_store(cup.store, cup.ladder).dropped == held.old
        assert visit()(f"/ladder/bots/{slug('Owls')}").status_code == 200

    with opened(still_open, luck=True) as cup:
        play_ladder(cup)
        assert standings(cup.store, cup.ladder).adjusted
        mixed = next(
            match for match in cup.store.matches(cup.ladder) if match.dropped and match.kept
        )
        with cup.store.writing() as connection:
            connection.execute(delete(games).filter_by(match_id=mixed.id))
        with pytest.raises(VerificationError, match="totals differ"):
            verify_store(cup.store, cup.ladder)


@pytest.mark.parametrize(
    ("change", "still_counts"), [({}, True), ({"evaluator": 0}, False), ({"deals": 0}, False)]
)
def test_dropped_games_count_again_only_if_their_luck_is_usable(still_open, change, still_counts):
    """Luck from an older evaluator, or for only some deals, cannot be computed again."""
    with opened(still_open, luck=True) as cup:
        play_ladder(cup)
        list(cup.store.drop_old_games(cup.ladder))
        for match in cup.store.matches(cup.ladder):
            if match.dropped:
                cup.store.set_luck(match, match.tally.luck._replace(**change))
        owls = cup.teams.all()[1]
        cup.choose(owls, cup.uploads.of(owls)[-1], by_staff=False)
        play_ladder(cup)
        assert standings(cup.store, cup.ladder).adjusted
        assert any(m.counts and m.dropped for m in cup.store.matches(cup.ladder)) == still_counts


def add_results(cup, strengths, first_deal=0, deals=400):
    """Stores the totals that these ratings lead one to expect, with no games."""
    versions = {name: str(rating) for name, rating in strengths.items()}
    cup.store.save_stage(cup.ladder, Stage("ladder", 0, "balanced"))
    cup.store.enter(cup.ladder, versions)
    for a, b in combinations(sorted(strengths), 2):
        seats = [Entrant(name=name, version=versions[name]) for name in (a, b)]
        part = Part(MatchSpec(seats=seats, stage="ladder"))
        won = round(deals / (1 + 10 ** ((strengths[b] - strengths[a]) / 400)))
        part.numbers = list(range(first_deal, first_deal + deals))
        part.tally.outcomes.update({(1, 1): won, (2, 2): deals - won})
        cup.store.add(cup.ladder, [part])


def test_a_line_does_not_fall_when_stronger_teams_join(tmp_path):
    field = {"greedy (house)": 0, "Owls": 100, "Bats": -50}
    with opened(tmp_path) as cup, site_of(cup) as visit:
        ranked = []
        for at, joined in enumerate([{}, {"Cats": 400, "Dogs": 500}, {"Bats": 200}]):
            add_results(cup, field := field | joined)
            add_points(cup.store, cup.ladder, cup.file, 1e9 + 3600 * at)
            ranked += [r.rating for r in standings(cup.store, cup.ladder).rows if r.name == "Owls"]
        found = read_history(cup.store, cup.ladder, ["Owls", "Bats"])
        assert found.anchor == "greedy (house)" and ranked[1] < ranked[0] - 150
        assert [point.rating for point in found.lines["Owls"]] == pytest.approx([100] * 3, abs=3)
        assert [p.rating for p in found.lines["Bats"]] == pytest.approx([-50, -50, 200], abs=3)
        # Each of the three pairs has 400 deals, which gives a difference to about 1.96 * 14.5.
        assert found.lines["Owls"][0].margin == pytest.approx(29, abs=3)
        assert visit()(f"/ladder/bots/{slug('Bats')}").text.count('class="mark"') == 2
        assert visit()("/ladder/history").text.count("<polyline") == 4
    with opened(tmp_path, ladder={"house_bots": []}) as cup:
        add_points(cup.store, cup.ladder, cup.file, 2e9)
        assert read_history(cup.store, cup.ladder, ["Owls"]).anchor is None
    with pytest.raises(InputError, match="anchor"), opened(tmp_path, ladder={"anchor": "master"}):
        pass


def test_a_line_stays_short_and_keeps_its_ends_and_its_versions(tmp_path):
    with opened(tmp_path) as cup:
        for at in range(times := history.MOST_POINTS + 5):
            if at in (0, 101, 102):
                add_results(cup, {"greedy (house)": 0, "Owls": at})
            add_points(cup.store, cup.ladder, cup.file, at)
        line = read_history(cup.store, cup.ladder, ["Owls"]).lines["Owls"]
    assert 80 <= len(line) < 100 and (line[0].time, line[-1].time) == (0, times - 1)
    assert {(101, "101"), (102, "102")} < {(point.time, point.version) for point in line}


def test_the_labels_of_equal_lines_do_not_overlap():
    lines = {str(n): [Point(0, "a", 10 * n, 5), Point(9, "a", 0, 5)] for n in range(10)}
    heights = sorted(graph_of(History(None, lines), None).label_heights)
    assert heights[0] >= 0 and heights[-1] <= 100
    assert min(b - a for a, b in pairwise(heights)) > 6


def test_a_past_season_keeps_its_graphs_and_its_names(still_open):
    with opened(still_open) as cup, site_of(cup) as visit:
        HistoryThread(cup).step()
        owls = cup.teams.all()[1]
        assert ">v2</text>" in visit(owls)("/team").text
        close(cup)
        cup.end_final(cup.field_changes)
        cup.publish()
        start_season(cup, NextSeason(2))
        cup.rename(owls, "Ants")
        page = visit()("/seasons/1/ladder/history").text
        assert page.count("<polyline") == 2 and "Owls" in page and "Ants" not in page
        assert "<polyline" not in visit()("/ladder/history").text + visit(owls)("/team").text


def test_a_renamed_remote_bot_dials_again_and_keeps_its_games(tmp_path):
    with club_in(tmp_path, **more_games(8)) as club:
        with SdkBot(club.lobby.address, club.team("Owls")[2]):
            wait_until(lambda: (row := club.row("Owls")) and row.games)
            club.cup.rename(club.cup.teams.all()[0], "zebras")
            wait_until(lambda: club.cup.online == {"zebras"})
        assert club.row("zebras").games > club.row("zebras").faults == 0
        assert "Owls" not in [each.name for each in club.cup.store.entries(club.cup.ladder)]


def test_a_season_ends_with_its_graphs_and_its_storage_in_either_database(tmp_path, db):
    with Store.open(db, create=True) as store:
        cup = Competition(store, validated(CompetitionFile, FILE, "f"), tmp_path, pytest.fail)
        owls = team_in(cup, "Owls")
        for rating in 50, 100:
            add_results(cup, {"greedy (house)": 0, "Owls": rating})
            add_points(store, cup.ladder, cup.file, rating)
        cup.rename(owls, "Ants")
        list(store.drop_old_games(ladder := cup.ladder))
        store.set_aside_unadjustable(ladder)
        assert not any(match.set_aside for match in store.matches(ladder))  # None counts again.
        close(cup)
        cup.end_final(cup.field_changes)
        cup.publish()
        start_season(cup, NextSeason(2))
        assert [(each.title, each.games, each.dropped) for each in storage(cup).holdings] == [
            ("Season 1 ladder", 800, 800)
        ]
        assert len(read_history(store, ladder, ["Ants"]).lines["Ants"]) == 2
        assert SavedResults(store, ladder).standings.to_json() == standings(store, ladder).to_json()
