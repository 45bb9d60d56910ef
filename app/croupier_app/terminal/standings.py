"""Standings as grids in the terminal."""

import shlex
from collections import Counter, defaultdict
from itertools import islice

from croupier_app.terminal.output import note, print_grid, say
from croupier_app.terminal.words import chance, is_ahead
from croupier_tournaments.check.advice import advice, headline
from croupier_tournaments.results.by_stage import each_stage, sections
from croupier_tournaments.results.fault_reports import fault_reports
from croupier_tournaments.results.standings import Standing, Standings
from croupier_tournaments.store import Store

_HEAD_TO_HEAD = 12  # the most bots that the head-to-head grid shows


def show_standings(store: Store, standings: Standings) -> None:
    tournament, rules = standings.tournament, standings.tournament.rules
    stages = each_stage(store, standings)
    staged = sum(stage.position is not None for stage in store.stages(tournament)) > 1
    title = f"{tournament.name}: {rules.name}, {rules.seats} seats"
    if len(stages) > 1:
        say(f"{title}, {_games(standings)} in {len(stages)} stages")
        say("A bot is listed under the last stage that it reached, with its figures from there.")
    elif staged:
        say(f"{title}, stage {standings.stages[0]} alone, {_basis(standings)}\n")
    else:
        say(f"{title}, {_basis(standings)}\n")
    for section in sections(standings, stages):
        if len(section.stages) > 1:
            say("\nOut, with their figures from all stages\n")
        elif len(stages) > 1:
            say(f"\nStage {section.stages[0]}: {_basis(section)}\n")
        _show_rows(section, last=section.stages == standings.stages[-1:])
    say("\nFirst: the chance that the bot truly is the strongest.")
    if standings.adjusted:
        basis = (
            "the adjusted wins" if standings.ranked_by.startswith("adjusted") else "the real wins"
        )
        say("Adjusted: the share of wins with the dice's luck taken out.")
        say(f"Ratings, ranks and chances come from {basis}.")
    if standings.cycles:
        say("\nThe field is not transitive, so the order depends on who met whom:")
    for name, steps in standings.cycles:
        chain = "; ".join(f'"{ahead}" {is_ahead(by)} "{behind}"' for ahead, behind, by in steps)
        say(f"  {f'In stage {name}, ' * staged}{chain}.")
    if tournament.luck and any(stage.games and not stage.adjusted for stage in stages):
        what = "a stage that has them is not" if standings.adjusted else "nothing is"
        say(f"\nSome games lack their luck, so {what} adjusted: `croupier luck` adds it.")
    for stage in stages:
        if stage.games:
            _show_head_to_head(stage, staged)
    for row in standings.rows:
        if row.out:
            say(f'\nOut: "{row.name}" {row.out}. Its games do not count for the others.')
    for name, reason in standings.excluded.items():
        say(f'\nNot ranked: "{name}" ({reason})')


def _games(standings: Standings) -> str:
    return f"{standings.games:,} games{'' if standings.finished else ' so far'}"


def _basis(standings: Standings) -> str:
    return f"{_games(standings)}, ranked by {standings.ranked_by.replace('_', ' ')}"


def _show_rows(standings: Standings, last: bool) -> None:
    """The "First" column needs `last`, because only a bot in the last stage can come first."""
    adjusted = [">Adjusted", ">95% range"] * standings.adjusted
    headings = [">#", "Bot", ">Games", ">Wins", *adjusted, ">Money", ">Rating", ">95% range"]
    print_grid(
        [*headings, ">Ranks", *[">First"] * last, ">Faults", ">ms/move"],
        (_cells(row, standings.adjusted, last) for row in standings.rows),
    )


def _cells(row: Standing, adjusted: bool, last: bool) -> list[object]:
    share, low, high = row.adjusted_win_share, row.adjusted_low, row.adjusted_high
    luck = ["-", "-"] if share is None else [f"{share:.1%}", f"{low:.1%}..{high:.1%}"]
    return [
        row.rank,
        f"{row.name} (remote)" if row.remote else row.name,
        f"{row.games:,}",
        f"{row.win_share:.1%}",
        *luck * adjusted,
        f"{row.mean_money:,.0f}",
        "out" if row.out else f"{row.rating:.0f}",
        "-" if row.out else f"{row.rating_low:.0f}..{row.rating_high:.0f}",
        row.best_rank if row.best_rank == row.worst_rank else f"{row.best_rank}-{row.worst_rank}",
        *["-" if row.out else chance(row.chance_first)] * last,
        f"{row.faults:,}",
        f"{1000 * row.seconds / max(row.decisions, 1):.2f}",
    ]


def _show_head_to_head(standings: Standings, staged: bool) -> None:
    still_in = [row.name for row in standings.rows if not row.out]
    names = still_in[:_HEAD_TO_HEAD]
    top = f" of the first {len(names)}" if len(names) < len(still_in) else ""
    where = f" in stage {standings.stages[0]}" if staged else ""
    real = ", with the luck left in" if standings.adjusted else ""
    meaning = "the row's share of the games that it or the column won"
    say(f"\nHead to head{top}{where}{real}: {meaning}\n")
    rows = []
    for number, name in enumerate(names, 1):
        met = standings.head_to_head[name]
        rows.append([number, name, *(f"{met[o].score:.0%}" if o in met else "-" for o in names)])
    print_grid([">", "Bot", *(f">{number + 1}" for number in range(len(names)))], rows)


def show_faults(store: Store, standings: Standings, db_flag: str) -> None:
    staged = len(standings.stages) > 1  # A bot's row omits its faults in earlier stages.
    if not (staged or any(row.faults for row in standings.rows)):
        return
    out = {row.name for row in standings.rows if row.out}
    kinds: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for match in store.matches(standings.tournament):
        for entry, more in zip(match.lineup, match.tally.fault_kinds, strict=True):
            if more and (match.counts or (entry.current and entry.name in out)):
                kinds[entry.name] += more
    entries = {e.name: e for e in store.entries(standings.tournament) if e.current}
    if kinds:
        note("")
    where = " in all stages" if staged else ""
    for name, counts in sorted(kinds.items()):
        listed = ", ".join(f"{count:,} {kind}" for kind, count in counts.most_common())
        logs = f"croupier logs {shlex.quote(name)}{db_flag}"
        note(f'Faults of "{name}"{where}: {listed}. See: {logs}')
        for first in islice(fault_reports(store, standings.tournament, entries[name], 1), 1):
            note(f"  {headline(first.message, first.log_tail)}")
            if fix := advice(first.message, first.log_tail):
                note(f"  Fix: {fix}")
