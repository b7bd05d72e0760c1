"""One interface to every agent, for any robot or simulator."""

import math
from collections.abc import Callable, Hashable, Iterable
from typing import TYPE_CHECKING, Any, Generic, TypeVar

import numpy as np

from surefoot.errors import InputError
from surefoot.geometry import Displacement, Pose, apply_outcome, as_pose, place_in_words, wrap_angle
from surefoot.navigate.agents import AGENTS
from surefoot.navigate.agents.agent import Agent, ValueMap
from surefoot.navigate.course import Course

if TYPE_CHECKING:
    from surefoot.navigate.episodes import Stepped
    from surefoot.navigate.learned_map import LearnedMap

Action = TypeVar("Action", bound=Hashable)

FAR_OFF, FAR_OFF_CELLS = 1.0, 10  # metres, or on a coarse course cells


class Navigator(Generic[Action]):
    """Chooses actions, and learns from what they did. Action names mean nothing to it.

    The same seed and the same calls give the same actions. It need not be told when an episode
    starts or is cut short. With `terrain=False` it takes all ground to be alike.
    `agent` is a built-in name, `module:Class`, or such a class itself.
    """

    def __init__(
        self,
        course: Course,
        actions: Iterable[Action],
        agent: str | Callable[..., Any] = "surefoot",
        seed: int = 0,
        *,
        terrain: bool = True,
    ) -> None:
        self.actions = tuple(actions) if isinstance(actions, Iterable) else ()
        if isinstance(actions, str) or not 0 < len(self.actions) == len(set(self.actions)):
            raise InputError(f"actions must be one or more different names, not {actions!r}")
        make_agent = agent if callable(agent) else AGENTS.load(str(agent))
        try:
            np.random.default_rng(seed)
        except (TypeError, ValueError):
            raise InputError(f"seed must be a whole number from 0, not {seed!r}") from None
        if not terrain:
            course = course.replace(terrain=np.zeros_like(course.terrain), layers=None)
        self._course = course
        self._agent = make_agent(course, self.actions, seed)
        if not terrain and isinstance(self._agent, Agent):
            self._agent.ignore_places()
        self._started = False

    def act(self, pose: Iterable[float]) -> Action:
        """Return the action to take. A pose just off the course counts as the nearest on it."""
        on_course = self._on_course(as_pose(pose))
        if not self._started:
            self._check_start(on_course)
            self._started = True
        return self._agent.act(on_course)

    def observe(self, pose: Iterable[float], action: Action, next_pose: Iterable[float]) -> None:
        """Learn from one step, whoever chose it. `next_pose` may be anywhere."""
        before, after = as_pose(pose), as_pose(next_pose, "next_pose")
        # Headings need not be wrapped, so a modest turn plus whole revolutions is sound.
        turn = after.heading - before.heading
        if abs(turn) > 2 * math.tau and abs(wrap_angle(turn)) > math.pi / 2:
            raise InputError(f"the heading changed by {turn:.3g}; give radians, not degrees")
        self._check_step(before, action)
        self._agent.observe(before, action, after)

    def inherit(self, place: Pose, action: Action, outcome: Displacement) -> None:
        """Learn what an action did on another course, on ground like that at this place."""
        step = place, action, apply_outcome(place, outcome)
        self._check_step(place, action)
        if isinstance(self._agent, Agent):
            self._agent.inherit(self._agent.transition(*step))
        else:
            self._agent.observe(*step)

    def review(self: "Navigator[str]", step: "Stepped") -> None:
        """Learn from a step of the episode loop, as it happens or from a record."""
        if step.learned:
            self.observe(step.pose, step.action, step.next_pose)

    def value_map(self) -> ValueMap:
        """Return the agent's current value of each place, at its best heading."""
        if not isinstance(self._agent, Agent):
            raise InputError("only the built-in agents have a value map")
        return self._agent.value_map()

    def learned_map(self) -> "LearnedMap | None":
        """Return where each way of driving was found; None before a step, or from a baseline."""
        return self._agent.learned_map() if isinstance(self._agent, Agent) else None

    def _check_step(self, pose: Pose, action: Action) -> None:
        if action not in self.actions:
            raise InputError(f"there is no action {action!r}; the actions are {self.actions}")
        self._on_course(pose)

    def _check_start(self, pose: Pose) -> None:
        self._course.check_start(pose)

    def _on_course(self, pose: Pose) -> Pose:
        return on_course(self._course, pose)


def on_course(course: Course, pose: Pose) -> Pose:
    """Return the nearest allowed pose. No slip explains one that is far off, which is refused."""
    nearest = course.nearest_allowed(pose)
    furthest = min(course.diagonal / 2, max(FAR_OFF, FAR_OFF_CELLS * course.resolution))
    if (gap := math.dist(pose[:2], nearest[:2])) > furthest:
        raise InputError(
            f"the pose {place_in_words(*pose[:2])} is {gap:.3g} m outside the bounds; "
            "give positions in metres, in the same frame as the course"
        )
    return nearest
