"""What a tuning has measured so far.

A search that is given the same scores takes the same path. So an interrupted tuning goes on by
starting again, and reading these scores instead of playing their games.
"""

import hashlib
import json
import secrets
from collections.abc import Callable
from contextlib import suppress

from croupier.cache import cache_folder


class Checkpoint:
    """Scores saved in the cache. A file in the bot's folder would change the bot's version."""

    def __init__(self, identity: str, seed: int | None) -> None:
        name = hashlib.sha256(ascii((identity, seed)).encode()).hexdigest()[:32]
        self._file = cache_folder() / "tuning" / f"{name}.json"
        self.seed = secrets.randbits(62) if seed is None else seed
        self.adjusted: bool | None = None
        """Whether the scores are luck-adjusted. The first measurement decides this for the rest."""
        self._scores: dict[str, float] = {}
        with suppress(FileNotFoundError, ValueError):
            self.seed, self.adjusted, self._scores = json.loads(self._file.read_bytes())

    def __len__(self) -> int:
        return len(self._scores)

    def score(self, question: str, measure: Callable[[], float]) -> float:
        if question not in self._scores:
            self._scores[question] = measure()
            self._file.parent.mkdir(parents=True, exist_ok=True)
            draft = self._file.with_suffix(".new")
            draft.write_text(json.dumps([self.seed, self.adjusted, self._scores]))
            draft.replace(self._file)
        return self._scores[question]

    def delete(self) -> None:
        self._file.unlink(missing_ok=True)
