"""Standings as tables in the terminal."""

import shlex
from collections import Counter, defaultdict
from itertools import islice

from croupier_app.terminal.output import note, print_table, say
from croupier_tournaments.check.advice import advice, headline
from croupier_tournaments.results.fault_reports import fault_reports
from croupier_tournaments.results.standings import Standing, Standings
from croupier_tournaments.store import Store

_HEAD_TO_HEAD = 12  # bots


def show_standings(standings: Standings) -> None:
    tournament, rules = standings.tournament, standings.tournament.rules
    say(
        f"{tournament.name}: {rules.name}, {rules.seats} seats, {standings.games:,} games"
        f"{'' if standings.finished else ' so far'}, "
        f"ranked by {standings.ranked_by.replace('_', ' ')}\n"
    )
    staged = len(standings.stages) > 1
    adjusted = [">Adjusted", ">95% range"] * standings.adjusted
    headings = [">#", "Bot", ">Games", ">Wins", *adjusted, ">Money", ">Rating", ">95% range"]
    print_table(
        [*headings, ">Ranks", ">Faults", ">ms/move", *["Stage"] * staged],
        ([*_cells(row, standings.adjusted), *[row.stage] * staged] for row in standings.rows),
    )
    if standings.adjusted:
        say("\nAdjusted: the share of wins with the dice's luck taken out.")
    elif tournament.luck and standings.games:
        say("\nSome games lack their luck, so nothing is adjusted: `croupier luck` adds it.")
    if standings.games:
        _show_head_to_head(standings)
    for row in standings.rows:
        if row.out:
            say(f'\nOut: "{row.name}" {row.out}. Its games do not count for the others.')
    for name, reason in standings.excluded.items():
        say(f'\nNot ranked: "{name}" ({reason})')


def _cells(row: Standing, adjusted: bool) -> list[object]:
    share, low, high = row.adjusted_win_share, row.adjusted_low, row.adjusted_high
    luck = ["-", "-"] if share is None else [f"{share:.1%}", f"{low:.1%}..{high:.1%}"]
    return [
        row.rank,
        row.name,
        f"{row.games:,}",
        f"{row.win_share:.1%}",
        *luck * adjusted,
        f"{row.mean_money:,.0f}",
        "out" if row.out else f"{row.rating:.0f}",
        "-" if row.out else f"{row.rating_low:.0f}..{row.rating_high:.0f}",
        row.best_rank if row.best_rank == row.worst_rank else f"{row.best_rank}-{row.worst_rank}",
        f"{row.faults:,}",
        f"{1000 * row.seconds / max(row.decisions, 1):.2f}",
    ]


def _show_head_to_head(standings: Standings) -> None:
    still_in = [row.name for row in standings.rows if not row.out]
    names = still_in[:_HEAD_TO_HEAD]
    top = f" of the first {len(names)}" if len(names) < len(still_in) else ""
    say(f"\nHead to head{top}: the row's share of the games that it or the column won\n")
    rows = []
    for number, name in enumerate(names, 1):
        met = standings.head_to_head[name]
        rows.append([number, name, *(f"{met[o].score:.0%}" if o in met else "-" for o in names)])
    print_table([">", "Bot", *(f">{number + 1}" for number in range(len(names)))], rows)


def show_faults(store: Store, standings: Standings) -> None:
    if not any(row.faults for row in standings.rows):
        return
    out = {row.name for row in standings.rows if row.out}
    kinds: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for match in store.matches(standings.tournament):
        for entry, more in zip(match.lineup, match.tally.fault_kinds, strict=True):
            if more and (match.counts or (entry.current and entry.name in out)):
                kinds[entry.name] += more
    entries = {e.name: e for e in store.entries(standings.tournament) if e.current}
    note("")
    for name, counts in sorted(kinds.items()):
        listed = ", ".join(f"{count:,} {kind}" for kind, count in counts.most_common())
        note(f'Faults of "{name}": {listed}. See: croupier logs {shlex.quote(name)}')
        for first in islice(fault_reports(store, standings.tournament, entries[name], 1), 1):
            note(f"  {headline(first.message, first.log_tail)}")
            if fix := advice(first.message, first.log_tail):
                note(f"  Fix: {fix}")
