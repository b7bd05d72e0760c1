"""RAM-Rmax as Leffler, Mansley and Littman published it, and plain R-max."""

from abc import abstractmethod

import numpy as np

from surefoot.arrays import Floats, Ints
from surefoot.geometry import Outcome, Pose
from surefoot.navigate.agents.agent import Agent, Step, ValueMap
from surefoot.navigate.course import Course
from surefoot.navigate.planning.grid import Grid, cell_size_for
from surefoot.navigate.planning.solve import landing_value, optimal_values
from surefoot.navigate.planning.stencils import Stencil, empty_stencil, nearest_stencil, stack
from surefoot.navigate.planning.sweeps import ENDED, Board
from surefoot.navigate.rewards import DISCOUNT, PAPER_REWARDS

KNOWN_AFTER = 10  # the paper's M
CELLS, HEADINGS = 40 * 30, 10
TOLERANCE = 1e-4
BEST_RETURN = PAPER_REWARDS.goal  # the goal ends the episode, so nothing can earn more


class _Optimist(Agent):
    """Tallies outcomes by type of state, and values a pair that is not yet known at the maximum."""

    def __init__(self, course: Course, actions: int, rng: np.random.Generator) -> None:
        super().__init__(course, actions, rng)
        self.grid = Grid(course, cell_size_for(course, CELLS), HEADINGS)
        kinds, count = self._kinds()
        self._board = Board(np.where(self.grid.terrain == ENDED, ENDED, kinds), self.grid.goal)
        self._tallies: dict[tuple[int, int, int | None], list[Outcome]] = {}
        self._stencils = [empty_stencil(HEADINGS)] * (count * actions)
        self._rewards = np.full((count, actions, HEADINGS), BEST_RETURN)
        self._values: Floats | None = None
        self._solved = False

    @abstractmethod
    def _kinds(self) -> tuple[Ints, int]:
        """Return each cell's kind, and the number of kinds."""

    @abstractmethod
    def _type_of(self, pose: Pose, terrain: int) -> tuple[int, int | None]:
        """Return the pose's kind of cell, and its heading if that matters to the type."""

    def learn(self, step: Step) -> None:
        kind, heading = self._type_of(step.pose, step.terrain)
        tally = self._tallies.setdefault((kind, step.action, heading), [])
        tally.append(step.outcome)
        if len(tally) < KNOWN_AFTER:
            return
        stencil = nearest_stencil(np.array(tally), self.grid.cell, HEADINGS)
        index = kind * self.actions + step.action
        headings = range(HEADINGS) if heading is None else [heading]
        self._stencils[index] = _splice(self._stencils[index], stencil, list(headings))
        self._rewards[kind, step.action, headings] = PAPER_REWARDS.step
        self._solved = False
        if len(tally) == KNOWN_AFTER:  # lost optimism drains from a warm start only slowly
            self._values = None

    def choose(self, pose: Pose, terrain: int) -> int:
        if self._values is None or not self._solved:
            self._values, self._solved = self._solve(), True
        heading, row, col = self.grid.state_of(pose)
        kind, _ = self._type_of(pose, terrain)
        worths = self._rewards[kind, :, heading].copy()
        bordered = np.pad(
            self._values,
            ((0, 0), (1, 1), (1, 1)),
            constant_values=landing_value(PAPER_REWARDS.out, PAPER_REWARDS, DISCOUNT),
        )
        for action in range(self.actions):
            targets, weights = _at_heading(self._stencils[kind * self.actions + action], heading)
            states = np.ravel_multi_index(
                tuple(np.add(targets, (0, row + 1, col + 1)).T), bordered.shape, mode="clip"
            )
            worths[action] += DISCOUNT * weights @ bordered.ravel()[states]
        return self.best_of(worths)

    def value_map(self) -> ValueMap:
        return ValueMap.over(self.grid, self._solve())

    def _solve(self) -> Floats:
        stencils = stack(self._stencils, self._rewards, DISCOUNT)
        return optimal_values(
            self._board, stencils, PAPER_REWARDS, DISCOUNT, TOLERANCE, self._values
        )


class RamRmax(_Optimist):
    """One type for each terrain."""

    def _kinds(self) -> tuple[Ints, int]:
        return self.grid.terrain, len(self.course.labels)

    def _type_of(self, pose: Pose, terrain: int) -> tuple[int, int | None]:
        return terrain, None


class Rmax(_Optimist):
    """One type for each state."""

    def _kinds(self) -> tuple[Ints, int]:
        cells = self.grid.terrain
        return np.arange(cells.size).reshape(cells.shape), cells.size

    def _type_of(self, pose: Pose, terrain: int) -> tuple[int, int | None]:
        heading, row, col = self.grid.state_of(pose)
        return row * self.grid.terrain.shape[1] + col, heading


def _at_heading(stencil: Stencil, heading: int) -> tuple[Ints, Floats]:
    entries = slice(*stencil.starts[heading : heading + 2])
    return stencil.targets[entries], stencil.weights[entries]


def _splice(old: Stencil, new: Stencil, headings: list[int]) -> Stencil:
    """Return `old` with these headings' entries taken from `new`."""
    targets, weights = zip(
        *(_at_heading(new if k in headings else old, k) for k in range(HEADINGS)), strict=True
    )
    starts = np.cumsum([0, *map(len, weights)])
    return Stencil(starts, np.concatenate(targets), np.concatenate(weights))
