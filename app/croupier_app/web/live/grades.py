"""The grades: the staff's sheet with its files, and each student's own row."""

from collections.abc import Callable
from functools import partial

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response

from croupier_app.web.live.access import Route, Who, session_of
from croupier_app.web.live.bodies import Form
from croupier_app.web.live.caching import Cache
from croupier_app.web.live.context import Context, go_to, saved_as
from croupier_app.web.rendering import for_spreadsheets
from croupier_tournaments.competition.accounts.sessions import Session
from croupier_tournaments.competition.competition import Phase
from croupier_tournaments.competition.errors import NotAllowedError
from croupier_tournaments.competition.grading.files import (
    Gradebook,
    for_canvas,
    for_moodle,
    graded_items,
    grades_csv,
)
from croupier_tournaments.competition.grading.past import past_grades_of
from croupier_tournaments.competition.grading.points import MAX_POINTS, Rule, points_in, save_rule
from croupier_tournaments.competition.grading.sheet import GradeRow, GradeSheet
from croupier_tournaments.results.standings import Standings, standings

_PAGE = "/organiser/grades"
_RULE_SIZE = 1 << 20  # The form's field names include milestones' names, which may be long.


class GradePages:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._competition = competition = context.competition
        self._final = Cache(
            lambda: standings(competition.store, competition.final),
            lambda: None,
            lambda: competition.result_changes,
        )

    def routes(self) -> list[Route]:
        set_rule = self._context.signed_form(self._set_rule, _RULE_SIZE, _PAGE)
        return [
            Route("/grade", self._own, Who.SIGNED_IN),
            Route(_PAGE, self._sheet, Who.STAFF),
            Route(f"{_PAGE}.csv", self._full_file, Who.STAFF),
            Route(f"{_PAGE}/canvas.csv", partial(self._file, "canvas", for_canvas), Who.STAFF),
            Route(f"{_PAGE}/moodle.csv", partial(self._file, "moodle", for_moodle), Who.STAFF),
            Route(f"{_PAGE}/rule", set_rule, Who.ORGANISER, methods=["POST"]),
        ]

    @property
    def _title(self) -> str:
        """A gradebook matches columns by heading, so a season must not reuse an earlier one's."""
        name, season = self._competition.file.name, self._competition.season
        return f"{name} season {season}" if season > 1 else name

    async def _own(self, request: Request) -> Response:
        """Only the session decides whose grade is shown, so nobody can ask for someone else's."""
        if (session := session_of(request)).staff:
            return go_to(_PAGE)
        over = self._competition.phase is Phase.FINISHED
        final = await self._final.current() if over else None
        return await run_in_threadpool(self._own_page, session, final)

    def _own_page(self, session: Session, final: Standings | None) -> Response:
        sheet = GradeSheet(self._competition, for_staff=False, final=final)
        grade, earlier = (
            sheet.grade_of(session.team),
            past_grades_of(self._competition.store, session),
        )
        return self._context.page(
            "own_grade", session=session, sheet=sheet, grade=grade, earlier=earlier
        )

    def _sheet(self, request: Request) -> Response:
        name = self._title
        rows = (sheet := GradeSheet(self._competition, for_staff=True)).rows()
        return self._context.signed_page(
            request,
            "grades",
            sheet=sheet,
            rows=rows,
            graded=graded_items(rows),
            canvas=for_canvas(name, rows),
            moodle=for_moodle(name, rows),
            max_points=MAX_POINTS,
        )

    def _full_file(self, request: Request) -> Response:
        sheet = for_spreadsheets(grades_csv(self._competition))
        return Response(sheet, 200, saved_as("grades.csv"), "text/csv")

    def _file(
        self, system: str, make: Callable[[str, list[GradeRow]], Gradebook], request: Request
    ) -> Response:
        rows = GradeSheet(self._competition, for_staff=True).rows()
        if not graded_items(rows):
            raise NotAllowedError("No student has points yet. Set the points on the grades page.")
        text = make(self._title, rows).text
        return Response(text, 200, saved_as(f"{system}.csv"), "text/csv")

    def _set_rule(self, request: Request, form: Form) -> None:
        names = [milestone.name for milestone in self._competition.file.milestones]
        milestones = {name: points_in(form[f"pass {name}"]) for name in names}
        first, last = points_in(form["first"]), points_in(form["last"])
        save_rule(self._competition.store, Rule(milestones, first, last, bool(form["doubt"])))
