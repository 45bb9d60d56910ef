"""Ends a season that has finished and starts the next, in one transaction."""

import time
from collections.abc import Mapping
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import func, insert, select, update

from croupier.rules import CLASSIC
from croupier_server.program import Program
from croupier_tournaments.competition.accounts.teams import is_team
from croupier_tournaments.competition.competition import Competition, Phase
from croupier_tournaments.competition.deadline import require_ahead
from croupier_tournaments.competition.errors import NotAllowedError
from croupier_tournaments.competition.grading.files import grades_csv
from croupier_tournaments.competition.grading.past import grades_to_save
from croupier_tournaments.competition.in_force import Chosen, for_open_season
from croupier_tournaments.competition.journal import record
from croupier_tournaments.competition.seasons import Winner, winners_on
from croupier_tournaments.competition.setup import champion_program
from croupier_tournaments.competition.uploads import carry_over
from croupier_tournaments.results.podium import podium
from croupier_tournaments.results.public import PublicResults
from croupier_tournaments.results.saved import rows_to_save
from croupier_tournaments.store.schema.competition import competitions, teams, uploads
from croupier_tournaments.store.schema.seasons import own_grades, past_seasons, saved_results
from croupier_tournaments.store.tournaments import insert_tournament

MAX_CHAMPIONS = 10


class NextSeason(NamedTuple):
    """What the organiser asks for."""

    number: int
    rules: Mapping[str, Any] = {}
    """Keys of the file, such as `rules` and `seats`. Omitted keys keep the file's value."""
    deadline: datetime | None = None
    carry_versions: bool = True
    champions: int = 0
    """The champions of this many of the latest seasons play on the ladder, as baselines."""


def obstacle(competition: Competition) -> str:
    """Why the next season cannot start now, or "" if it can."""
    if competition.phase is not Phase.FINISHED:
        return "The next season can start once this one's final is played and its results are out."
    if competition.bouts.unplayed():
        resume = " Resume the games first." * competition.paused
        return f"The next season can start once the matches that are waiting are played.{resume}"
    return ""


def start_season(competition: Competition, wanted: NextSeason) -> list[int]:
    """Does nothing if that season has started already. Returns the seasons whose champions were
    asked for and cannot play, because no uploaded bot won them."""
    with competition.lock:
        if wanted.number <= competition.season:
            return []
        if wanted.number > competition.season + 1:
            raise NotAllowedError(f"The next season is number {competition.season + 1}.")
        if reason := obstacle(competition):
            raise NotAllowedError(reason)
        require_ahead(wanted.deadline)
        rules = {**wanted.rules, **({"deck": None} if wanted.rules.get("rules") == CLASSIC else {})}
        chosen = Chosen.of(competition.written, rules, [])
        for_open_season(competition.written, chosen, time.time(), f"Season {wanted.number}")
        saved, winners = _results(competition)
        champions, left_out = _champions(competition, winners, min(wanted.champions, MAX_CHAMPIONS))
        _switch(competition, wanted, chosen._replace(champions=(*champions,)), saved, winners)
        competition.load_season(champions)
        return left_out


def _results(competition: Competition) -> tuple[list[dict[str, object]], list[Winner]]:
    """The rows that save the season's results, and its podium."""
    store = competition.store
    saved = rows_to_save(PublicResults(store, competition.ladder), None)
    places = podium((final := PublicResults(store, competition.final)).standings, is_team)
    return saved + rows_to_save(final, places), winners_on(places)


def _champions(
    competition: Competition, latest: list[Winner], most: int
) -> tuple[dict[int, Program], list[int]]:
    """The champions that can play, by season, and the seasons whose champion cannot. A bot that won
    several seasons is entered once, for its last win."""
    podiums = [*(season.winners for season in competition.past_seasons), latest]
    seasons, left_out = {}, []
    for number, winners in list(enumerate(podiums, 1))[max(0, len(podiums) - most) :]:
        if program := champion_program(competition.store, competition.written, winners):
            seasons[program.version] = number, program
        else:
            left_out.append(number)
    return dict(sorted(seasons.values())), left_out


def _switch(
    competition: Competition,
    wanted: NextSeason,
    chosen: Chosen,
    saved: list[dict[str, object]],
    winners: list[Winner],
) -> None:
    written, grades = competition.written, grades_csv(competition)
    own, terms = grades_to_save(competition), for_open_season(written, chosen, None).terms()
    barred = {team.id for team in competition.teams.all() if team.disqualified}
    playing = [each for each in competition.uploads.chosen() if each.team_id not in barred]
    with competition.store.writing() as connection:
        old = connection.execute(select(competitions)).one()
        ended = {key: getattr(old, key) for key in ("ladder_id", "final_id", "started", "finished")}
        ended |= {"number": competition.season, "winners": winners, "grades": grades}
        ended["last_upload"] = connection.scalar(select(func.max(uploads.c.id))) or 0
        connection.execute(insert(past_seasons).values(ended))
        connection.execute(insert(saved_results), saved)
        if own:
            connection.execute(insert(own_grades), own)
        final, ladder = (
            insert_tournament(connection, f"{written.name} {part}", terms.rules, terms.clock)
            for part in ("final", "ladder")
        )
        connection.execute(
            update(competitions).values(
                ladder_id=ladder.id,
                final_id=final.id,
                started=time.time(),
                frozen=None,
                finished=None,
                deadline=wanted.deadline and wanted.deadline.timestamp(),
                file_deadline=written.closes and written.closes.timestamp(),
                chosen=chosen._asdict(),
            )
        )
        connection.execute(update(teams).values(extension=None))
        for upload in playing if wanted.carry_versions else ():
            carry_over(connection, upload)
        versions = "with" if wanted.carry_versions else "without"
        record(connection, f"Started season {wanted.number}, {versions} the playing versions")
