"""Runs the standalone server on a store, until a signal stops it."""

import asyncio
import signal
from collections.abc import Callable
from contextlib import ExitStack

from croupier.errors import CroupierError, option
from croupier_server.match_service.server import ServerSettings, serving
from croupier_tournaments.serve.archive import MatchArchive
from croupier_tournaments.store import Store

_CLAIM = "\nserver"  # no tournament can have this name
_LAST_CALLS_SECONDS = 5.0


def serve(setup: ServerSettings, db: str, on_listening: Callable[[str], None]) -> None:
    """Must be called from the main thread. `on_listening` gets the address to dial."""
    with Store.open(db, create=True) as store, ExitStack() as stack:
        try:
            stack.enter_context(store.claim(_CLAIM))
        except CroupierError:
            raise CroupierError(
                f"another `croupier serve` is using {store.where}: "
                f"give this one its own {option('db')}"
            ) from None
        archive = MatchArchive(store)
        archive.mark_interrupted()
        asyncio.run(_until_signalled(setup, archive, on_listening))


async def _until_signalled(
    setup: ServerSettings, archive: MatchArchive, on_listening: Callable[[str], None]
) -> None:
    signalled = asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, signalled.set)
    async with serving(setup, archive) as address:
        on_listening(address)
        await signalled.wait()
    # Let the calls that the shutdown cut off finish: gRPC prints a traceback if one is cancelled.
    if calls := asyncio.all_tasks() - {asyncio.current_task()}:
        await asyncio.wait(calls, timeout=_LAST_CALLS_SECONDS)
