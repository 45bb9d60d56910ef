"""The routes by which the organiser imports a class list: first a preview, then the changes."""

from base64 import b64decode, b64encode

from starlette.requests import Request
from starlette.responses import Response

from croupier.errors import InputError
from croupier_app.web.live.access import Route, Who, session_of
from croupier_app.web.live.bodies import Form
from croupier_app.web.live.context import Context, go_to
from croupier_app.web.rendering import for_spreadsheets
from croupier_tournaments.competition.rosters.choices import NO_COLUMN, Choices, QuestionError
from croupier_tournaments.competition.rosters.importing import import_roster, secrets_csv
from croupier_tournaments.competition.rosters.plan import plan_import
from croupier_tournaments.competition.rosters.sheets import ENCODINGS, MAX_SIZE
from croupier_tournaments.competition.rosters.table import Table, read_table
from croupier_tournaments.submissions.unpack.reading import Upload, label_of

_FORM_SIZE = 2 * MAX_SIZE  # the preview carries the file in base64, so that the host keeps nothing
_CLASS = "/organiser/class"


class RosterPages:
    def __init__(self, context: Context) -> None:
        self._context, self._competition = context, context.competition

    def routes(self) -> list[Route]:
        actions = {"/organiser/roster/preview": self._preview, "/organiser/roster": self._import}
        posted = self._context.signed_form
        return [
            Route(path, posted(action, _FORM_SIZE, _CLASS), Who.ORGANISER, methods=["POST"])
            for path, action in actions.items()
        ]

    def _preview(self, request: Request, form: Form, problem: str = "") -> Response:
        file, choices, teams = _file(form), _choices(form), self._competition.teams.all()
        table = plan = question = None
        try:
            table = _table(file, form)
            plan = plan_import(table, choices, self._competition.members.all(), teams)
        except InputError as error:
            question = error if isinstance(error, QuestionError) else None
            problem = str(error) if str(error).startswith("line") else f"This file {error}"
        return self._context.page(
            "roster_preview",
            session=session_of(request),
            filename=label_of(file),
            data=b64encode(file.data).decode(),
            encodings=ENCODINGS,
            encoding=form["encoding"],
            choices=choices,
            no_column=NO_COLUMN,
            table=table,
            plan=plan,
            question=question,
            problem=problem,
            teams={team.id: team for team in teams},
        )

    def _import(self, request: Request, form: Form) -> Response:
        competition, file = self._competition, _file(form)
        try:
            table, drop = _table(file, form), bool(form["drop"])
            secrets = import_roster(
                competition.store,
                competition.teams,
                table,
                _choices(form),
                form["plan"],
                drop,
                form["token"],
            )
        except InputError as error:
            return self._preview(request, form, f"Nothing was imported. {error}")
        if not secrets:
            return go_to(_CLASS)
        sheet = secrets_csv(competition.teams, competition.members, secrets)
        csv = b64encode(for_spreadsheets(sheet)).decode()
        return self._context.page("roster", secrets=secrets, csv=csv)


def _file(form: Form) -> Upload:
    try:
        carried = b64decode(form["data"])
    except ValueError:
        raise InputError("Choose the file again.") from None
    file = Upload(form["filename"], carried) if carried else form.upload()
    if len(file.data) > MAX_SIZE:
        raise InputError(f"The file is larger than the limit of {MAX_SIZE >> 20} MiB.")
    return file


def _table(file: Upload, form: Form) -> Table:
    return read_table(file.data, form["encoding"] or None, form["column"])


def _choices(form: Form) -> Choices:
    """Splitting at commas is safe: they separate the groups in a cell, so no name has a comma."""
    groups = f"{form['teams']},{form['team']}".split(",")
    return Choices(form["column"], form["identity"], form["sections"], list(filter(None, groups)))
