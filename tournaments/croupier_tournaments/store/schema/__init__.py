"""Every SQL table as it is today. Each change needs a revision in migrations/versions."""
