"""Makes a tournament's secret public, which closes it to further play."""

from croupier.errors import InputError, option
from croupier_tournaments.store import Store, Tournament


def reveal(store: Store, tournament: Tournament, unfinished: bool = False) -> Tournament:
    store.refuse_open_competition(tournament)  # before the claim, which its host may hold
    with store.claim(tournament.name):
        counted = [stage for stage in store.stages(tournament) if stage.position is not None]
        if not (unfinished or tournament.revealed or all(stage.finished for stage in counted)):
            raise InputError(
                f'"{tournament.name}" has games to play, and cannot play them once its secret is '
                f"known. Run it to its end, or give {option('unfinished')}."
            )
        return store.reveal(tournament)
