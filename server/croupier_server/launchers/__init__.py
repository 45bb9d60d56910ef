"""Ways to run a bot's program: as a process, in a container, or at the terminal."""
