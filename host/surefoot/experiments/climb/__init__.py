"""Trials of the tracked robot at an obstacle."""
