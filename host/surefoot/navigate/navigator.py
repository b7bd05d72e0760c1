"""One interface to every agent, for any robot or simulator."""

import math
from collections.abc import Hashable, Iterable
from typing import TYPE_CHECKING, Generic, TypeVar

import numpy as np

from surefoot.choices import AGENTS
from surefoot.errors import InputError
from surefoot.geometry import Outcome, Pose, apply_outcome, as_pose, outcome_between, wrap_angle
from surefoot.navigate.agents import make_agent
from surefoot.navigate.agents.agent import Step, ValueMap
from surefoot.navigate.course import Course

if TYPE_CHECKING:
    from surefoot.navigate.episodes import Stepped

Action = TypeVar("Action", bound=Hashable)

FAR_OFF = 0.5  # of the course's diagonal: no slip explains this, but wrong units do


class Navigator(Generic[Action]):
    """Chooses actions, and learns from what they did. Action names mean nothing to it.

    The same seed and the same calls give the same actions. It needs no word of when an episode
    starts or is cut short. With `terrain=False` it takes all ground to be alike.
    """

    def __init__(
        self,
        course: Course,
        actions: Iterable[Action],
        agent: str = "surefoot",
        seed: int = 0,
        *,
        terrain: bool = True,
    ) -> None:
        self.actions = tuple(actions) if isinstance(actions, Iterable) else ()
        if isinstance(actions, str) or not 0 < len(self.actions) == len(set(self.actions)):
            raise InputError(f"actions must be one or more different names, not {actions!r}")
        if agent not in AGENTS:
            raise InputError(f"there is no agent {agent!r}; choose from {', '.join(AGENTS)}")
        try:
            rng = np.random.default_rng(seed)
        except (TypeError, ValueError):
            raise InputError(f"seed must be a whole number from 0, not {seed!r}") from None
        if not terrain:
            course = Course(
                np.zeros_like(course.terrain), course.allowed, course.goal, course.resolution
            )
        self._course = course
        self._agent = make_agent(agent, course, len(self.actions), rng)
        self._started = False

    def act(self, pose: Iterable[float]) -> Action:
        """Return the action to take. A pose just off the course counts as the nearest on it."""
        on_course = self._on_course(as_pose(pose))
        if not self._started:
            self._check_start(on_course)
            self._started = True
        return self.actions[self._agent.choose(on_course, self._terrain_index(on_course))]

    def observe(self, pose: Iterable[float], action: Action, next_pose: Iterable[float]) -> None:
        """Learn from one step, whoever chose it. `next_pose` may be anywhere."""
        before, after = as_pose(pose), as_pose(next_pose, "next_pose")
        # Headings need not be wrapped, so a modest turn plus whole revolutions is sound.
        turn = after.heading - before.heading
        if abs(turn) > 2 * math.tau and abs(wrap_angle(turn)) > math.pi / 2:
            raise InputError(f"the heading changed by {turn:.3g}; give radians, not degrees")
        self._agent.learn(self._step(before, action, after))

    def inherit(self, place: Pose, action: Action, outcome: Outcome) -> None:
        """Learn what an action did on another course, on ground like that at this place."""
        self._agent.inherit(self._step(place, action, apply_outcome(place, outcome)))

    def review(self: "Navigator[str]", step: "Stepped") -> None:
        """Learn from a step of the episode loop, as it happens or from a record."""
        if step.learned:
            self.observe(step.pose, step.action, step.next_pose)

    def value_map(self) -> ValueMap:
        """Return what the agent now expects from each place, facing the best way."""
        return self._agent.value_map()

    def _step(self, before: Pose, action: Action, after: Pose) -> Step:
        if action not in self.actions:
            raise InputError(f"there is no action {action!r}; the actions are {self.actions}")
        on_course = self._on_course(before)
        return Step(
            on_course,
            self._terrain_index(on_course),
            self.actions.index(action),
            outcome_between(before, after),
            after,
            self._course.ending(on_course, after),
        )

    def _check_start(self, pose: Pose) -> None:
        self._course.check_start(pose)

    def _terrain_index(self, pose: Pose) -> int:
        return self._course.labels.index(self._course.terrain_at(pose))

    def _on_course(self, pose: Pose) -> Pose:
        nearest = self._course.nearest_allowed(pose)
        if (gap := math.dist(pose[:2], nearest[:2])) > FAR_OFF * self._course.diagonal:
            raise InputError(
                f"the pose ({pose.x:g}, {pose.y:g}) is {gap:.3g} m outside the bounds; "
                "positions are in metres, from the corner of the course array"
            )
        return nearest
