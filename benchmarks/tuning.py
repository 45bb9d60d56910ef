"""`croupier tune` at its defaults, on the guide's bot, and on one that ignores its parameters."""

import json
import re
import time
from pathlib import Path

from common import croupier, judge, print_machine, print_table, scratch

GUIDE = (Path(__file__).parents[1] / "docs" / "writing-a-bot.md").read_text(encoding="utf-8")
MOST_SECONDS = 300


def main() -> None:
    section = GUIDE.partition("## Parameters")[2]
    [source, *_] = re.findall(r"```python\n(.*?)```", section, re.DOTALL)
    [tables] = re.findall(r"<<'END'\n(.*?)END", section, re.DOTALL)
    deaf = source.replace("self.params", '{"spite": 1, "margin": 0, "cost": 10}')
    print_machine()
    rows, tuned, seconds = [], {}, {}
    with scratch() as folder:
        for name, code in (("poorly set", source), ("ignores them", deaf)):
            croupier(folder, "new", name)
            (folder / name / "bot.py").write_text(code)
            with (folder / name / "bot.toml").open("a") as manifest:
                manifest.write(tables)
            began = time.perf_counter()
            said = croupier(folder, "tune", name, "--against", "greedy", "--format", "json")
            tuned[name], seconds[name] = json.loads(said), time.perf_counter() - began
            gain = "{elo:+.0f} ({elo_low:+.0f} to {elo_high:+.0f})".format_map(tuned[name])
            rows.append([name, f"{seconds[name]:.0f}", gain, tuned[name]["verdict"]])
    print_table("Three parameters", ["Bot", "Seconds", "Gain (Elo)", "Verdict"], rows)
    judge(
        {
            "a stronger bot": tuned["poorly set"]["verdict"] == "stronger",
            f"in under {MOST_SECONDS} s": seconds["poorly set"] < MOST_SECONDS,
            "no gain from nothing": tuned["ignores them"]["verdict"] == "not stronger",
        }
    )


if __name__ == "__main__":
    main()
