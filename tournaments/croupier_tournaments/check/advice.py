"""Finds the exception in a bot's output, and gives advice for common mistakes."""

import re
import sys
from itertools import pairwise
from pathlib import Path, PurePosixPath

from croupier.text import printable
from croupier_server.program import Program

_MAX_LINE = 300
_FRAME = re.compile(r'^  File "(?P<file>.*)", line', re.MULTILINE)
# A Python traceback's last frame, its indented source, and the exception.
_PYTHON_ERROR = re.compile(
    r'^  File "(?P<file>.*)", line (?P<line>\d+).*\n'
    r'(?P<source>(?:  (?!File ").*\n)*)(?P<error>\S.*)',
    re.MULTILINE,
)
# The last error of a program in Go, Rust, Java, Node, C++ or Perl.
_OTHER_ERROR = re.compile(
    r"^(panic: .*|thread '.*panicked at .*\n?.*|Exception in thread .*|\w*Error\b.*: .*"
    r"|  what\(\): .*|.* at \S+ line \d+.*)",
    re.MULTILINE,
)
_NOTEBOOK = re.compile(
    r"^\s*(%+\w|!\w)|get_ipython|name 'display'|'(IPython|google\.colab)|\"execution_count\"",
    re.MULTILINE,
)
# How Python refuses a source file in a legacy encoding, or in UTF-16.
_NOT_UTF8 = re.compile(
    r"(Syntax|Value)Error: .*(Non-UTF-8|'utf-8' codec can't|null bytes|encoding problem"
    r"|unknown encoding|invalid or missing encoding)"
)
_SDK = "croupier", "croupier_bot", "google", "grpc", "h2", "hpack", "hyperframe", "numpy"
_NEEDED = sys.stdlib_module_names.union(_SDK)


def exception_line(message: str, log_tail: str = "") -> str:
    """The last line of the exception in a fault's message, or else in its log. Empty if none."""
    for text in (message, log_tail):
        found = [each["error"] for each in _PYTHON_ERROR.finditer(text)]
        if found := found or _OTHER_ERROR.findall(text):
            return " ".join(printable(found[-1][:_MAX_LINE]).split())
    return ""


def headline(message: str, log_tail: str = "") -> str:
    """One line for a fault or a failure to start."""
    first = printable(message.strip().partition("\n")[0][:_MAX_LINE])
    return exception_line(message) or _after(exception_line(log_tail), first)


def explained(message: str, log_tail: str = "", program: Program | None = None) -> str:
    """The exception's last line, the fault's message, and the advice for it if there is any."""
    fix = advice(message, log_tail, program)
    lines = [exception_line(message, log_tail), message.rstrip(), fix and f"Fix: {fix}"]
    return printable("\n".join(dict.fromkeys(filter(None, lines))))


def _after(exception: str, message: str) -> str:
    return f"{exception} ({message})" if exception else message


def advice(message: str, log_tail: str = "", program: Program | None = None) -> str:
    """Advice for a known mistake, or else "". With the program, the advice can be more exact."""
    trace = message if exception_line(message) else log_tail
    error = exception_line(trace)
    if "Read-only file system" in (error or trace):
        return (
            "In the sandbox a bot's folder is read-only. Write under /tmp, which is emptied when "
            "the bot ends, or print to the log."
        )
    if _NOT_UTF8.search(error):
        return f"Save {_unreadable_file(trace)} as UTF-8: choose that encoding in your editor."
    frames = list(_PYTHON_ERROR.finditer(trace))
    if not frames:
        return ""
    last, kind = frames[-1], error.partition(":")[0]
    if _NOTEBOOK.search(last["source"] + error):
        return (
            f"Line {last['line']} of {last['file']} is left over from a notebook. A bot is a plain "
            "Python file: remove lines that start with % or !, and calls of get_ipython or display."
        )
    if kind in ("SyntaxError", "IndentationError", "TabError"):
        return f"Python cannot read line {last['line']} of {last['file']}: mend the syntax there."
    if name := _shadowed([frame["file"] for frame in _FRAME.finditer(trace)], error, program):
        return f"Rename your {name}.py: it hides the module {name} from all that import it."
    if missing := re.match(r"ModuleNotFoundError: No module named '([\w.]+)'", error):
        return _missing_module(missing[1], program)
    if kind == "FileNotFoundError":
        return (
            "A bot runs in its own folder, so name its data from there. A lone Python file is "
            "entered alone: to bring other files, enter the folder, with a bot.toml."
        )
    if kind == "UnicodeDecodeError":
        return (
            f"Line {last['line']} of {last['file']} reads a file that is in another encoding. Save "
            'that file as UTF-8, or open it with its own encoding=, or with "rb" if it is not text.'
        )
    if kind == "EOFError" and "input(" in last["source"] and not _is_stdio(program):
        return 'A bot that plays by lines of JSON needs protocol = "stdio". Others get no input.'
    return ""


def _unreadable_file(trace: str) -> str:
    """The file with a bad encoding, in words.

    Python's error message names the file if it is a script. An imported module appears in the last
    frame of the traceback, or not at all.
    """
    if script := re.search(r" in file (.+) on line", trace):
        return script[1]
    frames = list(_PYTHON_ERROR.finditer(trace))
    if frames and re.match(r"\s*(import|from) ", frames[-1]["source"]):
        return f"the module that line {frames[-1]['line']} of {frames[-1]['file']} imports"
    return frames[-1]["file"] if frames else "the bot's Python file"


def _is_stdio(program: Program | None) -> bool:
    return program is not None and program.protocol == "stdio"


def _shadowed(files: list[str], error: str, program: Program | None) -> str | None:
    """The name of a library module that an author's file of the same name hides, if any.

    The signs are that a library runs the author's file, or fails to find a name in it.
    """
    paths = list(map(PurePosixPath, files))
    suspects = [path for caller, path in pairwise(paths) if _is_library(caller)]
    suspects += map(PurePosixPath, re.findall(r"^ImportError: .*\((.+\.py)\)", error))
    names = [path.stem for path in suspects if not _is_library(path)]
    for name in re.findall(r"'(\w+)' (?:has no attribute|is not a package)", error):
        if any((home / f"{name}.py").exists() for home in _homes(program)):
            names.append(name)
    return next((name for name in names if name in _NEEDED), None)


def _is_library(path: PurePosixPath) -> bool:
    return bool(re.search(r"/lib(64)?/python|-packages/|/croupier(_bot|/v1)?/\w+\.py", str(path)))


def _homes(program: Program | None) -> list[Path]:
    if not (program and program.folder):
        return []
    return [(program.folder / word).parent for word in program.command if word.endswith(".py")]


def _missing_module(module: str, program: Program | None) -> str:
    if module.startswith(("croupier_solver", "croupier_bot.house")):
        return "A competition's sandbox has neither the house bots nor the solver."
    if module == "croupier_bot":
        return 'Start the bot with plain "python", which Croupier takes as the one with the SDK.'
    name = module.partition(".")[0]
    here = "install its package into the Python that runs Croupier"
    sandbox = (
        "the sandbox's image lacks it, and requirements.txt is not installed: do without, or ask "
        "the organiser for croupier images build --pip PACKAGE"
    )
    if program is None:
        return f"If {name} is your own file, enter its folder. Else {here}; or {sandbox}."
    otherwise = sandbox if program.image else f"{here}; requirements.txt is not installed for you"
    return f"If {name} is your own file, enter the folder that holds it. Otherwise {otherwise}."
