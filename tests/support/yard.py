"""A small simulated floor about the origin, on which a run takes a second."""

YARD = """
[course]
bounds = [{ box = [-0.5, -0.3, 0.4, 0.3] }, { box = [0.5, -0.3, 0.7, 0.3] }]  # with an island
goal = { circle = [0.15, 0.0, 0.08] }
start = [-0.25, 0.0, 0.0]
resolution = 0.01

[simulation]
floor = { surface = "carpet" }
"""
