"""Makes the changes that a class list asks for, once the organiser has agreed to them."""

import csv
import io
from collections.abc import Mapping

from sqlalchemy import Connection

from croupier.errors import InputError
from croupier.text import spreadsheet_cell
from croupier_tournaments.competition.accounts.members import (
    Members,
    drop_member,
    insert_member,
    members_where,
    move_member,
    restore_member,
    update_member,
)
from croupier_tournaments.competition.accounts.teams import Teams, hashed, made_by, teams_where
from croupier_tournaments.competition.journal import record, recorded
from croupier_tournaments.competition.rosters.choices import Choices
from croupier_tournaments.competition.rosters.columns import address_of
from croupier_tournaments.competition.rosters.plan import ImportPlan, Student, plan_import
from croupier_tournaments.competition.rosters.table import Table
from croupier_tournaments.store import Store


def import_roster(
    store: Store, teams: Teams, table: Table, choices: Choices, agreed: str, drop: bool, form: str
) -> dict[str, str]:
    """Makes all of the changes or none, and returns the new teams' secrets by name.

    `agreed` is the fingerprint of the plan that was shown, and `drop` says whether to drop the
    students whom the file leaves out. A `form` sent again changes nothing, and gives the same
    secrets.
    """
    key = hashed(f"roster {form} {agreed}")
    with store.writing() as connection:
        if recorded(connection, key):
            return made_by(connection, form)
        plan = plan_import(table, choices, members_where(connection), teams_where(connection))
        if plan.fingerprint != agreed:
            raise InputError("The class changed meanwhile. This is what the file would change now.")
        dropped = plan.gone if drop else []
        if plan.changes_anything or dropped:
            record(connection, _summary(plan, len(dropped)), key)
        for name in plan.new_teams:
            teams.create(connection, name, form)
        ids = {team.name: team.id for team in teams_where(connection)}
        for student in plan.students:
            _apply(connection, student, ids.get(student.team))
        for member in dropped:
            drop_member(connection, member)
        return made_by(connection, form)


def _summary(plan: ImportPlan, dropped: int) -> str:
    new, moved = len(plan.of_kind("new", "back")), len(plan.of_kind("moved"))
    changed = len(plan.of_kind("changed"))
    return (
        f"Imported a class list. Students: {new} new, {moved} moved, {changed} changed, "
        f"{dropped} dropped. New teams: {len(plan.new_teams)}"
    )


def _apply(connection: Connection, student: Student, team_id: int | None) -> None:
    if not (member := student.member):
        insert_member(connection, student.identity, student.name, student.cells, team_id)
    elif student.kind != "unchanged":
        row = {"identity": student.identity, "name": student.name, "cells": student.cells}
        restore_member(connection, member)
        update_member(connection, member := member._replace(dropped=None), **row, role="student")
        if student.edits:
            record(connection, f"Changed {member.label}: {', '.join(student.edits)}")
        move_member(connection, member, team_id)


def secrets_csv(teams: Teams, members: Members, secrets: Mapping[str, str]) -> str:
    """The teams' secrets with their members' addresses, for a mail merge."""
    writer = csv.writer(text := io.StringIO())
    writer.writerow(["team", "secret", "email"])
    for team in teams.all():
        if team.name in secrets:
            emails = "; ".join(filter(None, map(address_of, members.of(team))))
            writer.writerow(map(spreadsheet_cell, [team.name, secrets[team.name], emails]))
    return text.getvalue()
