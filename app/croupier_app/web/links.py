"""The pages' URLs. A bot's name appears in them only as a hash, since users choose the names."""

import hashlib
from dataclasses import dataclass
from functools import lru_cache
from urllib.parse import urlencode


@lru_cache(maxsize=4096)
def slug(name: str) -> str:
    return hashlib.sha256(name.encode()).hexdigest()[:16]


@dataclass(frozen=True)
class Links:
    root: str = "/"
    """The top of the site, as seen from the page."""
    board: str = ""
    """The folder of a tournament's pages, on a site that has several."""
    suffix: str = ""

    def page(self, name: str) -> str:
        return self.file("" if name == "index" and not self.suffix else name + self.suffix)

    def bot(self, name: str) -> str:
        return self.page(f"bots/{slug(name)}")

    def game(self, id: str) -> str:
        return self.page(f"games/{id}")

    def games(self, bot: str, opponent: str | None = None, **filters: str) -> str:
        """The URL of a search of a bot's games. Only a live site has that page."""
        against = f"&opponent={slug(opponent)}" if opponent else ""
        more = f"&{urlencode(filters)}" if filters else ""
        return self.file(f"games?bot={slug(bot)}{against}{more}")

    def file(self, name: str) -> str:
        return self.root + self.board + name

    def static(self, name: str) -> str:
        return f"{self.root}static/{name}"
