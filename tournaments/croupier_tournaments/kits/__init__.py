"""What an author starts from: a bot in each language, and a first tournament."""
