"""The default agent: a learned outcome model, value iteration, and a one-step look-ahead."""

import copy
import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from surefoot.arrays import Floats
from surefoot.geometry import Pose
from surefoot.navigate import constants as const
from surefoot.navigate.agents.agent import Agent, Transition, ValueMap
from surefoot.navigate.agents.first_tries import FirstTries
from surefoot.navigate.agents.recent_poses import RecentPoses
from surefoot.navigate.agents.route_planner import RoutePlanner, discounts, fitting_grid
from surefoot.navigate.course import Course
from surefoot.navigate.experience import Experience
from surefoot.navigate.learned_map import LearnedMap, learned_map
from surefoot.navigate.lookahead import landings, stays_allowed, values_at
from surefoot.navigate.macro_actions import MacroAction
from surefoot.navigate.planning.grid import Grid, cell_size_for


class Surefoot(Agent):
    """Maximises the chance of reaching the goal. Macros are numbered after ordinary actions."""

    def __init__(self, course: Course, actions: Sequence[Any], seed: int) -> None:
        super().__init__(course, actions, seed)
        # On one terrain and astride several, by action, as shares of the value to come.
        self.step_costs = np.full((2, len(actions)), const.STEP_COST)
        self._macros: Sequence[MacroAction] = ()
        self._planned_stride = 0.0
        self._planner: RoutePlanner | None = None
        self.experience = Experience(course, len(actions), seed)
        self._shown: Experience | None = None  # kept up for a viewer, until the next choice
        self._first_tries = FirstTries(course, self.experience, self.rng)
        self._recent = RecentPoses(self.experience)

    def reroute(self, course: Course, macros: Sequence[MacroAction]) -> None:
        """Plan afresh with other macros or bounds. The course must keep its terrains."""
        self.course, self._macros, self._planner = course, macros, None

    def ignore_places(self) -> None:
        self.experience.places_matter = False

    def learn(self, step: Transition) -> None:
        # Nothing can check an action's first outcome but the size of the course.
        if math.hypot(*step.outcome[:2]) < const.MISREAD_DIAGONALS * self.course.diagonal:
            for experience in filter(None, (self.experience, self._shown)):
                experience.observe(step.pose, step.action, step.outcome)
        self._recent.extend(step)

    def inherit(self, step: Transition) -> None:
        self._shown = None
        self.experience.inherit(step.terrain, step.action, step.outcome)

    def choose(self, pose: Pose, terrain: int) -> int:
        self._shown = None
        self._recent.resume_at(pose)
        if (action := self._first_tries.choose(pose)) is not None:
            return action
        planner, model = self._planner_from(pose), self.experience.model()
        grid, values = planner.grid, planner.values(model, self.step_costs)
        features = self.experience.features.at(place := np.array([pose]))
        shares = model.shares(place, features)
        action_values = discounts(shares, self.step_costs, features)[0]
        safety = np.zeros(self.action_count)
        for action in range(self.action_count):
            prediction = model.predict(shares[0, action], action, pose.heading)
            ends = landings(pose, prediction.outcomes)
            clear = stays_allowed(self.course, pose, ends)
            ends, weights = ends[clear], prediction.weights[clear]
            onward = values_at(grid, values, ends) * self._recent.revisit_discount(ends)
            action_values[action] *= weights @ onward
            safety[action] = weights.sum()
        if self._macros:
            macros = np.array([_macro_value(macro, pose, grid, values) for macro in self._macros])
            action_values = np.append(action_values, macros * self._recent.macro_bonus(pose))
        # With no route in sight, stay safe and gather samples until one appears.
        return self.best_of(action_values if action_values.max() > 0 else safety)

    def value_map(self) -> ValueMap:
        grid = self._planner.grid if self._planner else self._grid()
        values = (
            self._solved(grid, self._macros) if self.experience.counts.any() else grid.live * 0.0
        )
        return ValueMap.over(
            grid, values, "chance of reaching the goal, less a little for each step"
        )

    def learned_map(self) -> LearnedMap | None:
        if not self.experience.counts.any():
            return None
        grid = Grid(self.course, cell_size_for(self.course, const.DRAWN_CELLS), 1)
        return learned_map(self._peek(), grid)

    def value_with(self, pose: Pose, macros: Sequence[MacroAction]) -> float | None:
        """Return a pose's value given other macros, or None until every action has been tried."""
        if len(self.experience.untried):
            return None
        grid = self._grid(pose)
        return float(values_at(grid, self._solved(grid, macros), np.array([pose]))[0])

    def _solved(self, grid: Grid, macros: Sequence[MacroAction]) -> Floats:
        planner = RoutePlanner(grid, self.experience.features, macros)
        return planner.values(self._peek().model(), self.step_costs)

    def _peek(self) -> Experience:
        """Return a copy of the experience, since to take steps in early would alter later fits."""
        shared = self.experience.features
        self._shown = self._shown or copy.deepcopy(self.experience, {id(shared): shared})
        return self._shown

    def _grid(self, start: Pose | None = None) -> Grid:
        return fitting_grid(self.course, start, self.experience.stride or math.inf)

    def _planner_from(self, pose: Pose) -> RoutePlanner:
        # A first step that stuck calls for a finer grid than the robot turns out to need.
        if self._planner is None or self.experience.stride > 2 * self._planned_stride:
            self._planned_stride = self.experience.stride
            self._planner = RoutePlanner(self._grid(pose), self.experience.features, self._macros)
        return self._planner


def _macro_value(macro: MacroAction, pose: Pose, grid: Grid, values: Floats) -> float:
    _, ends, weights = macro.predict(np.array([pose]))
    return float(weights[weights > 0] @ values_at(grid, values, ends[weights > 0]))
