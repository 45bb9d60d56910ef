"""Leads someone back to where they were, after a sign-in or a refused form."""

import re
from urllib.parse import quote, unquote

from starlette.requests import Request
from starlette.responses import Response

from croupier_app.web.live.access import Route
from croupier_app.web.live.context import go_to
from croupier_tournaments.competition.accounts.actors import Actor

_WANTED, _WANTED_SECONDS = "croupier-wanted", 900


def to_sign_in(request: Request) -> Response:
    """Redirects to the sign-in page. A cookie remembers where to return: the page that was
    requested, or the page from which a form was sent."""
    unsent = request.method == "POST" and request.scope["path"] != "/sign-out"
    response = go_to("/sign-in?unsent" if unsent else "/sign-in")
    wanted = form_page(request) if unsent else request.scope["path"]
    if "live" not in request.query_params:
        value = quote(wanted, safe="")
        response.set_cookie(_WANTED, value, _WANTED_SECONDS, path="/sign-in", httponly=True)
    return response


def from_sign_in(request: Request, actor: Actor) -> Response:
    """Redirects to the page that `to_sign_in` remembered, if it is a page of this site that the
    actor may see, and otherwise to the actor's home page."""
    wanted = unquote(request.cookies.get(_WANTED, ""))
    route = _page_at(request, wanted)
    theirs = route and route.who.admits(actor) and wanted != "/team"
    response = go_to(wanted if theirs else "/organiser" if actor.staff else "/team")
    if wanted:
        response.delete_cookie(_WANTED, "/sign-in")
    return response


def form_page(request: Request) -> str:
    """The path of the page from which a form was sent, or "" if no link can lead there."""
    found = re.match(r"https?://[^/]+(/[^?#]*)", request.headers.get("Referer", ""))
    return found[1] if request.method == "POST" and found and _page_at(request, found[1]) else ""


def _page_at(request: Request, path: str) -> Route | None:
    if re.fullmatch(r"(/[\w.-]+)+/?", path):
        for route in request.app.routes:
            if isinstance(route, Route) and route.shows(path):
                return route
    return None
