"""Judging the tracks of a library, and saving the verdicts."""
