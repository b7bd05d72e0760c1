"""The base class of the built-in agents, and a wrapper that checks a plug-in agent."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from surefoot.arrays import Floats
from surefoot.geometry import Displacement, Pose, outcome_between
from surefoot.navigate.course import Course
from surefoot.navigate.learned_map import LearnedMap
from surefoot.navigate.planning.grid import Grid
from surefoot.navigate.planning.sweeps import ENDED
from surefoot.navigate.rewards import Ending
from surefoot.plugins import Plugin


class Transition(NamedTuple):
    pose: Pose
    terrain: int
    action: int
    outcome: Displacement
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
    """A built-in agent. Subclasses implement `choose` and `learn`, on indices and not names."""

    chosen_value = 0.0  # of the last action chosen, if the agent keeps it

    def __init__(self, course: Course, actions: Sequence[Any], seed: int) -> None:
        self.course = self._given_course = course  # `course` may be narrowed later
        self.actions, self.action_count = tuple(actions), len(actions)
        self.rng = np.random.default_rng(seed)

    def act(self, pose: Pose) -> Any:
        """Return the name of the action to take from an allowed pose."""
        return self.actions[self.choose(pose, self._terrain_index(pose))]

    def observe(self, pose: Pose, action: Any, next_pose: Pose) -> None:
        self.learn(self.transition(pose, action, next_pose))

    def transition(self, pose: Pose, action: Any, next_pose: Pose) -> Transition:
        """Return a step as the `Transition` that `learn` takes."""
        on_course = self._given_course.nearest_allowed(pose)
        return Transition(
            on_course,
            self._terrain_index(on_course),
            self.actions.index(action),
            outcome_between(pose, next_pose),
            next_pose,
            self._given_course.ending(on_course, next_pose),
        )

    @abstractmethod
    def choose(self, pose: Pose, terrain: int) -> int:
        """Return an action for an allowed pose."""

    @abstractmethod
    def learn(self, step: Transition) -> None: ...

    def note(self, step: Transition) -> None:
        """Take note of a step that is not to be learned from."""

    def ignore_places(self) -> None:
        """Take all ground to be alike, wherever it is. Most agents go by terrain alone anyway."""

    def inherit(self, step: Transition) -> None:
        """Learn from a step on another course, given as if it had been made on this one."""
        self.learn(step)

    @abstractmethod
    def value_map(self) -> ValueMap:
        """Return values that reflect every step so far, without changing later choices."""

    def learned_map(self) -> LearnedMap | None:
        """Return the map as learned, if it learns one, without changing later choices."""
        return None

    def best_of(self, action_values: Floats) -> int:
        """Return the best action, breaking ties at random."""
        best = action_values.max()
        return int(self.rng.choice(np.flatnonzero(action_values >= best - 1e-6 * abs(best))))

    def _terrain_index(self, pose: Pose) -> int:
        return self._given_course.labels.index(self._given_course.terrain_at(pose))


class PluginAgent:
    """Passes `act` and `observe` on to a plug-in, which gets a copy of the course."""

    def __init__(self, plugin: Plugin, course: Course, actions: Sequence[str], seed: int) -> None:
        self._plugin, self._actions = plugin, actions
        plugin.create(course.replace(), actions, seed)

    def act(self, pose: Pose) -> str:
        action = self._plugin.call("act", pose)
        if not (isinstance(action, str) and action in self._actions):
            raise self._plugin.nonsense("act", action, f"one of {self._actions}")
        return str(action)

    def observe(self, pose: Pose, action: str, next_pose: Pose) -> None:
        self._plugin.call("observe", pose, action, next_pose)
