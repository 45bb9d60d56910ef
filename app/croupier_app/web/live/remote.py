"""The routes to a team's remote bot."""

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from croupier_app.web.live.access import Route, Who, session_of
from croupier_app.web.live.bodies import Form
from croupier_app.web.live.context import Action, Context, Endpoint, number_in
from croupier_server.program import is_remote
from croupier_server.referee.guest_lane import games_at_once
from croupier_tournaments.competition import team_data
from croupier_tournaments.competition.accounts.throttle import Throttle
from croupier_tournaments.competition.remote_bots import RemoteBots
from croupier_tournaments.competition.threads.lobby import LobbyThread

_PAGE = "/teams/{id}/remote"


class RemotePages:
    def __init__(self, context: Context) -> None:
        self._context, self._competition = context, context.competition
        self._bots = RemoteBots(context.competition)
        self._changes = Throttle(30, 60, "new tokens and versions", whose="for one team")

    def routes(self) -> list[Route]:
        return [
            Route(_PAGE, self._page, Who.TEAM_OR_STAFF),
            Route(f"{_PAGE}/token", self._posted(self._make_token), Who.TEAM, ["POST"]),
            Route(f"{_PAGE}/version", self._posted(self._next_version), Who.TEAM, ["POST"]),
            Route(f"{_PAGE}/stop", self._posted(self._stop), Who.TEAM, ["POST"]),
            Route(f"{_PAGE}/revoke", self._posted(self._revoke), Who.TEAM_OR_STAFF, ["POST"]),
        ]

    @property
    def _lobby(self) -> LobbyThread:
        if lobby := self._context.supervisor.lobby:
            return lobby
        raise HTTPException(404, "This competition has no remote bots.")

    def _posted(self, action: Action) -> Endpoint:
        return self._context.signed_form(action, back=_PAGE)

    def _page(self, request: Request) -> Response:
        competition, store = self._competition, self._competition.store
        team, lobby = self._context.own_team_in(request), self._lobby
        bot, parts = self._bots.of(team), {"final": competition.final, "ladder": competition.ladder}
        if session_of(request).team and competition.results_held:
            del parts["final"]
        entries = {
            part: [e for e in store.entries(each) if e.name in team.names and is_remote(e.version)]
            for part, each in parts.items()
        }
        return self._context.signed_page(
            request,
            "remote",
            team=team,
            bot=bot,
            leaving=team.name in lobby.leaving,
            address=self._address(request),
            games_at_once=games_at_once(competition.file.terms()),
            earlier=entries["ladder"][::-1],
            showings=[
                team_data.showing(store, part, parts[part], entry)
                for part, its in entries.items()
                for entry in its
                if bot and entry.version == bot.program.version
            ],
        )

    def _make_token(self, request: Request, form: Form) -> Response:
        team, address = self._context.own_team_in(request), self._address(request)
        self._changes.count(str(team.id))
        token = self._bots.make_token(team, form.key)
        return self._context.page("remote_token", team=team, token=token, address=address)

    def _next_version(self, request: Request, form: Form) -> None:
        team = self._context.own_team_in(request)
        self._changes.count(str(team.id))
        self._bots.next_version(team, number_in(form["version"]))

    def _stop(self, request: Request, form: Form) -> None:
        self._lobby.let_leave(self._context.own_team_in(request))

    def _revoke(self, request: Request, form: Form) -> None:
        self._bots.revoke(self._context.own_team_in(request), form.key)

    def _address(self, request: Request) -> str:
        """Behind a TLS proxy, bots dial the site itself. Otherwise they dial the host's port."""
        url, port = request.url, self._lobby.address.rpartition(":")[2]
        machine = f"[{url.hostname}]" if ":" in (url.hostname or "") else url.hostname
        return f"tls://{machine}:{url.port or 443}" if url.is_secure else f"{machine}:{port}"
