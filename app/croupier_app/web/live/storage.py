"""The routes by which the staff see what the database holds, and the organiser drops replays."""

from starlette.requests import Request
from starlette.responses import Response

from croupier_app.web.live.access import Route, Who
from croupier_app.web.live.bodies import Form
from croupier_app.web.live.context import Context, id_in
from croupier_tournaments.competition.storage import DROP, ask_to_drop, storage


class StoragePages:
    def __init__(self, context: Context) -> None:
        self._context, self._competition = context, context.competition

    def routes(self) -> list[Route]:
        drop = self._context.signed_form(self._drop, back="/organiser/storage")
        return [
            Route("/organiser/storage", self._page, Who.STAFF),
            Route("/organiser/storage/{id}/drop", drop, Who.ORGANISER, methods=["POST"]),
        ]

    def _page(self, request: Request) -> Response:
        return self._context.signed_page(
            request,
            "storage",
            dropping={job.subject for job in self._competition.jobs.waiting(DROP)},
            storage=storage(self._competition),
        )

    def _drop(self, request: Request, form: Form) -> None:
        ask_to_drop(self._competition, id_in(request), form.key)
