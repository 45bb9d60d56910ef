"""Standings for a spreadsheet."""

import csv
import io
from dataclasses import MISSING, fields

from croupier.text import spreadsheet_cell
from croupier_tournaments.results.standings import Standing, Standings


def standings_csv(standings: Standings) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    records = standings.records()
    writer.writerow(
        records[0] if records else [e.name for e in fields(Standing) if e.default in (MISSING, 0)]
    )
    for record in records:
        writer.writerow(spreadsheet_cell(c) if isinstance(c, str) else c for c in record.values())
    return text.getvalue()
