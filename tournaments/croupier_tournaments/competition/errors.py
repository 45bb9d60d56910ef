"""Why a competition turns down a request that is well formed."""

from math import ceil

from croupier.errors import InputError


class NotAllowedError(InputError):
    pass


class TooLargeError(InputError):
    pass


class TooOftenError(InputError):
    def __init__(self, limit: str, seconds: float) -> None:
        self.seconds = ceil(seconds)
        minutes = ceil(seconds / 60)
        super().__init__(f"{limit}. Try again in {minutes} minute{'s' * (minutes != 1)}.")
