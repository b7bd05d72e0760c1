"""Crossings: episodes on a course with obstacles."""
