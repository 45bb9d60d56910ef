"""Standings for a spreadsheet."""

import csv
import io
from dataclasses import astuple, fields

from croupier.text import spreadsheet_cell
from croupier_tournaments.results.standings import Standing, Standings


def standings_csv(standings: Standings) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(field.name for field in fields(Standing))
    for row in standings.rows:
        writer.writerow(spreadsheet_cell(c) if isinstance(c, str) else c for c in astuple(row))
    return text.getvalue()
