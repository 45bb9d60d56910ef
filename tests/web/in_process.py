"""A competition's site in the test's own process."""

import asyncio
from contextlib import contextmanager

import httpx

from croupier_app.web.live.site import site
from croupier_tournaments.competition.threads.supervisor import Supervisor

_NOBODY = object()


@contextmanager
def site_of(competition, supervisor=None):
    """Gives `visit(team)`, which returns that team's `get`. None is the organiser, and with no
    argument nobody is signed in. Without a supervisor, no background work is done."""
    transport = httpx.ASGITransport(site(competition, supervisor or Supervisor(competition, 1)))

    def visit(team=_NOBODY):
        cookies = {} if team is _NOBODY else {"croupier": competition.sessions.begin(team).token}
        client = httpx.AsyncClient(
            transport=transport, base_url="http://localhost", cookies=cookies
        )
        return lambda path: runner.run(client.get(path))

    with asyncio.Runner() as runner:
        yield visit
