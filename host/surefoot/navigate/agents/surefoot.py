"""The default agent: a learned outcome model, value iteration, and a one-step look-ahead."""

import copy
import math
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np

from surefoot.arrays import Floats
from surefoot.errors import InputError
from surefoot.geometry import Displacement, Pose
from surefoot.navigate import constants as const
from surefoot.navigate.agents.agent import Agent, Transition, ValueMap
from surefoot.navigate.agents.first_tries import FirstTries
from surefoot.navigate.agents.recent_poses import RecentPoses
from surefoot.navigate.agents.route_planner import RoutePlanner, discounts, fitting_grid
from surefoot.navigate.course import Course
from surefoot.navigate.experience import Experience
from surefoot.navigate.ground_map import UNKNOWN
from surefoot.navigate.learned_map import LearnedMap, learned_map
from surefoot.navigate.lookahead import arcs_stay_allowed, landings, stays_allowed, values_at
from surefoot.navigate.macro_actions import MacroAction
from surefoot.navigate.moves import Moves, along
from surefoot.navigate.outcome_model import OutcomeModel
from surefoot.navigate.planning.grid import Grid, cell_size_for


class Surefoot(Agent):
    """Maximises the chance of reaching the goal. Macros are numbered after ordinary actions."""

    def __init__(
        self, course: Course, actions: Sequence[Any], seed: int, moves: Moves | None = None
    ) -> None:
        super().__init__(course, actions, seed)
        moves = moves or Moves.plain(len(actions))
        # Between walls, backing up may be the only way not to touch one.
        self._usable = self._always_usable = ~moves.backwards | course.walls.any()
        # On one terrain and astride several, by action, as shares of the value to come.
        rolling = const.ROLLING_SHARE * (np.maximum(moves.sizes, 1) - 1)
        self.step_costs = np.tile(const.STEP_COST * (1 + rolling), (2, 1))
        self.step_costs[:, moves.backwards] *= const.BACKWARDS_COST
        self._macros: Sequence[MacroAction] = ()
        self._planned_stride, self._impatience = 0.0, 1.0
        self._planner: RoutePlanner | None = None
        self.experience = Experience(course, moves, seed)
        self._shown: Experience | None = None  # kept up for a viewer, until the next choice
        self._too_long: set[int] = set()
        self._first_tries = FirstTries(course, self.experience, self.rng)
        self._recent = RecentPoses(self.experience)

    def reroute(self, course: Course, macros: Sequence[MacroAction]) -> None:
        """Plan afresh with other macros or bounds. The course must keep its terrains."""
        self.course, self._macros, self._planner = course, macros, None

    def aim(self, course: Course, *, reversing: bool) -> None:
        """Plan afresh for the same course with another goal."""
        self._given_course, self._usable = course, reversing | self._always_usable
        self._recent = RecentPoses(self.experience)
        self.reroute(course, self._macros)

    def ignore_places(self) -> None:
        self.experience.places_matter = False

    def learn(self, step: Transition) -> None:
        # Nothing can check an action's first outcome but the size of the course.
        if math.hypot(*step.outcome[:2]) < const.MISREAD_DIAGONALS * self.course.diagonal:
            for experience in filter(None, (self.experience, self._shown)):
                experience.observe(step.pose, step.action, step.outcome)
        elif step.action in self.experience.untried:
            if step.action in self._too_long:
                name = self.actions[step.action]
                raise InputError(f"{name!r} goes far past the whole course; give poses in metres")
            self._too_long.add(step.action)
        self.note(step)

    def note(self, step: Transition) -> None:
        self._recent.extend(step)

    def inherit(self, step: Transition) -> None:
        self._shown = None
        self.experience.inherit(step.terrain, step.action, step.outcome)

    def choose(self, pose: Pose, terrain: int) -> int:
        self._shown = None
        self._recent.resume_at(pose)
        load_compiled()
        if (action := self._first_tries.choose(pose)) is not None:
            return action
        planner = self._planner_from(pose)
        if (impatience := self._recent.impatience(pose)) != self._impatience:
            self._impatience, planner.model = impatience, None  # so that it takes the new costs
        model, values = self._think(planner)
        grid = planner.grid
        action_values, safety = np.zeros(self.action_count), np.full(self.action_count, -1.0)
        shares, discount = self._ground_under(pose, model)
        long = self.experience.moves.long
        if (strides := np.flatnonzero(long & (discount > 0))).size > const.STRIDES_WEIGHED:
            ends = landings(pose, model.means(shares, pose.heading)[strides])
            hopes = stays_allowed(self.course, pose, ends) * discount[strides]
            hopes[hopes > 0] *= values_at(grid, values, ends[hopes > 0])
            discount[strides[np.argsort(-hopes)[const.STRIDES_WEIGHED :]]] = 0
        for action in np.flatnonzero(self._usable & (discount > 0)).tolist():
            prediction = model.predict(shares[action], action, pose.heading)
            ends = landings(pose, prediction.outcomes)
            if long[action]:
                clear = arcs_stay_allowed(self.course, pose, prediction.outcomes)
            else:
                clear = stays_allowed(self.course, pose, ends)
            ends, weights = ends[clear], prediction.weights[clear]
            onward = values_at(grid, values, ends) * self._recent.revisit_discount(ends)
            action_values[action] = discount[action] * (weights @ onward)
            safety[action] = weights.sum()
        if self._macros:
            macros = np.array([_macro_value(macro, pose, grid, values) for macro in self._macros])
            action_values = np.append(action_values, macros * self._recent.macro_bonus(pose))
        self.chosen_value = float(action_values.max())
        # With no route in sight, stay safe and gather samples until one appears.
        return self.best_of(action_values if action_values.max() > 0 else safety)

    def chance(self, pose: Pose) -> float:
        """Return the chance of reaching the goal, which is 0 until every action has been tried."""
        if len(self.experience.untried):
            return 0.0
        planner = self._planner_from(pose)
        chances = planner.chances(self.experience.model(), self.step_costs)
        return min(float(values_at(planner.grid, chances, np.array([pose]))[0]), 1.0)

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

    def _think(self, planner: RoutePlanner) -> tuple[OutcomeModel, Floats]:
        """Refit in one step, and take that to the planner in the next, unless it is urgent."""
        last = self.experience.last_model
        model = self.experience.model(
            const.ENOUGH_NEWS if planner.model is last else const.URGENT_NEWS
        )
        at_once = model is last or model.news > const.URGENT_NEWS
        planned_on = model if at_once else planner.model or model
        return model, planner.values(planned_on, self.step_costs * self._impatience)

    def _ground_under(self, pose: Pose, model: OutcomeModel) -> tuple[Floats, Floats]:
        """Return each move's shares of the grounds, and its discount: 0 if it may not be made.

        A long move is made only where the ground is well known, and all alike on the way.
        """
        moves, features = self.experience.moves, self.experience.features
        long = np.flatnonzero(moves.long & self._usable)
        on_the_way = along(model.scale.usual[long] * model.gain, const.STRIDE_LOOKS)
        poses = np.vstack([pose, landings(pose, on_the_way.reshape(-1, 3))])
        every = model.shares(poses, classes := features.at(poses))
        discount = discounts(every[:1], self.step_costs * self._impatience, classes[:1])[0]
        shares, ahead = (
            every[0],
            every[1:].reshape(len(const.STRIDE_LOOKS), len(long), *every.shape[1:]),
        )
        ahead = ahead[:, np.arange(len(long)), long]
        changes = np.abs(ahead - shares[long]).sum(axis=2).max(axis=0) / 2
        shares[long] = (shares[long] + ahead.sum(axis=0)) / (len(ahead) + 1)
        discount[long] *= (changes < const.STRIDE_CHANGE) & (
            shares[long, UNKNOWN] < const.STRIDE_DOUBT
        )
        return shares, discount

    def _solved(self, grid: Grid, macros: Sequence[MacroAction]) -> Floats:
        return self._new_planner(grid, macros).values(self._peek().model(), self.step_costs)

    def _new_planner(self, grid: Grid, macros: Sequence[MacroAction]) -> RoutePlanner:
        """Return a planner of the short moves. Long ones are weighed only from the exact pose."""
        short = self._usable & ~self.experience.moves.long
        return RoutePlanner(grid, self.experience.features, macros, short)

    def _peek(self) -> Experience:
        """Return a copy of the experience, since to take steps in early would alter later fits."""
        shared = self.experience.features
        self._shown = self._shown or copy.deepcopy(self.experience, {id(shared): shared})
        return self._shown

    def _grid(self, start: Pose | None = None) -> Grid:
        return fitting_grid(self.course, start, self.experience.stride / 2 or math.inf)

    def _planner_from(self, pose: Pose) -> RoutePlanner:
        # A first step that stuck calls for a finer grid than the robot turns out to need.
        if self._planner is None or self.experience.stride > 2 * self._planned_stride:
            self._planned_stride = self.experience.stride
            self._planner = self._new_planner(self._grid(pose), self._macros)
        return self._planner


@cache
def load_compiled() -> None:
    """Plan a tiny course, so that compiled code is loaded before the robot's first move."""
    cols, pose = np.indices((8, 8))[1], Pose(0.15, 0.45, 0)
    agent = Surefoot(Course(cols * 0, cols >= 0, cols > 5, 0.1), ["ahead"], 0)
    agent.experience.observe(pose, 0, Displacement(0.1, 0, 0))
    agent.chance(pose)


def _macro_value(macro: MacroAction, pose: Pose, grid: Grid, values: Floats) -> float:
    _, ends, weights = macro.predict(np.array([pose]))
    return float(weights[weights > 0] @ values_at(grid, values, ends[weights > 0]))
