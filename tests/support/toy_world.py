"""Random courses and robots with no camera or wire, driven through `Navigator` as a user would."""

import math
from dataclasses import dataclass

import numpy as np

from surefoot.navigate import Course

RESOLUTION = 0.003
Y, X = (np.mgrid[:480, :640] + 0.5) * RESOLUTION
LAYOUTS = ("passage", "strip", "ledge", "slalom", "corner")


def box(x0, y0, x1, y1):
    return (x0 <= X) & (x1 > X) & (y0 <= Y) & (y1 > Y)


@dataclass
class Ground:
    reach: float = 1.0  # share of the move that is made
    noise: float = 0.03  # of the move's size
    veer: float = 0.0  # radians in a stride
    sticking: float = 0.0  # chance of hardly moving
    kick: float = 0.0  # chance of a large slip


@dataclass
class ToyWorld:
    course: Course
    start: tuple
    moves: dict
    grounds: dict
    rng: np.random.Generator
    sag: float = 0.0  # share of the gain lost in 600 steps
    steps: int = 0

    def step(self, pose, action):
        rng, (x, y, heading) = self.rng, pose
        ground = self.grounds[int(self.course.terrain[int(y / RESOLUTION), int(x / RESOLUTION)])]
        stride = max(abs(move[0]) for move in self.moves.values())
        ahead, turn = self.moves[action]
        gain = ground.reach * (1 - self.sag * min(self.steps / 600, 1))
        gain *= rng.uniform(0, 0.3) if rng.random() < ground.sticking else 1
        noise = ground.noise * (3 if rng.random() < ground.kick else 1) * rng.standard_normal(3)
        size = abs(ahead) + 0.2 * stride
        turn = turn * gain + ground.veer * ahead / stride
        turn += noise[2] * (abs(turn) + abs(ahead) / stride)
        ahead, left = ahead * gain + noise[0] * size, noise[1] * size * 0.7
        cos, sin = math.cos(heading + turn / 2), math.sin(heading + turn / 2)
        self.steps += 1
        return x + cos * ahead - sin * left, y + sin * ahead + cos * left, heading + turn

    def ending(self, pose, next_pose):
        """Judged by dense samples along the move, so as to share nothing with the product."""
        cols, rows = np.floor(np.linspace(pose[:2], next_pose[:2], 400).T / RESOLUTION).astype(int)
        on_array = rows.min() >= 0 and cols.min() >= 0 and rows.max() < 480 and cols.max() < 640
        if not (on_array and self.course.allowed[rows, cols].all()):
            return "out"
        return "goal" if self.course.goal[rows[-1], cols[-1]] else None

    def episode(self, navigator, limit=300):
        pose = tuple(np.add(self.start, self.rng.normal(0, (0.01, 0.01, 0.05))))
        for count in range(1, limit + 1):
            action = navigator.act(pose)
            next_pose = self.step(pose, action)
            navigator.observe(pose, action, next_pose)
            if end := self.ending(pose, next_pose):
                return end, count
            pose = next_pose
        return "limit", limit


def layout(name, rng):
    """Return the allowed mask, the goal mask, and the start's position."""
    allowed, width = box(0.05, 0.05, 1.87, 1.39), rng.uniform(0.13, 0.22)
    if name == "passage":
        allowed &= (X < 1.3) | (abs(Y - 1.1) < width / 2)
        return allowed, allowed & box(1.66, 0, 1.81, 2), (0.3, 0.35)
    if name == "strip":
        allowed &= ~box(0.95, 0, 0.95 + rng.uniform(0.004, 0.02), 1.39 - 1.5 * width)
        return allowed, np.hypot(X - 1.25, Y - 0.25) < 0.08, (0.7, 0.25)
    if name == "ledge":
        allowed &= ~box(0.6, 0.05 + width, 1.35, 2)
        return allowed, np.hypot(X - 1.65, Y - 1.2) < 0.08, (0.25, 1.1)
    if name == "slalom":
        allowed &= ~box(0.55, 0, 0.68, 1.0) & ~box(1.2, 0.44, 1.33, 2)
        return allowed, np.hypot(X - 1.65, Y - 1.2) < 0.1, (0.2, 0.2)
    return allowed, box(1.72, 1.24, 1.84, 1.36), (0.15, 0.15)


def random_world(seed):
    rng = np.random.default_rng([seed, 7])
    allowed, goal, start = layout(LAYOUTS[seed % len(LAYOUTS)], rng)
    stride, swing = rng.uniform(0.05, 0.14), rng.uniform(0.3, 0.8)
    moves = [
        {"a": (0, swing), "b": (stride, 0), "c": (0, -swing)},
        {"a": (stride / 4, swing), "b": (stride, 0), "c": (stride / 4, -swing)},
        {"a": (0, swing), "b": (stride, 0), "c": (0, -swing), "d": (-stride / 2, 0)},
    ][rng.choice(3, p=(0.5, 0.3, 0.2))]
    count = rng.integers(2, 5)
    centres = rng.uniform((0, 0), (1.92, 1.44), (count + 2, 2))
    terrain = np.argmin([np.hypot(X - x, Y - y) for x, y in centres], axis=0) % count
    grounds = {
        label: Ground(*rng.uniform((0.55, 0.08, -0.15, 0, 0), (1.25, 0.22, 0.15, 0.25, 0.08)))
        for label in range(count)
    }
    grounds[int(terrain[goal][0])] = Ground(noise=rng.uniform(0.02, 0.06))
    course = Course(terrain, allowed, goal, RESOLUTION)
    heading = rng.uniform(-math.pi, math.pi)
    return ToyWorld(course, (*start, heading), moves, grounds, rng, sag=rng.choice([0, 0.3]))
