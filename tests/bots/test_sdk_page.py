"""Runs the bots of docs/python-sdk.md as they are printed."""

import re

import pytest

from helpers import ROOT, by_name, house, play, standings

PAGE = (ROOT / "docs" / "python-sdk.md").read_text(encoding="utf-8")


@pytest.mark.slow
def test_each_bot_beats_random_without_a_fault(tmp_path):
    files = dict(re.findall(r"```python\n# (\S+)\.py\n(.*?)```", PAGE, re.DOTALL))
    assert files.keys() == {"searcher", "wide", "oracle", "batch"}
    for name, text in files.items():
        (folder := tmp_path / name).mkdir()
        (folder / "bot.py").write_text(text, encoding="utf-8")
        bots = [{"name": name, "command": "python bot.py"}, house("random")]
        play(folder, bots, "--workers", 1, deals=12, rounds=1)
        row = by_name(standings(folder))[name]
        assert (row["games"], row["faults"]) == (24, 0)
        assert row["win_share"] > 0.7
