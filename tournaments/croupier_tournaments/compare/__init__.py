"""Plays paired deals until a sequential test says whether one bot is stronger than another."""
