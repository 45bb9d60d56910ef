"""The sole right to play a tournament, held as a lock that ends with the process."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from sqlalchemy import Connection, Engine, func, select, text
from sqlalchemy.exc import DBAPIError

from croupier.errors import CroupierError

_SECONDS_BETWEEN_CHECKS = 0.5
_NEVER_IDLE_OUT = text(  # the setting is new in PostgreSQL 14
    "SELECT set_config(name, '0', false) FROM pg_settings WHERE name = 'idle_session_timeout'"
)


class ClaimedError(CroupierError):
    """Another process has the claim."""


@contextmanager
def file_claim(path: Path, refusal: str) -> Iterator[None]:
    from filelock import FileLock, Timeout  # slow to import, and only a writer needs it

    try:
        held = FileLock(path, blocking=False, thread_local=False).acquire()
    except Timeout:
        raise ClaimedError(refusal) from None
    with held:
        try:
            yield
        finally:
            path.unlink(missing_ok=True)


class AdvisoryClaim:
    """A PostgreSQL advisory lock. It ends with its connection, so a thread retakes a lost lock."""

    def __init__(self, engine: Engine, key: int, refusal: str) -> None:
        self._engine, self._key, self._refusal = engine, key, refusal
        self._connection: Connection | None = None
        self._taken_by_another = False
        self._lock = threading.Lock()
        self._ended = threading.Event()

    @contextmanager
    def held(self) -> Iterator[None]:
        self.confirm()
        watcher = threading.Thread(target=self._watch, name="croupier-claim", daemon=True)
        watcher.start()
        try:
            yield
        finally:
            self._ended.set()
            watcher.join()
            self._hang_up()

    def confirm(self) -> None:
        """Retakes a lost lock. Once another process has taken it, always raises ClaimedError."""
        with self._lock:
            if self._connection:
                with suppress(DBAPIError):
                    self._connection.execute(select(1))
                    return
                self._hang_up()
                self._refusal += ": the connection was lost, and another process took over"
            self._taken_by_another = self._taken_by_another or not self._take()
            if self._taken_by_another:
                raise ClaimedError(self._refusal)

    def _take(self) -> bool:
        self._connection = self._engine.connect().execution_options(isolation_level="AUTOCOMMIT")
        taken = False
        try:
            self._connection.execute(_NEVER_IDLE_OUT)
            taken = bool(self._connection.scalar(select(func.pg_try_advisory_lock(self._key))))
        finally:
            if not taken:
                self._hang_up()
        return taken

    def _watch(self) -> None:
        while not self._ended.wait(_SECONDS_BETWEEN_CHECKS):
            with suppress(DBAPIError, ClaimedError):  # The next write reports the failure.
                self.confirm()

    def _hang_up(self) -> None:
        connection, self._connection = self._connection, None
        if connection:
            with suppress(DBAPIError):
                # Unlock explicitly, because the server is slow to notice a closed connection.
                if not connection.invalidated:
                    connection.execute(select(func.pg_advisory_unlock_all()))
            connection.invalidate()
            connection.close()
