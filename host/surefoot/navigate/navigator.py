"""One interface to every agent, for any robot or simulator."""

import math
from collections.abc import Callable, Hashable, Iterable, Mapping
from copy import deepcopy
from functools import partial
from typing import TYPE_CHECKING, Any, Generic, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from surefoot.errors import InputError
from surefoot.geometry import Displacement, Pose, apply_outcome, as_pose, place_in_words, wrap_angle
from surefoot.navigate.agents import AGENTS
from surefoot.navigate.agents.agent import Agent, ValueMap
from surefoot.navigate.agents.surefoot import Surefoot
from surefoot.navigate.course import Course
from surefoot.navigate.moves import Moves

if TYPE_CHECKING:
    from surefoot.navigate.episodes import Stepped
    from surefoot.navigate.learned_map import LearnedMap

Action = TypeVar("Action", bound=Hashable)

FAR_OFF, FAR_OFF_CELLS = 1.0, 10  # metres, or on a coarse course cells


class Navigator(Generic[Action]):
    """Chooses actions, and learns from what they did. Action names mean nothing to it.

    The same seed and the same calls give the same actions. It need not be told when an episode
    starts or is cut short. With `terrain=False` it takes all ground to be alike.
    `agent` is a built-in name, `module:Class`, or such a class itself. `combinations` gives the
    default agent further actions, each as how much of the others' wheel travel it has.
    While it is `frozen`, it acts but learns nothing.
    """

    def __init__(
        self,
        course: Course,
        actions: Iterable[Action],
        agent: str | Callable[..., Any] = "surefoot",
        seed: int = 0,
        *,
        terrain: bool = True,
        combinations: Mapping[Action, Mapping[Action, float]] | None = None,
    ) -> None:
        self._own = tuple(actions) if isinstance(actions, Iterable) else ()
        if not isinstance(combinations := combinations or {}, Mapping):
            raise InputError(f"combinations must be a dictionary, not {combinations!r}")
        self._combinations = deepcopy(dict(combinations))
        self.actions = (*self._own, *self._combinations)
        named = all(isinstance(name, Hashable) for name in self._own) and not isinstance(
            actions, str
        )
        if not (named and self._own and len(self.actions) == len(set(self.actions))):
            shown = self.actions if combinations else actions
            raise InputError(f"actions must be one or more different names, not {shown!r}")
        self._name = agent if agent in tuple(AGENTS.built_in) else None
        self._make_agent = agent if callable(agent) else AGENTS.load(str(agent))
        if self._combinations:
            if self._name != "surefoot":
                raise InputError('only agent="surefoot" takes combinations of actions')
            moves = Moves.combined(self._own, list(self._combinations.values()))
            self._make_agent = partial(self._make_agent, moves=moves)
        if not (isinstance(seed, int | np.integer) and seed >= 0):
            raise InputError(f"seed must be a whole number from 0, not {seed!r}")
        if not terrain:
            course = course.replace(terrain=np.zeros_like(course.terrain), layers=None)
        self._course, self._seed, self._terrain = course, seed, terrain
        self.frozen = self._reversing = False
        self._steps: list[tuple[Pose, Action, Pose, bool]] = []  # the last is whether inherited
        self._new_agent()

    @classmethod
    def from_state(
        cls, state: Mapping[str, Any], agent: str | Callable[..., Any] | None = None
    ) -> "Navigator[Any]":
        """Return a navigator that has learned from the same steps. Name an `agent` of your own."""
        from surefoot.navigate.state import NavigatorState  # which loads pydantic

        saved = NavigatorState.checked(state, "this is no navigator's state")
        if agent is None and saved.agent not in tuple(AGENTS.built_in):
            raise InputError("this state is of an agent of your own; give that as `agent`")
        navigator = Navigator[Any](
            course := saved.course.course(),
            saved.actions,
            agent or str(saved.agent),
            saved.seed,
            terrain=saved.terrain,
            combinations={name: dict(parts) for name, parts in saved.combinations},
        )
        if saved.reversing:
            navigator.set_goal(course.goal, course.facing, reversing=True)
        for pose, action, next_pose, inherited in saved.steps:
            navigator._check_step(Pose(*pose), action)
            navigator._learn(Pose(*pose), action, Pose(*next_pose), inherited)
        navigator.frozen = saved.frozen
        return navigator

    def state(self) -> dict[str, Any]:
        """Return the course and all that was learned, as plain JSON data."""
        from surefoot.navigate.state import CourseState, NavigatorState

        state = {
            "course": CourseState.of(self._course),
            "actions": self._own,
            "combinations": [
                (name, [*parts.items()]) for name, parts in self._combinations.items()
            ],
            "agent": self._name,
            "seed": self._seed,
            "terrain": self._terrain,
            "reversing": self._reversing,
            "frozen": self.frozen,
            "steps": self._steps,
        }
        trouble = "a state needs actions named by text or numbers, and a whole seed"
        return NavigatorState.checked(state, trouble).model_dump(mode="json")

    @property
    def course(self) -> Course:
        """The course, with the present goal."""
        return self._course

    @property
    def chosen_value(self) -> float:
        """The default agent's value of its last choice: `chance`, less a little for each step."""
        return float(self._agent.chosen_value)

    def set_goal(
        self, mask: ArrayLike, facing: float | None = None, *, reversing: bool = False
    ) -> None:
        """Change the goal, and keep all that was learned.

        With `facing`, the robot must arrive at about that heading. With `reversing`, it may use
        the combinations that run an action backwards. Neither lasts beyond the next call.
        """
        if (facing is not None or reversing) and not isinstance(self._agent, Surefoot):
            raise InputError("only the agent surefoot can arrive facing one way, or reverse")
        self._course = self._course.replace(goal=mask, facing=facing)
        self._reversing, self._started = reversing, False
        if isinstance(self._agent, Surefoot):
            self._agent.aim(self._course, reversing=reversing)
        else:
            self._new_agent()

    def chance(self, pose: Iterable[float]) -> float:
        """Return the default agent's cautious estimate of reaching the goal from this pose."""
        if not isinstance(self._agent, Surefoot):
            raise InputError("only the agent surefoot can tell its chance of arriving")
        return self._agent.chance(self._on_course(as_pose(pose)))

    def act(self, pose: Iterable[float]) -> Action:
        """Return the action to take. A pose just off the course counts as the nearest on it."""
        on_course = self._on_course(as_pose(pose))
        if (
            self.frozen
            and isinstance(self._agent, Surefoot)
            and len(self._agent.experience.untried)
        ):
            raise InputError("it is frozen before it has tried every action; let it learn first")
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
        if not self.frozen:
            self._learn(before, action, after, False)
        elif isinstance(self._agent, Agent):
            self._agent.note(self._agent.transition(before, action, after))

    def inherit(self, place: Pose, action: Action, outcome: Displacement) -> None:
        """Learn what an action did on another course, on ground like that at this place."""
        self._check_step(place, action)
        if not self.frozen:
            self._learn(place, action, apply_outcome(place, outcome), True)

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

    def _new_agent(self) -> None:
        """Make the agent, and teach it every step so far."""
        self._agent = self._make_agent(self._course, self.actions, self._seed)
        if not self._terrain and isinstance(self._agent, Agent):
            self._agent.ignore_places()
        steps, self._steps, self._started = self._steps, [], False
        for step in steps:
            self._learn(*step)

    def _learn(self, pose: Pose, action: Action, next_pose: Pose, inherited: bool) -> None:
        if inherited and isinstance(self._agent, Agent):
            self._agent.inherit(self._agent.transition(pose, action, next_pose))
        else:
            self._agent.observe(pose, action, next_pose)
        self._steps.append((pose, action, next_pose, inherited))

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
