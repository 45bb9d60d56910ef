"""Until its callers have moved to resolve.py."""

from croupier_server.program import Program
from croupier_tournaments.bots.resolve import Resolver, program_at
from croupier_tournaments.store.database import Database

__all__ = ["program_at", "registered_programs"]


def registered_programs(store: Database, sandbox: str | None = None) -> list[Program]:
    return Resolver(lambda: store, sandbox).all_registered()
