"""The Docker images in which submissions are built and run: one for each language."""
