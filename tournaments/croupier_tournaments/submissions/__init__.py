"""Bots that come as files: reading, freezing, building and registering them."""

from croupier_tournaments.submissions.programs import (
    image_program,
    program_at,
    registered_names,
    registered_program,
    registered_programs,
)

__all__ = [
    "image_program",
    "program_at",
    "registered_names",
    "registered_program",
    "registered_programs",
]
