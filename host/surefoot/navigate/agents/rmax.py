"""RAM-Rmax as Leffler, Mansley and Littman published it, and plain R-max."""

import math
from abc import abstractmethod
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from surefoot.arrays import Floats, Ints
from surefoot.geometry import Displacement, Pose
from surefoot.navigate.agents.agent import Agent, Transition, ValueMap
from surefoot.navigate.course import Course
from surefoot.navigate.planning.grid import Grid, cell_size_for
from surefoot.navigate.planning.solve import landing_value, optimal_values
from surefoot.navigate.planning.stencils import Stencils
from surefoot.navigate.planning.sweeps import ENDED
from surefoot.navigate.planning.terrain_space import TerrainSpace
from surefoot.navigate.rewards import DISCOUNT, PAPER_REWARDS

KNOWN_AFTER = 10  # the paper's M
CELLS, HEADINGS = 40 * 30, 10
TOLERANCE = 1e-4
BEST_RETURN = PAPER_REWARDS.goal  # the goal ends the episode, so nothing can earn more


class _RmaxBase(Agent):
    """Tallies outcomes by type of state, and values a pair that is not yet known at the maximum."""

    def __init__(self, course: Course, actions: Sequence[Any], seed: int) -> None:
        super().__init__(course, actions, seed)
        self.grid = Grid(course, cell_size_for(course, CELLS), HEADINGS)
        types, count = self._cell_types()
        self._space = TerrainSpace(
            np.where(self.grid.terrain == ENDED, ENDED, types), self.grid.goal
        )
        # By (type, action, heading): how often each (heading, row offset, col offset) was reached.
        self._tallies: defaultdict[tuple[int, ...], Counter[tuple[int, ...]]] = defaultdict(Counter)
        self._known = np.zeros((count, len(actions), HEADINGS), bool)
        self._values: Floats | None = None
        self._solved = False

    @abstractmethod
    def _cell_types(self) -> tuple[Ints, int]:
        """Return each cell's type, and the number of types."""

    @abstractmethod
    def _type_of(self, pose: Pose, terrain: int) -> tuple[int, int | None]:
        """Return the type of the pose's cell, and its heading if outcomes are kept by heading."""

    def learn(self, step: Transition) -> None:
        cell_type, only_heading = self._type_of(step.pose, step.terrain)
        landings = self._landings(step.outcome)
        for heading in range(HEADINGS) if only_heading is None else [only_heading]:
            tally = self._tallies[cell_type, step.action, heading]
            tally[tuple(landings[heading].tolist())] += 1
            if tally.total() >= KNOWN_AFTER:
                self._known[cell_type, step.action, heading] = True
                self._solved = False
            if tally.total() == KNOWN_AFTER:  # lost optimism drains from a warm start only slowly
                self._values = None

    def _landings(self, outcome: Displacement) -> Ints:
        """Return the (heading, row offset, col offset) that an outcome reaches from each heading.

        It starts from a random pose within the state, as the robot does. From the centre, a turn
        of 21° would always be tallied as 36°.
        """
        turns, rows, cols = self.rng.uniform(-0.5, 0.5, (3, HEADINGS))
        headings = np.arange(HEADINGS) + turns
        move = complex(outcome.ahead, outcome.left) / self.grid.cell
        moves = move * np.exp(1j * math.tau * headings / HEADINGS)
        ends = headings + outcome.turn / math.tau * HEADINGS, rows + moves.imag, cols + moves.real
        farthest = max(*self.grid.terrain.shape, 2 * HEADINGS)  # a misread pose may be anywhere
        landings = np.rint(np.column_stack(ends).clip(-farthest, farthest)).astype(np.int64)
        landings[:, 0] %= HEADINGS
        return landings

    def choose(self, pose: Pose, terrain: int) -> int:
        if self._values is None or not self._solved:
            self._values, self._solved = self._solve(), True
        heading, row, col = self.grid.state_of(pose)
        cell_type, _ = self._type_of(pose, terrain)
        out = landing_value(PAPER_REWARDS.out, PAPER_REWARDS, DISCOUNT)
        bordered = np.pad(self._values, ((0, 0), (1, 1), (1, 1)), constant_values=out)
        action_values = np.full(self.action_count, BEST_RETURN)
        for action in np.flatnonzero(self._known[cell_type, :, heading]).tolist():
            tally = self._tallies[cell_type, action, heading]
            landings = np.add(list(tally), (0, row + 1, col + 1))
            states = np.ravel_multi_index(tuple(landings.T), bordered.shape, mode="clip")
            expected = np.average(bordered.ravel()[states], weights=list(tally.values()))
            action_values[action] = PAPER_REWARDS.step + DISCOUNT * expected
        return self.best_of(action_values)

    def value_map(self) -> ValueMap:
        return ValueMap.over(self.grid, self._solve())

    def _solve(self) -> Floats:
        tallies = [self._tallies[tuple(pair)] for pair in np.argwhere(self._known).tolist()]
        sizes = np.zeros(self._known.shape, np.int64)
        sizes[self._known] = [len(tally) for tally in tallies]
        shares = [np.array(list(tally.values())) / tally.total() for tally in tallies]
        stencils = Stencils(
            np.where(self._known, PAPER_REWARDS.step, BEST_RETURN).astype(np.float32),
            np.append(0, sizes.cumsum()),
            np.array([landing for tally in tallies for landing in tally], np.int64).reshape(-1, 3),
            DISCOUNT * np.concatenate([[], *shares], dtype=np.float32),
        )
        return optimal_values(
            self._space, stencils, PAPER_REWARDS, DISCOUNT, TOLERANCE, self._values
        )


class RamRmax(_RmaxBase):
    """R-max with one type for each terrain, so that all its states share their outcomes."""

    def _cell_types(self) -> tuple[Ints, int]:
        return self.grid.terrain, len(self.course.labels)

    def _type_of(self, pose: Pose, terrain: int) -> tuple[int, int | None]:
        return terrain, None


class Rmax(_RmaxBase):
    """R-max with one type for each state, so that nothing is shared."""

    def _cell_types(self) -> tuple[Ints, int]:
        cells = self.grid.terrain
        return np.arange(cells.size).reshape(cells.shape), cells.size

    def _type_of(self, pose: Pose, terrain: int) -> tuple[int, int | None]:
        heading, row, col = self.grid.state_of(pose)
        return row * self.grid.terrain.shape[1] + col, heading
