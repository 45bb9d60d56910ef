"""Prints what importing a class list would change."""

from croupier_app.terminal.output import print_grid, say
from croupier_app.terminal.words import counted
from croupier_tournaments.competition.rosters.plan import ImportPlan, Student


def print_plan(plan: ImportPlan) -> None:
    known_by = f', known by "{plan.identity}"' if plan.identity else ""
    teams = f'{counted(len(plan.teams), "team")}, from the column "{plan.column}"'
    say(f"{counted(len(plan.students), 'student')}{known_by}")
    say(teams if plan.column else "No column names the teams, so nobody changes team.")
    if plan.teams:
        say("")
        rows = ((team.name, "new" if team.new else "exists") for team in plan.teams)
        print_grid(["Team", "Change"], rows)
    if changed := plan.of_kind("new", "back", "moved", "changed"):
        say("")
        print_grid(
            ["Student", "Identity", "Team", "Change"],
            ((each.name, each.identity, each.team or "no team", _change(each)) for each in changed),
        )
    if unchanged := plan.of_kind("unchanged"):
        say(f"\nUnchanged: {counted(len(unchanged), 'student')}")
    for member in plan.gone:
        say(f"Not in the file, and kept unless you drop them: {member.label}")
    for line, reason, row in plan.skipped:
        say(f"Skipped line {line}, which {reason}: {', '.join(filter(None, row.values()))}")


def _change(student: Student) -> str:
    moved = f" from {student.old_team or 'no team'}" if student.kind == "moved" else ""
    return "; ".join([student.kind + moved, *student.edits])
