"""The folder for cached files, all of which Croupier can rebuild."""

import os
from pathlib import Path

from platformdirs import user_cache_path


def cache_folder() -> Path:
    if chosen := os.environ.get("CROUPIER_CACHE"):
        return Path(chosen).expanduser().resolve()
    return user_cache_path("croupier").resolve()
