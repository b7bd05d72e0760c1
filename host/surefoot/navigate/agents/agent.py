"""What every agent is given and must do. Terrains and actions are indices from 0."""

from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np

from surefoot.arrays import Floats
from surefoot.geometry import Outcome, Pose
from surefoot.navigate.course import Course
from surefoot.navigate.planning.grid import Grid
from surefoot.navigate.planning.sweeps import ENDED
from surefoot.navigate.rewards import Ending


class Step(NamedTuple):
    pose: Pose
    terrain: int
    action: int
    outcome: Outcome
    next_pose: Pose
    ending: Ending | None


class ValueMap(NamedTuple):
    values: Floats  # [row, col]; NaN where the episode has ended
    extent: tuple[float, float, float, float]  # least and greatest x, then y
    meaning: str

    @classmethod
    def over(cls, grid: Grid, values: Floats, meaning: str = "expected return") -> "ValueMap":
        return cls(
            np.where(grid.terrain == ENDED, np.nan, values.max(axis=0)), grid.extent, meaning
        )


class Agent(ABC):
    def __init__(self, course: Course, actions: int, rng: np.random.Generator) -> None:
        self.course, self.actions, self.rng = course, actions, rng

    @abstractmethod
    def choose(self, pose: Pose, terrain: int) -> int:
        """Return an action for an allowed pose."""

    @abstractmethod
    def learn(self, step: Step) -> None: ...

    def inherit(self, step: Step) -> None:
        """Learn from a step that was made elsewhere, and is told as if it had been made here."""
        self.learn(step)

    @abstractmethod
    def value_map(self) -> ValueMap:
        """Return values that reflect every step so far, without changing later choices."""

    def best_of(self, worths: Floats) -> int:
        """Return the best action, breaking ties at random."""
        best = worths.max()
        return int(self.rng.choice(np.flatnonzero(worths >= best - 1e-6 * abs(best))))
