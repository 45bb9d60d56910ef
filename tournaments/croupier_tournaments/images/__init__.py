"""The Docker images in which submissions are built and run: one for each language."""

from croupier_tournaments.images.lookup import MissingImageError, language_image, runnable_image

__all__ = ["MissingImageError", "language_image", "runnable_image"]
