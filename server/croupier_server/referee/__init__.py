"""Joins games, transports and launchers: a lane for each bot, and a watch on its clock."""
