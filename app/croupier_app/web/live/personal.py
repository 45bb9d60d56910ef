"""The routes to personal links: a member's own, the students', and the assistants'."""

import csv
import io
from base64 import b64encode
from collections.abc import Sequence
from typing import NamedTuple

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from croupier.errors import InputError
from croupier.text import spreadsheet_cell
from croupier_app.web.live.access import Route, Who, session_of
from croupier_app.web.live.bodies import Form
from croupier_app.web.live.context import Context, go_to, id_in, site_url
from croupier_app.web.rendering import for_spreadsheets
from croupier_tournaments.competition.accounts.members import Member

_LINKS, _STAFF = "/organiser/links", "/organiser/staff"


class _Letter(NamedTuple):
    """A row of the file for a mail merge."""

    name: str
    identity: str
    team: str
    link: str
    secret: str


class PersonalPages:
    def __init__(self, context: Context) -> None:
        self._context, self._competition = context, context.competition

    def routes(self) -> list[Route]:
        posted = self._context.signed_form
        forms = {
            _LINKS: posted(self._issue, back=_LINKS),
            _LINKS + "/{id}": posted(self._reset, back=_LINKS),
            _STAFF: posted(self._appoint, back=_STAFF),
            _STAFF + "/{id}/remove": posted(self._dismiss, back=_STAFF),
        }
        renew = posted(self._renew, back="/account")
        return [
            Route("/account", self._account, Who.SIGNED_IN),
            Route("/account/secret", renew, Who.SIGNED_IN, methods=["POST"]),
            Route(_LINKS, self._links, Who.STAFF),
            Route(_STAFF, self._staff, Who.STAFF),
            *(Route(path, form, Who.ORGANISER, methods=["POST"]) for path, form in forms.items()),
        ]

    def _account(self, request: Request) -> Response:
        if not (session := session_of(request)).member:
            return go_to("/team")
        return self._page(request, "account", member=session.member)

    def _renew(self, request: Request, form: Form) -> Response | None:
        if not (session := session_of(request)).member:
            return None
        secret = self._competition.credentials.renew_own(session, form["token"])
        return self._context.page("own_secret", secret=secret, site=site_url(request))

    def _links(self, request: Request) -> Response:
        teams, students = self._competition.teams, self._competition.members.students()
        held = self._competition.credentials.held()
        return self._page(
            request,
            "links",
            students=students,
            lacking=sum(not held[member.id].secret for member in students),
            teams={team.id: team for team in teams.all()},
            locked=teams.without_secret(),
            site=site_url(request),
        )

    def _staff(self, request: Request) -> Response:
        present = [member for member in self._competition.members.all() if not member.dropped]
        assistants = [member for member in present if member.role == "assistant"]
        return self._page(request, "staff", assistants=assistants)

    def _issue(self, request: Request, form: Form) -> Response:
        students = self._competition.members.students()
        return self._letters(request, form, students, form["reset"] == "yes")

    def _reset(self, request: Request, form: Form) -> Response:
        member = self._competition.members.get(id_in(request))
        if not member or member.dropped:
            raise HTTPException(404, "There is no such member.")
        return self._letters(request, form, [member], reset=True)

    def _appoint(self, request: Request, form: Form) -> Response:
        assistant = self._competition.members.add(form["identity"], form["name"], role="assistant")
        return self._letters(request, form, [assistant], reset=False)

    def _dismiss(self, request: Request, form: Form) -> None:
        member = self._competition.members.get(id_in(request))
        if not member or member.role != "assistant":
            raise HTTPException(404, "There is no such assistant.")
        self._competition.members.drop(member)

    def _letters(
        self, request: Request, form: Form, people: Sequence[Member], reset: bool
    ) -> Response:
        if not (secrets := self._competition.credentials.issue(people, form["token"], reset)):
            raise InputError("No link was made: everyone concerned has one already.")
        teams = {team.id: team.name for team in self._competition.teams.all()}
        # A browser sends nothing after the "#", so the secret reaches no log and no Referer.
        start = f"{site_url(request)}/sign-in#"
        letters = [
            _Letter(each.name, each.identity, teams.get(each.team_id or 0, ""), start + key, key)
            for each in people
            if (key := secrets.get(each.id))
        ]
        sheet = io.StringIO()
        csv.writer(sheet).writerows([_Letter._fields, *(map(spreadsheet_cell, r) for r in letters)])
        return self._context.page(
            "new_links",
            letters=letters,
            csv=b64encode(for_spreadsheets(sheet.getvalue())).decode(),
            back=_STAFF if people[0].role == "assistant" else _LINKS,
        )

    def _page(self, request: Request, template: str, **more: object) -> Response:
        held = self._competition.credentials.held()
        return self._context.signed_page(request, template, held=held, **more)
