"""What a worker hands back: packed games and their sums. It imports no database."""
