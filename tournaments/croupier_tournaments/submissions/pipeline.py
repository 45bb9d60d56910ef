"""Takes a submission in: unpack, build, check, register."""

from dataclasses import dataclass, field, replace

from croupier.clock import Clock
from croupier.errors import InputError
from croupier.rules import Rules
from croupier.text import clean_name, printable
from croupier_server.launchers.docker.engine import engine
from croupier_server.terms import Limits, Terms
from croupier_tournaments.check.step import Step
from croupier_tournaments.check.steps import check
from croupier_tournaments.config.game import GameSection, game_table
from croupier_tournaments.store.database import Database
from croupier_tournaments.submissions.build.building import built, frozen
from croupier_tournaments.submissions.build_command import BuildError
from croupier_tournaments.submissions.images.lookup import MissingImageError, sandbox_by_choice
from croupier_tournaments.submissions.registry import Registry
from croupier_tournaments.submissions.submission import Submission
from croupier_tournaments.submissions.unpack.content import Content
from croupier_tournaments.submissions.unpack.reading import BotFiles, label_of, origin_of, read_bot


@dataclass(frozen=True)
class Intake:
    """The terms on which submissions are built and checked."""

    clock: Clock = field(default_factory=Clock)
    limits: Limits = field(default_factory=Limits)
    rules: Rules | None = None
    """None to check under every rule set and number of seats."""
    sandbox: bool = True
    build_seconds: float | None = None
    house_bots: bool = True
    """Whether the sandbox has the house bots and the solver. A competition's does not."""


def intake_for(terms: Terms | None, sandbox: bool, build_seconds: float | None) -> Intake:
    """With `terms`, bots are checked only under those terms.

    Raises SandboxError if `sandbox` is set and this machine has no usable Docker engine.
    """
    intake = Intake(sandbox=sandbox, build_seconds=build_seconds)
    if terms:
        intake = replace(intake, clock=terms.clock, limits=terms.limits, rules=terms.rules)
    if sandbox:
        with sandbox_by_choice():
            engine()
    return intake


def submit(
    store: Database, source: BotFiles, name: str | None = None, intake: Intake | None = None
) -> Submission:
    """Blocks until the submission is recorded, accepted or not. Any thread may call this.

    `name` overrides the name in bot.toml. Only a failure of this machine or its Docker engine
    raises (CroupierError or OSError); then nothing is recorded, and the call can be repeated. A
    submission that cannot be unpacked is recorded only if `name` says whose it is.
    """
    intake = intake or Intake()
    name = None if name is None else clean_name(name)
    label = label_of(source)
    try:
        content = read_bot(source)
    except InputError as error:
        refusal = Submission(name or "", label, failed_step="unpack", problem=printable(str(error)))
        return Registry(store).record(refusal, None) if name else refusal
    manifest = content.manifest
    name = name or manifest.name
    entry = Submission(name, label, content.digest, manifest.language, origin=origin_of(source))
    return Registry(store).record(_tried(entry, content, intake), content)


def _tried(entry: Submission, content: Content, intake: Intake) -> Submission:
    try:
        bot = frozen(content, entry.name, origin=entry.name)
        program, log = built(
            bot, intake.sandbox, intake.build_seconds, house_bots=intake.house_bots
        )
    except MissingImageError as error:
        return replace(entry, failed_step="image", problem=str(error))
    except BuildError as error:
        problem = printable(error.problem)
        return replace(entry, failed_step="build", problem=problem, build_log=error.log)
    steps = tuple(check(program, intake.clock, intake.limits, rules=intake.rules))
    entry = replace(entry, build_log=log, steps=steps + _other_game(content.manifest.game, intake))
    failed = next((step for step in steps if not step.passed), None)
    return replace(entry, failed_step=failed.name, problem=failed.detail) if failed else entry


def _other_game(game: GameSection | None, intake: Intake) -> tuple[Step, ...]:
    """A warning if the author has been measuring the bot on other rules than it will play."""
    if not (game and intake.rules) or game.terms().rules == intake.rules:
        return ()
    table = game_table(intake.rules, intake.clock)
    detail = (
        f"bot.toml names {game.terms().rules.in_words}, but the bot will play "
        f"{intake.rules.in_words}\nFix: Replace the [game] table of bot.toml with this one.\n"
        + table[table.index("[game]") :].rstrip()
    )
    return (Step("game", True, detail, warning=True),)
