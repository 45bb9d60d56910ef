"""Evidence that two bots have one origin: their files, their code and their choices."""
