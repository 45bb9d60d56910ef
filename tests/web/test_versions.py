"""What a team is told of its versions: their numbers, their faults, and its trials' quota."""

import html
import re
from dataclasses import replace

import pytest

from croupier.errors import InputError
from croupier_tournaments.bots.resolve import program_at
from croupier_tournaments.competition import field
from croupier_tournaments.competition.bouts import Score
from croupier_tournaments.competition.ladder import Ladder
from croupier_tournaments.competition.threads import bouts
from croupier_tournaments.competition.uploads import Opponent
from croupier_tournaments.runner.pool import LocalPool
from croupier_tournaments.submissions.registry import Registry
from croupier_tournaments.submissions.submission import Submission
from croupier_tournaments.submissions.unpack.reading import Upload, read_bot
from entries import python_bot, write_folder
from web.in_process import competition_in, site_of
from web.test_state import accept, team_in

BOT = Upload("bot.zip", b"x")


def settle(cup, upload, content=None, **outcome):
    submission = Registry(cup.store).record(Submission(upload.team, "bot.zip", **outcome), content)
    cup.uploads.settle(upload, submission)


def test_only_a_trial_that_plays_counts_towards_the_days_quota(tmp_path):
    with competition_in(tmp_path, trials={"per_day": 2}, uploads={"per_hour": 4}) as cup:
        team = team_in(cup, "Owls")
        against = Opponent(opponent_id=accept(cup, cup.uploads.add(team, BOT)).id)

        def trial(score=None):
            upload = cup.uploads.add(team, BOT, against=against)
            settle(cup, upload, failed_step=None if score else "build")
            if score:
                cup.bouts.settle(cup.bouts.of(team)[-1], score)
            return cup.uploads.trials_left(team)

        assert trial() == trial(Score(opponent_failure="it did not start")) == 2
        assert trial(Score.of([0.5], 2)) == trial(Score(problem="It did not start")) == 1
        assert trial() == 1
        with pytest.raises(InputError, match="4 trials an hour that are refused or cannot play"):
            trial()
        assert cup.uploads.add(team, BOT).number == 7


@pytest.mark.slow
def test_a_version_has_one_name_and_each_of_its_faults_a_traceback(tmp_path, monkeypatch):
    act = "if (move := next(moves)) % 9 == 8: raise ValueError(f'private {move} {os.getpid()}')"
    bot = python_bot(setup="import itertools, os; moves = itertools.count()", act=act)
    content = read_bot(folder := write_folder(tmp_path / "bot", bot))
    program = replace(program_at(folder), name="Owls", version=content.digest[:12])
    keys = {"rounds": 1, "clock": {"startup": 60.0, "move": 1.0}, "trials": {"deals": 8}}
    keys["ladder"] = {"house_bots": ["random"], "games_per_bot": 16}
    keys["baselines"] = [{"name": "gold", "house": "random", "ladder": False}]
    with competition_in(tmp_path, **keys) as cup, site_of(cup) as visit:
        rivals, team = team_in(cup, "Foxes"), team_in(cup, "Owls")
        for sender in rivals, rivals, team:
            settle(cup, cup.uploads.add(sender, BOT), failed_step="build")
        upload = cup.uploads.add(team, BOT, label="wise", against=Opponent("gold"))
        settle(cup, upload, content, digest=content.digest)
        cup.choose(team, cup.uploads.get(upload.id, team), by_staff=False)
        for module in field, bouts:
            monkeypatch.setattr(module, "program_of", lambda *_: program)
        bouts.BoutsThread("Trials", "trial", cup, LocalPool).step()
        with LocalPool(1) as pool:
            list(Ladder(cup, pool, print).play())

        own, staff, rival, stranger = visit(team), visit(None), visit(rivals), visit()
        lists = re.findall(r'href="(\S+fault=any)"', own(f"/uploads/{upload.id}").text)
        assert {each.split("/")[1] for each in lists} == {"bouts", "ladder"}
        for listing in map(html.unescape, set(lists)):
            games = re.findall(r'<li><a href="(\S+/games/\w+-\d)#move', own(listing).text)
            traces = [re.search(r"Traceback.*?(private \d+ \d+)", own(g).text, re.S) for g in games]
            assert len({trace[1] for trace in traces}) == len(games) > 3
            assert "Traceback" in staff(games[0]).text
            assert "private" not in rival(games[0]).text + stranger(games[0]).text

        ladder = html.unescape(next(each for each in lists if "ladder" in each))
        profile = re.search(r'href="(/ladder/bots/\w+)"><bdi class="name">Owls', own("/").text)[1]
        private = "/team", f"/uploads/{upload.id}", "/bouts/1/replays", ladder
        for page in [*map(own, private), staff("/organiser")]:
            assert "v2 “wise”" in page.text and not re.search(r"[Uu]pload \d", page.text), page.url
        for page in map(stranger, (profile, ladder)):
            assert re.search(r"\bv2\b", page.text) and "wise" not in page.text, page.url
