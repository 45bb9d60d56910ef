"""Drops the replays of a ladder's old versions, when the organiser has asked for it."""

from croupier_tournaments.competition.jobs import Job
from croupier_tournaments.competition.threads.base import JobThread

_PAUSE_SECONDS = 0.1  # between transactions, since SQLite gives waiting writers no turn by itself


class StorageThread(JobThread):
    def run(self, job: Job) -> None:
        store, done = self.competition.store, 0
        for games in store.drop_old_games(store.tournament_by_id(job.subject)):
            done += games
            self.activity = f"Dropping replays: {done:,} so far"
            self.stopping.wait(_PAUSE_SECONDS)
            self.checkpoint()
