"""Simulated arenas, cameras and robots, which stand behind the same wires as real ones."""
