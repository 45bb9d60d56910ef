"""How a failed step is worded: the cause first, then what to mend, then the end of the log."""

import json

from croupier.rules import Rules
from croupier.text import printable
from croupier.v1 import game_pb2
from croupier.wire import fault_name
from croupier_server.launchers.base import Exit
from croupier_server.program import Program
from croupier_server.referee.launched_lane import EXIT_SECONDS
from croupier_server.referee.self_play import Finding
from croupier_tournaments.check.advice import advice, exception_line
from croupier_tournaments.check.step import Step

_LOG_LINES = 15
_FIXES = {
    "starts": "Check the command, and that the bot dials CROUPIER_ADDRESS and sends a Hello with "
    "CROUPIER_TOKEN before any slow set-up.",
    "handshake": "Send Hello with CROUPIER_TOKEN and protocol 1, wait for Welcome, set up within "
    "the start-up time, then send Ready.",
    "batches": "The bot played games one at a time, but not many at once. Keep each game's state "
    "apart by its id, answer each turn once, and send the moves that you have every 10 ms or so.",
    "timing": "Think less for each move, and do slow set-up before Ready. If the tournament's "
    "clock is longer, check with that clock.",
    "limits": "Use less memory or fewer processes.",
    "clean exit": "Exit with status 0 when the stream ends with OK.",
}
_STDIO_FIXES = _FIXES | {
    "starts": "Check the command, and that the bot keeps reading lines until its input ends.",
    "handshake": "Answer each line with one line of JSON, and flush it.",
    "batches": "The bot played games one at a time, but not many at once. Keep each game's state "
    "apart by its id, and answer the lines in order, flushing each answer.",
    "clean exit": "Exit with status 0 when the input ends. No game depends on it.",
}
_PLAY_FIXES = {
    game_pb2.FAULT_KIND_EXCEPTION: "Mend the code that failed in this position.",
    game_pb2.FAULT_KIND_ILLEGAL_MOVE: "Answer with one of the turn's legal moves.",
    game_pb2.FAULT_KIND_PROTOCOL_ERROR: "Answer each open turn once, and send nothing else.",
    game_pb2.FAULT_KIND_NO_START: "Make the bot's set-up work for these rules.",
}
_CRASH_FIX = "Keep the bot running until it has no more games; its log may say why it ended."
_SET_UP_FIX = "Mend the code that raised this, which runs before the first game."
_NO_RUN_FIX = (
    "A Python bot's last line is run(Mine), with its own class, and nothing before it may wait or "
    'end the program. One that plays by lines of JSON needs protocol = "stdio".'
)
_IN_A_BATCH = "It may be a rare one; or games that are open at once share something that changes."
# These faults fail a step of their own, whichever step was being tried.
OWN_STEPS = {
    game_pb2.FAULT_KIND_TIMEOUT: "timing",
    game_pb2.FAULT_KIND_RESOURCE_LIMIT: "limits",
}


def described(rules: Rules) -> str:
    options = [option for option in ("pass_leftovers", "neutral_dice") if getattr(rules, option)]
    return " with ".join([f"{rules.seats} seats", *options])


def failed_start(program: Program, finding: Finding, reached: bool) -> Step:
    kind, message = finding.offence
    name = OWN_STEPS.get(kind, "handshake" if reached else "starts")
    python = any("python" in word for word in program.command[:1])
    fix = _fixes(program)[name]
    if kind not in OWN_STEPS and exception_line(message, finding.log_tail):
        fix = _SET_UP_FIX
    elif name == "starts" and python and program.protocol != "stdio":
        fix = _NO_RUN_FIX
    return _failed(name, program, f"the bot {message}", finding, fix)


def failed_play(program: Program, step: str, rules: Rules, finding: Finding) -> Step:
    """`step` is the step that was being tried. A fault in OWN_STEPS fails its own step instead."""
    kind, message = finding.offence
    # A bot that times out only in a batch is keeping its answers until the batch's end.
    kept_back = step == "batches" and kind == game_pb2.FAULT_KIND_TIMEOUT and not finding.turn
    name = step if kept_back else OWN_STEPS.get(kind, step)
    problem = f"{fault_name(kind)} in {rules.name}, {described(rules)}: {message.rstrip()}"
    if finding.turn:
        problem += f"\nPosition: {json.dumps(finding.turn.to_json())}"
    fix = _fixes(program).get(name) or _PLAY_FIXES.get(kind, _CRASH_FIX)
    if name == "batches" and kind in (
        game_pb2.FAULT_KIND_EXCEPTION,
        game_pb2.FAULT_KIND_ILLEGAL_MOVE,
    ):
        fix = f"{_PLAY_FIXES[kind]} {_IN_A_BATCH}"
    elif name == "batches" and finding.turn:
        fix += " Or this position is a rare one that the bot gets wrong."
    return _failed(name, program, problem, finding, fix)


def bad_exit(program: Program, exit: Exit | None, log_tail: str) -> Step:
    """A stdio bot gets only a warning, as a simple read loop often fails at the end of input."""
    ending = exit.reason if exit else f"did not exit within {EXIT_SECONDS:g} s"
    problem, fix = f"after its last game the bot {ending}", _fixes(program)["clean exit"]
    harmless = program.protocol == "stdio" and not (exit and exit.over_limit)
    detail = _detail(exception_line(log_tail), problem, fix, log_tail)
    return Step("clean exit", harmless, detail, warning=harmless)


def _fixes(program: Program) -> dict[str, str]:
    return _STDIO_FIXES if program.protocol == "stdio" else _FIXES


def _failed(name: str, program: Program, problem: str, finding: Finding, fix: str) -> Step:
    kind, message = finding.offence
    # The log's exception is evidence only if the bot ended. A live bot may just have printed it.
    ended = kind in (game_pb2.FAULT_KIND_CRASH, game_pb2.FAULT_KIND_NO_START)
    evidence = finding.log_tail if ended else ""
    fix = advice(message, evidence, program) or fix
    repeated = kind == game_pb2.FAULT_KIND_EXCEPTION and finding.log_tail.endswith(message)
    log_tail = finding.log_tail.removesuffix(message) if repeated else finding.log_tail
    return Step(name, False, _detail(exception_line(message, evidence), problem, fix, log_tail))


def _detail(exception: str, problem: str, fix: str, log_tail: str) -> str:
    lines = log_tail.splitlines()[-_LOG_LINES:]
    log = ["The end of its log:", *(f"  {line}" for line in lines)] if lines else []
    return printable("\n".join(filter(None, [exception, problem, f"Fix: {fix}", *log])))
