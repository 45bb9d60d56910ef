"""Grades: each student's results and points, and their export to the school's systems."""
