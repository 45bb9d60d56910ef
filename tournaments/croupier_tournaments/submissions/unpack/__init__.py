"""From a folder or an archive to a bot's frozen files."""
