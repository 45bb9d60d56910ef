"""The staff's forms. Each has the same effect when it is sent twice as when it is sent once."""

from datetime import datetime

from starlette.requests import Request
from starlette.responses import Response

from croupier.errors import errors_in
from croupier_app.web.live.access import (
    Route,
    Who,
    session_of,
)
from croupier_app.web.live.bodies import Form
from croupier_app.web.live.context import Context, id_in
from croupier_tournaments.competition.competition import Competition
from croupier_tournaments.competition.errors import NotAllowedError
from croupier_tournaments.competition.times import moment, placed

_TEXT_SIZE = 1 << 20


class Controls:
    def __init__(self, context: Context) -> None:
        self._context, self._competition = context, context.competition

    def routes(self) -> list[Route]:
        posted, team = self._context.signed_form, "/organiser/teams/{id}"
        size = self._competition.file.uploads.size
        actions = {
            Who.STAFF: {
                "teams/{id}/extension": posted(self._extend, back=team),
                "teams/{id}/uploads": posted(self._upload, size, team),
            },
            Who.ORGANISER: {
                "pause": posted(self._pause),
                "deadline": posted(self._move_deadline),
                "final": posted(self._start_final),
                "publish": posted(lambda *_: self._competition.publish()),
                "announcements": posted(self._announce, _TEXT_SIZE),
                "announcements/{id}/withdraw": posted(self._withdraw),
                "teams/{id}/disqualify": posted(self._disqualify),
                "teams/{id}/secret": posted(self._reset_secret),
                "teams/{id}/remove": posted(self._remove),
                "teams/{id}/rename": posted(self._rename, back=team),
            },
        }
        return [
            Route(f"/organiser/{path}", act, who, methods=["POST"])
            for who, theirs in actions.items()
            for path, act in theirs.items()
        ]

    def _pause(self, request: Request, form: Form) -> None:
        self._competition.pause(form["paused"] == "yes")

    def _move_deadline(self, request: Request, form: Form) -> None:
        self._competition.deadline.move(deadline_in(form, self._competition))

    def _extend(self, request: Request, form: Form) -> None:
        until = deadline_in(form, self._competition)
        self._competition.deadline.extend(self._context.team_in(request), until)

    def _start_final(self, request: Request, form: Form) -> None:
        if not self._competition.freeze(by_organiser=True):
            raise NotAllowedError(
                "The final can start once the deadline and all extensions have passed, and the "
                "last uploads are built."
            )

    def _announce(self, request: Request, form: Form) -> None:
        self._competition.journal.announce(form["text"], form.key)

    def _withdraw(self, request: Request, form: Form) -> None:
        self._competition.journal.withdraw(id_in(request))

    def _disqualify(self, request: Request, form: Form) -> None:
        self._competition.disqualify(self._context.team_in(request), form["disqualified"] == "yes")

    def _rename(self, request: Request, form: Form) -> None:
        self._competition.rename(self._context.team_in(request), form["name"])

    def _remove(self, request: Request, form: Form) -> None:
        if team := self._competition.teams.get(id_in(request)):
            self._competition.remove(team)

    def _upload(self, request: Request, form: Form) -> None:
        team, uploads = self._context.team_in(request), self._competition.uploads
        uploads.add(team, form.upload(), label=form["label"], form=form.key, by=session_of(request))

    def _reset_secret(self, request: Request, form: Form) -> Response:
        team = self._context.team_in(request)
        secret = self._competition.teams.reset_secret(team, form["token"])
        return self._context.page("secret", team=team, secret=secret, back="/organiser")


def deadline_in(form: Form, competition: Competition) -> datetime | None:
    """The form's deadline, or None if the field is empty."""
    with errors_in("The deadline"):
        return placed(moment(form["deadline"]), competition.file.zone) if form["deadline"] else None
