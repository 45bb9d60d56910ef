"""The routes that get a newcomer started: the guide to entering, the kits and the wheel."""

import json

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response

from croupier.clock import Clock
from croupier.dice import Deal
from croupier.game import Game
from croupier.rules import Rules
from croupier_app.web.commands import flags_for, installing
from croupier_app.web.live.access import (
    Route,
    Who,
)
from croupier_app.web.live.context import Context, saved_as, site_url
from croupier_app.web.wheel import wheel, wheel_name, zipped
from croupier_server.terms import Terms
from croupier_tournaments.competition.uploads import MAX_WAITING
from croupier_tournaments.kits.files import LANGUAGES, kit_files
from croupier_tournaments.submissions.unpack import members

_KIT = "my-bot"


class GuidePages:
    def __init__(self, context: Context) -> None:
        self._context = context
        wheel()  # Build and cache the wheel now, since a checkout may change while the host runs.

    def routes(self) -> list[Route]:
        return [
            Route("/enter", self._how_to_enter, Who.ANYONE),
            Route("/turn", self._turn, Who.ANYONE),
            Route("/kits/{language}.zip", self._kit, Who.ANYONE),
            Route("/install.txt", _requirements, Who.ANYONE),
            Route(f"/install/{wheel_name()}", _wheel, Who.ANYONE),
        ]

    def _how_to_enter(self, request: Request) -> Response:
        final = self._context.competition.final
        sandbox = self._context.supervisor.sandbox
        return self._context.page(
            "enter",
            site=site_url(request),
            installing=installing(site_url(request)),
            flags=flags_for(final.rules, final.clock),
            kits=[kit for kit in LANGUAGES if not sandbox or kit in sandbox],
            sandbox=sandbox,
            checking=self._context.supervisor.builders[0].checking,
            archives=members,
            most_waiting=MAX_WAITING,
        )

    def _turn(self, request: Request) -> Response:
        final = self._context.competition.final
        return self._context.page("turn", example=_example(final.rules, final.clock))

    def _kit(self, request: Request) -> Response:
        if (language := request.path_params["language"]) not in LANGUAGES:
            raise HTTPException(404, "There is no kit in that language.")
        final, site = self._context.competition.final, site_url(request)
        files = kit_files(language, _KIT, Terms(final.rules, final.clock))
        readme = files["README.md"].decode().replace("SITE/install.txt", f"{site}/install.txt")
        files["README.md"] = readme.replace("--to SITE", f"--to {site}").encode()
        archive = zipped({f"{_KIT}/{name}": content for name, content in files.items()})
        return Response(archive, 200, saved_as(f"{language}-kit.zip"), "application/zip")


def _example(rules: Rules, clock: Clock) -> dict[str, str]:
    """The fields of an example turn from mid-game, each as JSON. No tournament uses its dice."""
    game, turns = Game(rules, Deal(bytes(32))), []
    while not game.state.over:
        turns.append(turn := game.state.turn(clock.move + clock.bank))
        game.play(max(turn.legal, key=lambda move: (not move.stop, move.count)))
    later = turns[len(turns) // 3 :]
    fields = next((turn for turn in later if any(map(any, turn.board))), later[0]).to_json()
    return {name: json.dumps(value) for name, value in fields.items()}


def _requirements(request: Request) -> Response:
    """install.txt is a fixed URL that points to the wheel, whose name changes with the code."""
    line = f"{site_url(request)}/install/{wheel_name()}\n"
    return PlainTextResponse(line, headers={"Cache-Control": "no-store"})


def _wheel(request: Request) -> Response:
    return Response(wheel(), 200, saved_as(wheel_name()), "application/zip")
