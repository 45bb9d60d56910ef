"""What the commands do on a competition's machine, apart from the site."""

import os
import stat

import pytest

from croupier_app.cli.disqualify import disqualify
from croupier_app.web.live.organiser_secret import hand_over
from croupier_tournaments import InputError
from croupier_tournaments.competition.competition import Competition
from croupier_tournaments.competition.file import CompetitionFile
from croupier_tournaments.config.validation import validated
from croupier_tournaments.store import Store
from hosting import in_seconds


@pytest.mark.parametrize("part", ["ladder", "final"])
def test_disqualify_refuses_a_ruling_that_the_host_would_undo(tmp_path, part):
    file = validated(CompetitionFile, {"name": "Cup", "deadline": in_seconds(3600)}, "cup")
    with Store.open(db := tmp_path / "cup.db", create=True) as store:
        Competition(store, file, tmp_path, print)
    with pytest.raises(InputError, match="on the organiser's page"):
        disqualify("Owls", str(db), f"Cup {part}")


def test_the_organisers_secret_stays_out_of_the_journal(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("JOURNAL_STREAM", "1:2")  # inherited, with the output redirected
    hand_over("first")
    assert "first" in capfd.readouterr().out and not any(tmp_path.iterdir())
    (file := tmp_path / "organiser-secret").write_text("stale")
    monkeypatch.setenv("JOURNAL_STREAM", f"{os.fstat(1).st_dev}:{os.fstat(1).st_ino}")
    hand_over("second")
    said = capfd.readouterr().out
    assert "second" not in said and str(file) in said
    assert (file.read_text(), stat.S_IMODE(file.stat().st_mode)) == ("second\n", 0o600)
