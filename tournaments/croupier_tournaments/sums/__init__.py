"""What a worker hands back: packed games and their sums. No database library is imported here."""
