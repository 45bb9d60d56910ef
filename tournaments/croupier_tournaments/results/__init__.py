"""What is derived from stored games: standings, ratings, exports, proofs and reviews."""
