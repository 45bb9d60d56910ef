"""The host's one queue of background work. It is in the database, so a kill loses no job."""

import threading
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from sqlalchemy import Connection, delete, insert, select, update

from croupier_tournaments.store import Store
from croupier_tournaments.store.schema.competition import jobs


class Job(NamedTuple):
    id: int
    kind: str
    subject: int
    """The id of what the job is about: an upload for a build, a bout for a trial, and so on."""
    failures: int


def enqueue(connection: Connection, kind: str, subject: int) -> None:
    """Adds a job within the caller's transaction, unless the queue already has that job."""
    if not connection.scalar(select(jobs.c.id).filter_by(kind=kind, subject=subject)):
        connection.execute(insert(jobs).values(kind=kind, subject=subject, failures=0))


class JobQueue:
    """Thread-safe. A job stays in the queue until it is finished."""

    def __init__(self, store: Store) -> None:
        self._store, self._lock = store, threading.Lock()
        self.running: defaultdict[str, set[int]] = defaultdict(set)
        """By kind, the subjects of the jobs that threads have taken."""

    def add(self, kind: str, subject: int = 0) -> None:
        with self._store.writing() as connection:
            enqueue(connection, kind, subject)

    def waiting(self, kind: str) -> list[Job]:
        """The oldest comes first, except that a job that has failed goes behind the others."""
        query = select(jobs).filter_by(kind=kind).order_by(jobs.c.failures, jobs.c.id)
        with self._store.reading() as connection:
            return list(map(Job._make, connection.execute(query)))

    @contextmanager
    def take(self, kind: str) -> Iterator[Job | None]:
        """Gives the next job that no other thread has taken, if there is one."""
        with self._lock:
            running = self.running[kind]
            if job := next((j for j in self.waiting(kind) if j.subject not in running), None):
                running.add(job.subject)
        try:
            yield job
        finally:
            if job:
                with self._lock:  # so that no thread takes a job from a list that is out of date
                    running.remove(job.subject)

    def finish(self, job: Job) -> None:
        with self._store.writing() as connection:
            connection.execute(delete(jobs).filter_by(id=job.id))

    def count_failure(self, job: Job) -> None:
        with self._store.writing() as connection:
            connection.execute(update(jobs).filter_by(id=job.id).values(failures=job.failures + 1))
