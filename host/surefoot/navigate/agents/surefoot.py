"""The default agent: borrow outcomes across terrains, plan with care, and look before each step."""

import math
from collections import deque
from collections.abc import Sequence

import numpy as np

from surefoot.arrays import Floats
from surefoot.geometry import Pose, wrap_angle
from surefoot.navigate.agents.agent import Agent, Step, ValueMap
from surefoot.navigate.agents.first_tries import FirstTries
from surefoot.navigate.agents.route_planner import STEP_COST, RoutePlanner, discounts, fitting_grid
from surefoot.navigate.course import Course
from surefoot.navigate.leaps import Leap
from surefoot.navigate.lookahead import landings, survives, values_at
from surefoot.navigate.outcome_model import OutcomeModel
from surefoot.navigate.planning.grid import Grid

ABSURD = 3.0  # diagonals of the course, in one step
TRAIL = 200  # poses remembered in an episode
IMPATIENCE = 0.002  # share of a place's value lost for each needless visit
EAGERNESS = 0.006  # share added to a leap's worth each time that the robot comes back to it


class Surefoot(Agent):
    """Leaps, if it is given any, are numbered after the ordinary actions."""

    def __init__(self, course: Course, actions: int, rng: np.random.Generator) -> None:
        super().__init__(course, actions, rng)
        self.model = OutcomeModel(len(course.labels), actions, rng)
        self.step_costs = np.full(self.model.counts.shape, STEP_COST)  # shares of the value to come
        self._leaps: Sequence[Leap] = ()
        self._first_tries = FirstTries(course, self.model, rng)
        self._planner: RoutePlanner | None = None
        self._planned_stride = 0.0
        self._trail: deque[Pose] = deque(maxlen=TRAIL)
        self._last_pose: Pose | None = None

    def reroute(self, course: Course, leaps: Sequence[Leap]) -> None:
        """Plan afresh with other leaps or bounds. The course must keep its terrains."""
        self.course, self._leaps, self._planner = course, leaps, None

    def learn(self, step: Step) -> None:
        # Nothing can check an action's first outcome but the size of the course.
        if math.hypot(*step.outcome[:2]) < ABSURD * self.course.diagonal:
            self.model.observe(step.terrain, step.action, step.outcome)
        self._trail.append(step.pose)
        self._last_pose = step.next_pose
        if step.ending:
            self._trail.clear()

    def choose(self, pose: Pose, terrain: int) -> int:
        if self._last_pose and math.dist(pose[:2], self._last_pose[:2]) > self.model.stride:
            self._trail.clear()  # carried back to the start
        if (action := self._first_tries.choose(pose, terrain)) is not None:
            return action
        # A first step that stuck calls for a finer grid than the robot turns out to need.
        if self._planner is None or self.model.stride > 2 * self._planned_stride:
            self._planned_stride = self.model.stride
            grid = fitting_grid(self.course, pose, self._planned_stride)
            self._planner = RoutePlanner(grid, self.model, self.step_costs, self._leaps)
        grid, values = self._planner.grid, self._planner.latest()
        worths = discounts(self.model, self.step_costs)[terrain]
        safety = np.zeros(self.actions)
        for action in range(self.actions):
            cloud = self.model.predict(terrain, action)
            assert cloud is not None  # first tries are over
            ends = landings(pose, cloud.outcomes)
            clear = survives(self.course, pose, ends)
            ends, weights = ends[clear], cloud.weights[clear]
            worths[action] *= weights @ (values_at(grid, values, ends) * self._freshness(ends))
            safety[action] = weights.sum()
        if self._leaps:
            leaps = np.array([_worth_of(leap, pose, grid, values) for leap in self._leaps])
            worths = np.append(worths, leaps * (1 + EAGERNESS * self._returns_to(pose)))
        # With no route in sight, stay safe and gather samples until one appears.
        return self.best_of(worths if worths.max() > 0 else safety)

    def value_map(self) -> ValueMap:
        meaning = "chance of reaching the goal, less a little for each step"
        grid = self._planner.grid if self._planner else fitting_grid(self.course)
        planner = RoutePlanner(grid, self.model, self.step_costs, self._leaps)
        return ValueMap.over(grid, planner.latest(), meaning)

    def value_with(self, pose: Pose, leaps: Sequence[Leap]) -> float | None:
        """Return what a pose would be worth with other leaps, once every action has been tried."""
        if not self.model.counts.any(axis=0).all():
            return None
        grid = fitting_grid(self.course, pose, self.model.stride)
        values = RoutePlanner(grid, self.model, self.step_costs, leaps).latest()
        return float(values_at(grid, values, np.array([pose]))[0])

    def _returns_to(self, pose: Pose) -> int:
        """Count earlier stops at this pose: the grid may promise a line-up that no turn gives."""
        near, alike = self.model.stride / 6, self.model.swing / 6
        return sum(
            math.dist(pose[:2], seen[:2]) < near
            and abs(wrap_angle(pose.heading - seen.heading)) < alike
            for seen in self._trail
        )

    def _freshness(self, ends: Floats) -> Floats | float:
        """Mark down places where the robot has lingered.

        The grid can promise that a little more turning will show a safer way on, when the exact
        look-ahead never finds one. This breaks such a loop by its least bad exit.
        """
        half_turn = math.pi / max(self.model.swing, 0.1)  # steps that a place may fairly take
        if len(self._trail) <= half_turn:
            return 1.0
        trail = np.array(self._trail)
        gaps = (ends[:, :1] - trail[:, 0]) ** 2 + (ends[:, 1:2] - trail[:, 1]) ** 2
        visits = (gaps < (self.model.stride / 3) ** 2).sum(axis=1)
        return np.asarray(np.exp(-IMPATIENCE * np.maximum(visits - half_turn, 0) ** 1.3))


def _worth_of(leap: Leap, pose: Pose, grid: Grid, values: Floats) -> float:
    _, ends, weights = leap.prospects(np.array([pose]))
    return float(weights[weights > 0] @ values_at(grid, values, ends[weights > 0]))
