"""The routes at which a team makes challenges and sees their results. See also `bouts`."""

from starlette.requests import Request
from starlette.responses import Response

from croupier_app.web.live.access import Route, Who
from croupier_app.web.live.bodies import Form
from croupier_app.web.live.context import Context, number_in
from croupier_tournaments.competition import challenges

_PAGE = "/teams/{id}/challenges"
_SHOWN = 100


class ChallengePages:
    def __init__(self, context: Context) -> None:
        self._context, self._competition = context, context.competition

    def routes(self) -> list[Route]:
        posted = self._context.signed_form(self._challenge, back=_PAGE)
        return [
            Route(_PAGE, self._page, Who.TEAM_OR_STAFF),
            Route(_PAGE, posted, Who.TEAM, ["POST"]),
        ]

    def _page(self, request: Request) -> Response:
        competition, team = self._competition, self._context.own_team_in(request)
        return self._context.signed_page(
            request,
            "challenges",
            team=team,
            obstacle=challenges.obstacle(competition, team),
            left=challenges.left_today(competition, team),
            versions=challenges.versions_of(competition, team),
            playing=[each.id for each in competition.uploads.chosen(team)],
            rivals=challenges.rivals_of(competition, team),
            wanted=request.query_params.get("rival", ""),
            bouts=competition.bouts.challenges_of(team, _SHOWN)[::-1],
            queue=[job.subject for job in competition.jobs.waiting(challenges.KIND)],
            running=competition.jobs.running[challenges.KIND],
        )

    def _challenge(self, request: Request, form: Form) -> None:
        team, seats = self._context.own_team_in(request), self._competition.file.seats
        names = [form[f"rival-{number}"] for number in range(1, seats)]
        challenges.challenge(self._competition, team, number_in(form["upload"]), names, form.key)
