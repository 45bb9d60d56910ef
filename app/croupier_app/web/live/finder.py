"""The page on which a bot's games are found."""

from collections.abc import Callable, Collection, Mapping
from math import ceil
from urllib.parse import urlencode

from starlette.exceptions import HTTPException
from starlette.responses import HTMLResponse, Response

from croupier.errors import InputError
from croupier.record import game_id
from croupier.text import not_one_of
from croupier.wire import FAULT_KINDS
from croupier_app.web.links import slug
from croupier_app.web.rendering import render
from croupier_tournaments.competition.finder import (
    EVERY_VERSION,
    PAGE,
    RESULTS,
    Found,
    Search,
    find,
)
from croupier_tournaments.store import Store, Tournament

_FILTERS = "bot", "opponent", "result", "fault", "version"


def finder_page(
    store: Store,
    tournament: Tournament,
    surroundings: Mapping[str, object],
    query: Mapping[str, str],
    titles_of: Callable[[str], Mapping[str, str]],
) -> Response:
    """`titles_of(bot)` maps each version of the bot to the title that this visitor may see."""
    entries = store.entries(tournament)
    names = {slug(entry.name): entry.name for entry in entries}
    names = {slug(old): entry.name for entry in entries for old in entry.former_names} | names
    asked = {key: query.get(key, "") for key in _FILTERS}
    if any(asked[key] and asked[key] not in names for key in ("bot", "opponent")):
        raise HTTPException(404, "That bot has not played here.")
    bot, opponent = names.get(asked["bot"], ""), names.get(asked["opponent"], "")
    versions = [entry for entry in reversed(entries) if entry.name == bot]
    if asked["version"] not in (EVERY_VERSION, *(entry.version for entry in versions)):
        asked["version"] = ""  # The form still has a version of the bot that was chosen before.
    search = Search(
        bot,
        opponent if opponent != bot else "",
        one_of("result", asked["result"], RESULTS),
        one_of("fault", asked["fault"], ["any", *FAULT_KINDS]),
        asked["version"],
    )
    number = page_number(query)
    found = find(store, tournament, entries, search, number) if bot else Found(0, [])
    listed = {entry.name for entry in entries if entry.current} | {bot, opponent} - {""}
    page = render(
        "finder",
        **surroundings,
        bots=[(slug(name), name) for name in sorted(listed, key=str.casefold)],
        versions=versions,
        titles=titles_of(bot),
        kinds=FAULT_KINDS,
        search=search,
        found=found,
        page=number,
        pages=ceil(found.total / PAGE),
        query=urlencode({key: value for key, value in asked.items() if value}),
        game_id=game_id,
    )
    return HTMLResponse(page)


def page_number(query: Mapping[str, str]) -> int:
    if not ((written := query.get("page", "1")).isdecimal() and len(written) < 10 and int(written)):
        raise InputError("A page's number is 1 or more.")
    return int(written)


def one_of(key: str, word: str, known: Collection[str]) -> str:
    if word and word not in known:
        raise InputError(f"{key} {not_one_of(word, known)}")
    return word
