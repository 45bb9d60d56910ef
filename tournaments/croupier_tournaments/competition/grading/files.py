"""The grade sheet as files: a full one for the organiser, and one each for Canvas and Moodle."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from croupier.text import spreadsheet_cell
from croupier_tournaments.competition.accounts.members import Member
from croupier_tournaments.competition.competition import Competition
from croupier_tournaments.competition.grading.sheet import Grade, GradeRow, GradeSheet, Item
from croupier_tournaments.competition.rosters import columns
from croupier_tournaments.competition.rosters.columns import address_of, cell_under
from croupier_tournaments.results.standings import Standing

_FINAL = "rank", "best_rank", "worst_rank", "win_share", "rating", "rating_low", "rating_high"
_ADJUSTED = "adjusted_win_share", "adjusted_low", "adjusted_high"
_TWICE = "another row has this identity"
# Canvas takes a column with these words for one of its own totals, and ignores it.
_CANVAS_TOTAL = re.compile(r"(?:(?<=Current )|(?<=Final )|(?<=Override ))(Score|Points|Grade)")

_Cell = str | float | None


class Gradebook(NamedTuple):
    """A file that a course system imports."""

    text: str
    left_out: list[Member]
    """The students for whom the file has no row, because the system could not tell who they are."""
    key: str = ""
    """For Moodle, the heading of the column by which Moodle finds the students."""


def grades_csv(competition: Competition) -> str:
    """The class list's own columns come first."""
    sheet = GradeSheet(competition, for_staff=True)
    rows = sheet.rows()
    theirs = list({h: None for row in rows if row.student for h in row.student.cells})
    ours = ["name", "identity", "team", "status", "note"]
    for milestone in competition.file.milestones:
        baselines = dict.fromkeys(milestone.baselines)
        each = [f"{what} {name}" for what in ("against", "version of") for name in baselines]
        ours += [milestone.name, *(f"{milestone.name} {c}" for c in ["certainty", *each, "note"])]
    figures = [*_FINAL, *_ADJUSTED * competition.final.luck, "chance_first", "games"]
    ours += [f"final {column}" for column in [*figures, "ranked_by"]]
    if sheet.items:
        ours += [*(f"{item.milestone or 'final'} points" for item in sheet.items), "total points"]
    lines: list[list[_Cell]] = [[*theirs, *_distinct(ours, theirs)]]
    for student, grade, twice in rows:
        cells = student.cells if student else {}
        lines.append(
            [
                *map(cells.get, theirs),
                *((student.name, student.identity) if student else ("", "")),
                grade.team.name if grade.team else "",
                grade.status,
                "; ".join(filter(None, [grade.note, _TWICE * twice])),
                *_milestones(grade),
                *_final(grade.final, figures),
                sheet.ranked_by if grade.final else "",
                *map(_number, [*grade.points.values(), grade.total] if sheet.items else []),
            ]
        )
    return _csv(lines)


def _milestones(grade: Grade) -> Iterator[_Cell]:
    for result in grade.milestones:
        yield result.status
        yield None if result.certainty is None else round(result.certainty, 3)
        played = {bout.baseline: bout.score for bout in result.bouts}
        scores = [played.get(name) for name in dict.fromkeys(result.milestone.baselines)]
        yield from (round(s.share, 4) if s and not s.opponent_failure else None for s in scores)
        yield from (score.opponent_version if score else None for score in scores)
        yield result.reason


def _final(row: Standing | None, columns: list[str]) -> list[_Cell]:
    """A bot that was put out has a rank, and no figures that count."""
    known = {c: getattr(row, c) for c in columns if row and (c.endswith("rank") or not row.out)}
    return [(figure := known.get(column)) and round(figure, 4) for column in columns]


def for_canvas(competition_name: str, rows: list[GradeRow]) -> Gradebook:
    """Canvas wants these headings in this order, and takes any later heading for an assignment."""
    items = graded_items(rows)
    header = ["Student", "ID", "SIS User ID", "SIS Login ID", "Section"]
    lines: list[list[_Cell]] = [
        [*header, *_distinct([_title(competition_name, item) for item in items], header)],
        ["Points Possible", "", "", "", "", *(_number(item.most) for item in items)],
    ]
    left_out = []
    for student, grade, twice in rows:
        if student is None:
            continue
        ids = _canvas_id(student), _number_of(student), _login_of(student) or address_of(student)
        if twice or not (student.name or any(ids)):
            left_out.append(student)
        else:
            section = cell_under(student.cells, columns.SECTION)
            points = (_number(grade.points[item]) for item in items)
            lines.append([student.name or student.identity, *ids, section, *points])
    return Gradebook(_csv(lines), left_out)


def for_moodle(competition_name: str, rows: list[GradeRow]) -> Gradebook:
    """Moodle finds students by one column, and refuses the whole file if one cell of it is blank or
    unknown. So the file uses whichever column most students have, and leaves out the other
    students."""
    students = [(row.student, row) for row in rows if row.student]

    def having(key: Callable[[Member], str]) -> dict[int, str]:
        values = {student.id: key(student) for student, row in students if not row.twice}
        return {id: v for id, v in values.items() if v and spreadsheet_cell(v) == v}

    keys = {"Email address": address_of, "Username": _login_of, "ID number": _number_of}
    key = max(keys, key=lambda heading: len(having(keys[heading])))
    values, items, header = having(keys[key]), graded_items(rows), [key, "Full name"]
    lines: list[list[_Cell]] = [
        [*header, *_distinct([_title(competition_name, item) for item in items], header)]
    ]
    for student, row in students:
        if student.id in values:
            points = (_number(row.grade.points[item]) for item in items)
            lines.append([values[student.id], student.name, *points])
    return Gradebook(_csv(lines), [each for each, _ in students if each.id not in values], key)


def graded_items(rows: list[GradeRow]) -> list[Item]:
    """The items for which any student has points. Importing an empty column would only erase the
    grades that the school's system already has."""
    grades = [row.grade for row in rows if row.student]
    items = grades[0].points if grades else {}
    return [item for item in items if any(grade.points[item] is not None for grade in grades)]


def _title(competition_name: str, item: Item) -> str:
    """Canvas would take a number in round brackets for the id of some other assignment."""
    title = re.sub(r"\((\d+)\)", r"[\1]", f"{competition_name}: {item.name}")
    return _CANVAS_TOTAL.sub(lambda found: found[0].lower(), title)


def _canvas_id(student: Member) -> str:
    """Another system's "ID" could be the Canvas id of a different student."""
    from_canvas = {"id"} if columns.is_canvas_gradebook(student.cells) else set()
    return cell_under(student.cells, columns.CANVAS_ID | from_canvas)


def _number_of(student: Member) -> str:
    own = student.identity.isdecimal() and student.identity != _canvas_id(student)
    return cell_under(student.cells, columns.NUMBER) or student.identity * own


def _login_of(student: Member) -> str:
    other = student.identity in (address_of(student), _number_of(student), _canvas_id(student))
    return cell_under(student.cells, columns.LOGIN) or ("" if other else student.identity)


def _number(points: float | None) -> str:
    return "" if points is None else f"{points:g}"


def _distinct(ours: list[str], theirs: list[str]) -> Iterator[str]:
    """Makes each heading in `ours` unique by a prefix, since spreadsheets and course systems look a
    column up by its heading, whatever its case."""
    taken = {heading.casefold() for heading in theirs}
    for heading in ours:
        while heading.casefold() in taken:
            heading = f"croupier {heading}"
        taken.add(heading.casefold())
        yield heading


def _csv(lines: Iterable[list[_Cell]]) -> str:
    writer = csv.writer(text := io.StringIO(), lineterminator="\n")
    writer.writerows([spreadsheet_cell(c) if isinstance(c, str) else c for c in r] for r in lines)
    return text.getvalue()
