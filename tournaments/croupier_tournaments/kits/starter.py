"""A first tournament, for `croupier init`."""

from pathlib import Path

from croupier.errors import InputError
from croupier_tournaments.kits.files import kit_files

_TOURNAMENT = """\
name = "first"
rules = "standard"        # or "single-throw", "classic"
seats = 2                 # 2 to 5
deals = 100               # for each table; each deal is played once per seat rotation

[clock]                   # seconds
startup = 10.0
move = 0.1                # allowance for each decision
bank = 1.0                # reserve for overruns

[[bots]]
name = "mine"
command = ["python", "bot.py"]
# When its code changes, or a file that its code reads, the next run plays its games again.

[[bots]]
name = "random"
house = "random"

[[bots]]
name = "greedy"
house = "greedy"
"""


def write_starter(folder: Path) -> None:
    """Writes tournament.toml and bot.py, and overwrites neither."""
    files = {
        folder / "tournament.toml": _TOURNAMENT.encode(),
        folder / "bot.py": kit_files("python", "mine")["bot.py"],
    }
    try:
        if taken := next((path for path in files if path.exists()), None):
            raise InputError(f"{taken} already exists: choose an empty folder")
        folder.mkdir(parents=True, exist_ok=True)
        for path, content in files.items():
            path.write_bytes(content)
    except OSError as error:
        raise InputError(f"cannot write {error.filename}: {error.strerror}") from None
