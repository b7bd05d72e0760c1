"""Joins a task's devices, real or simulated, to its experiment."""
