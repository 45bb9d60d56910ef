"""The staff's pages about the class's students, and the forms that add or change a student."""

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from croupier.errors import InputError
from croupier_app.web.live.access import Route, Who
from croupier_app.web.live.bodies import Form
from croupier_app.web.live.context import Context, go_to, id_in
from croupier_tournaments.competition.accounts.members import Member
from croupier_tournaments.competition.accounts.teams import Team

_CLASS, _STUDENT = "/organiser/class", "/organiser/class/{id}"


class ClassPages:
    def __init__(self, context: Context) -> None:
        self._context, self._competition = context, context.competition
        self._members = context.competition.members

    def routes(self) -> list[Route]:
        posted = self._context.signed_form
        forms = {
            f"{_CLASS}/students": posted(self._add, back=_CLASS),
            f"{_CLASS}/teams": posted(self._add_team, back=_CLASS),
            f"{_STUDENT}/move": posted(self._move, back=_STUDENT),
            f"{_STUDENT}/edit": posted(self._edit, back=_STUDENT),
            f"{_STUDENT}/drop": posted(self._drop, back=_STUDENT),
            f"{_STUDENT}/restore": posted(self._restore, back=_STUDENT),
        }
        return [
            *(Route(path, act, Who.ORGANISER, methods=["POST"]) for path, act in forms.items()),
            Route(_CLASS, self._class, Who.STAFF),
            Route(_STUDENT, self._student, Who.STAFF),
        ]

    def _class(self, request: Request) -> Response:
        students = [each for each in self._members.all() if each.role == "student"]
        students.sort(key=lambda each: each.label.casefold())
        return self._page(
            "class",
            request,
            students=[each for each in students if not each.dropped],
            dropped=[each for each in students if each.dropped],
            without_secret=self._competition.teams.without_secret(),
        )

    def _student(self, request: Request) -> Response:
        return self._page("student", request, student=self._student_in(request))

    def _page(self, template: str, request: Request, **more: object) -> Response:
        teams = {team.id: team for team in self._competition.teams.all()}
        return self._context.signed_page(request, template, teams=teams, **more)

    def _add(self, request: Request, form: Form) -> None:
        self._members.add(form["identity"], form["name"], self._team_in(form))

    def _add_team(self, request: Request, form: Form) -> Response:
        secret = self._competition.teams.add(form["name"], form["token"])
        team = self._competition.teams.whose(secret)
        return self._context.page("secret", team=team, secret=secret, back=_CLASS)

    def _move(self, request: Request, form: Form) -> Response:
        self._members.move(self._student_in(request), self._team_in(form))
        return go_to(_CLASS)

    def _edit(self, request: Request, form: Form) -> None:
        self._members.edit(self._student_in(request), form["identity"], form["name"])

    def _drop(self, request: Request, form: Form) -> Response:
        self._members.drop(self._student_in(request))
        return go_to(_CLASS)

    def _restore(self, request: Request, form: Form) -> None:
        self._members.restore(self._student_in(request))

    def _student_in(self, request: Request) -> Member:
        if (member := self._members.get(id_in(request))) and member.role == "student":
            return member
        raise HTTPException(404, "There is no such student.")

    def _team_in(self, form: Form) -> Team | None:
        teams = {str(team.id): team for team in self._competition.teams.all()}
        if form["team"] and form["team"] not in teams:
            raise InputError("That team has been removed. Choose another.")
        return teams.get(form["team"])
