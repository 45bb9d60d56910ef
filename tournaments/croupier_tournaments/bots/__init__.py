"""From what a user wrote for a bot to the program that runs it, with its version."""
