"""One bot's moves as rows of a table. The rows hold its notes, so only its author may see them."""

import csv
import json
from collections.abc import Iterable, Iterator
from typing import Any, TextIO

from croupier import Move
from croupier.record import game_id
from croupier.replay import narrate
from croupier.text import printable, spreadsheet_cell
from croupier.v1.match_pb2 import GameRecord
from croupier_tournaments.results.analysis import Measure, choices_in
from croupier_tournaments.results.mistakes import kind_of

_POSITION = ("roll", "board", "prizes", "held", "money")


def move_rows(
    records: Iterable[GameRecord], bot: str, measure: Measure | None
) -> Iterator[dict[str, Any]]:
    """A row for each move that the bot made itself. Without a `measure`, rows have no loss."""
    for record in records:
        seat = record.seats[:].index(bot)
        choices = (
            {each.number: each for each in choices_in(record, seat, measure)} if measure else {}
        )
        for _, step in narrate(record):
            if step.turn.seat != seat or step.forced:
                continue
            row = {"game": game_id(record), "move": step.number, "round": step.turn.round}
            row |= {"seat": seat, **step.move._asdict(), "note": step.note}
            if measure:
                choice = choices.get(step.number)  # None if the move had no alternative
                loss, best = (choice.loss, choice.best) if choice else (0.0, step.move)
                kind = kind_of(step.turn, step.move, best).key if loss > measure.slight else ""
                row |= {"loss": loss, "mistake": kind}
                row |= {f"best_{key}": each for key, each in zip(Move._fields, best, strict=True)}
            row["win_share"] = (seat in record.winners) / max(1, len(record.winners))
            yield row | {name: getattr(step.turn, name) for name in _POSITION}


def write_csv(rows: Iterable[dict[str, Any]], file: TextIO) -> None:
    """Each field of the position, such as the board, is written as JSON in one cell."""
    writer = csv.writer(file, lineterminator="\n")
    for number, row in enumerate(rows):
        if not number:
            writer.writerow(row)
        note = printable(row["note"])
        cells = row | {name: json.dumps(row[name]) for name in _POSITION}
        cells["note"] = note if _is_number(note) else spreadsheet_cell(note)
        writer.writerow(cells.values())


def _is_number(text: str) -> bool:
    """A negative number is not escaped as a spreadsheet formula, so pandas still reads a number."""
    try:
        float(text)
    except ValueError:
        return False
    return True
