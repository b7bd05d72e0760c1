"""Keeps the default agent's values up to date, with a bounded amount of work in each step.

A value is the chance of reaching the goal, discounted very lightly: steps are cheap, but a failed
trial costs a person a walk. Work is counted and not timed, so no choice depends on the computer.
"""

from collections.abc import Sequence

import numpy as np

from surefoot.arrays import Floats, Ints, Mask
from surefoot.geometry import Pose
from surefoot.navigate import constants as const
from surefoot.navigate.course import Course
from surefoot.navigate.features import Features, astride
from surefoot.navigate.ground_map import UNKNOWN
from surefoot.navigate.macro_actions import GridMacros, MacroAction
from surefoot.navigate.masks import clearance_in
from surefoot.navigate.outcome_model import OutcomeModel
from surefoot.navigate.planning.grid import Grid, cell_size_for
from surefoot.navigate.planning.ground_space import GroundSpace
from surefoot.navigate.planning.lanes import WIDTH
from surefoot.navigate.planning.stencils import Stencil, empty_stencil, stack, unbiased_stencil
from surefoot.navigate.planning.sweeps import ValueTable


def discounts(shares: Floats, step_costs: Floats, features: Ints) -> Floats:
    """Return the discount by `[place, action]`. Unknown ground costs less, to explore it."""
    novelty = np.minimum(shares[..., UNKNOWN] / const.NEW_TERRAIN, 1)
    return np.asarray(1 - step_costs[astride(features)] * (1 - const.EXPLORATION * novelty))


def fitting_grid(course: Course, start: Pose | None, coarsest: float) -> Grid:
    """Return a grid fine enough for the goal and the way's narrowest point."""
    ys, xs = (np.flatnonzero(course.goal.any(axis)) for axis in (1, 0))
    about_goal = course.goal[ys[0] : ys[-1] + 1, xs[0] : xs[-1] + 1]
    goal_radius = float(clearance_in(about_goal).max()) * course.resolution
    cell = min(cell_size_for(course, const.USUAL_CELLS), coarsest, goal_radius / 1.5)
    finest = cell_size_for(course, const.MOST_CELLS)
    while start and cell > finest and course.joins_goal(start, course.allowed):
        # So many cells abreast all the way, or as much room as the start itself has.
        abreast = const.ABREAST_OF_WALLS if course.walls.any() else const.ABREAST
        room = min(abreast / 2 * cell / course.resolution, course.clearance[course.cell_of(start)])
        if course.joins_goal(start, course.clearance >= room):
            break
        cell *= 0.8
    # Rows are swept in whole tiles, so a tile that is hardly begun is left out.
    cell, width = max(cell, finest), float(np.ptp(np.flatnonzero(course.allowed.any(axis=0))) + 1)
    cols = width * course.resolution / cell
    if cols > 2 * WIDTH and cols % WIDTH < WIDTH / 4:
        cell *= cols / (cols - cols % WIDTH)
    return Grid(course, cell, const.HEADINGS)


def _distinct_poses(grid: Grid, features: Features) -> tuple[Floats, Ints]:
    """Return a pose for each stance in each cell, and which of them each state is like."""
    poses, shape = grid.poses(), grid.live.shape
    if not features.has_stances:
        return poses, np.broadcast_to(np.arange(len(poses)).reshape(shape[1:]), shape)
    turned = np.stack([grid.poses(heading) for heading in range(grid.headings)])
    stances = np.stack([features.stances(layer) for layer in turned])
    _, firsts, likes = np.unique(stances * len(poses) + np.arange(len(poses)), True, True)
    return turned.reshape(-1, 3)[firsts], likes.reshape(shape)


class RoutePlanner:
    """Value iteration on a grid, which follows a changing model.

    Values that are too low rise in a few sweeps. Ones that are too high fall by only a step's cost
    in each, since turning on the spot keeps them alive. So when many fall, a second table starts
    from zero, and takes over once it has caught up.
    """

    def __init__(
        self, grid: Grid, features: Features, macros: Sequence[MacroAction], usable: Mask
    ) -> None:
        self.grid, self._macros, self._usable = grid, macros, usable
        self._poses, mixtures = _distinct_poses(grid, features)
        self._space, self._features = GroundSpace(grid, mixtures), features.at(self._poses)
        self._grid_macros: GridMacros | None = None
        self._macro_steps = 0.0
        self.model: OutcomeModel | None = None
        self._table: ValueTable | None = None
        self._rising: ValueTable | None = None
        self._rising_sweeps, self._change, self._tolerance = 0, 0.0, const.STEP_COST

    def values(self, model: OutcomeModel, step_costs: Floats) -> Floats:
        """Do a step's work, and return the values. The first call solves in full."""
        if self._renew_macros(model) or model is not self.model:
            self._follow(model, step_costs)
        if self._table is None:
            while self._rising:
                self._raise()
        assert self._table
        sweeps = max(const.STEP_WORK // (self._table.work + 1), const.LEAST_SWEEPS)
        for _ in range(min(sweeps, const.COLD_SWEEPS)):
            if self._rising and self._table.sweeps > 0:
                self._raise()
            elif self._change > self._tolerance:
                self._refine(self._table)
        return self._table.values

    def chances(self, model: OutcomeModel, step_costs: Floats) -> Floats:
        """Return each state's chance of reaching the goal, however many steps it takes."""
        values = self.values(model, step_costs)
        while self._rising:
            self._raise()
        kept, self._table = self._table, None
        self._follow(model, np.zeros_like(step_costs))
        table = self._table_from(kept.values if kept else values)
        while self._sweep(table) > const.STEP_COST and table.sweeps < const.CHANCE_SWEEPS:
            pass
        self._table, self._rising, self.model = kept, None, None
        return table.values

    def _renew_macros(self, model: OutcomeModel) -> bool:
        """Predict the macros afresh, which is slow, after an attempt or much more driving."""
        known, steps = self._grid_macros, model.fit.counts.sum()
        stale = self._macros and (
            not known
            or known.attempts < sum(macro.attempts for macro in self._macros)
            or steps > const.MACRO_GROWTH * self._macro_steps
        )
        if stale:
            self._grid_macros, self._macro_steps = GridMacros(self.grid, self._macros), steps
        return bool(stale)

    def _follow(self, model: OutcomeModel, step_costs: Floats) -> None:
        """Go on from the present values, with another model."""
        grid, self.model = self.grid, model
        shares = model.shares(self._poses, self._features)[:, self._usable]
        discount = discounts(shares, step_costs[:, self._usable], self._features)
        shares[shares < const.LEAST_SHARE] = 0
        shares[..., UNKNOWN] += 1 - shares.sum(axis=-1)
        shares *= discount[..., None]
        self._space.weigh(shares)
        used, actions = self._space.used, np.flatnonzero(self._usable).tolist()
        stencils = [
            self._stencil(model, ground, actions[slot]) if tiles else empty_stencil(grid.headings)
            for (ground, slot), tiles in np.ndenumerate(used)
        ]
        self._stencils = stack(stencils, np.zeros((*used.shape, grid.headings)), 1.0)
        if self._macros:
            # A macro's value can fall in one small corner, where the cheapest turn then drains it.
            self._tolerance = float(step_costs.min()) / 2
        self._change = np.inf
        if self._rising or not self._table:
            self._rising = self._table_from(self._rising.values if self._rising else 0.0)
        if self._table:
            self._table = self._table_from(self._table.values)

    def _stencil(self, model: OutcomeModel, ground: int, action: int) -> Stencil:
        least = const.LEAST_WEIGHT_UNKNOWN if ground == UNKNOWN else const.LEAST_WEIGHT
        outcomes, weights = model.particles(ground, action, const.STENCIL_PARTICLES)
        pull = model.pull(ground, action)
        return unbiased_stencil(outcomes, weights, pull, self.grid.cell, self.grid.headings, least)

    def _table_from(self, start: Floats | float) -> ValueTable:
        return ValueTable(self._space, self._stencils, start, goal=1, out=0)

    def _sweep(self, table: ValueTable) -> float:
        if self._grid_macros:
            self._grid_macros.back_up(table.values, self._space.floor)
        return table.sweep()

    def _refine(self, table: ValueTable) -> None:
        before = table.values.copy() if table.sweeps >= const.WARM_SWEEPS - 1 else None
        self._change = self._sweep(table)
        if before is not None and not self._rising:
            falling = (table.values < before * (1 - self._tolerance / 2)).sum()
            if falling > const.RESTART_SHARE * (before > 0).sum():
                self._rising, self._rising_sweeps = self._table_from(0.0), 0

    def _raise(self) -> None:
        assert self._rising
        change = self._sweep(self._rising)
        self._rising_sweeps += 1
        if change < const.CAUGHT_UP or self._rising_sweeps >= const.COLD_SWEEPS:
            self._table, self._rising, self._change = self._rising, None, change
