"""A path follower as ROS users run one: a costmap, a shortest path, and a look-ahead."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import coo_array
from scipy.sparse.csgraph import dijkstra

from surefoot.arrays import Floats, Ints, Mask
from surefoot.compiled import compiled
from surefoot.errors import InputError
from surefoot.geometry import Displacement, Pose, apply_outcome
from surefoot.navigate.agents.agent import Agent, Transition, ValueMap
from surefoot.navigate.course import Course
from surefoot.navigate.masks import is_clear

INFLATION = 60.0  # extra cost of a metre at the very edge, in metres; more keeps further away
DECAY = 0.5  # strides over which that falls by a factor of e
URGENCY = 1.0  # weight of the cost to go after every move, without which it dawdles before a gap
DEPTH = 4  # moves of look-ahead
BEAM = 64  # sequences of moves that are kept at each depth
MEASUREMENTS = 3  # of each action whose nominal move is not given
MOST_CELLS = 100_000  # of the costmap
LETHAL = 1e7  # cost of a metre of forbidden ground: more than any way round


def nominal_move(left: float, right: float, gauge: float) -> Displacement:
    """Return the arc on which two wheels roll if neither slips."""
    turn = (right - left) / gauge
    chord = (left + right) / 2 * float(np.sinc(turn / math.tau))
    return Displacement(chord * math.cos(turn / 2), chord * math.sin(turn / 2), turn)


class Costmap:
    """The cost of a metre at each place, and the cheapest way from there to the goal."""

    def __init__(self, course: Course, stride: float) -> None:
        self._course, self._stride = course, stride
        self._block = math.ceil(math.sqrt(course.allowed.size / MOST_CELLS))
        self.cell = self._block * course.resolution
        room = self._pooled(course.clearance, np.minimum) * course.resolution
        cost = np.where(room > 0, self._inflated(room), LETHAL)
        goal = np.flatnonzero(self._pooled(course.goal, np.maximum))
        to_go, onward, _ = dijkstra(
            _graph_of(cost * self.cell), False, goal, return_predecessors=True, min_only=True
        )
        self.to_go = np.where(room > 0, to_go.reshape(cost.shape), np.nan)
        self._to_go = to_go
        onward[goal] = goal
        for _ in range(math.ceil(math.log2(max(stride / self.cell, 1)))):  # a stride along the way
            onward = onward[onward]
        here, there = (
            np.unravel_index(cells, cost.shape) for cells in (np.arange(cost.size), onward)
        )
        self._bearing = np.arctan2(*np.subtract(there, here))

    def look_up(self, poses: Floats) -> tuple[Floats, Floats, Floats]:
        """Return each pose's cost of a metre, its cost to go, and its turn onto the path."""
        course = self._course
        cols, rows = course.in_cells(poses)[:, :2].astype(int).T
        cost = self._inflated(course.clearance[rows, cols] * course.resolution)
        cells = rows // self._block * self.to_go.shape[1] + cols // self._block
        turn = (self._bearing[cells] - poses[:, 2] + math.pi) % math.tau - math.pi
        return cost, self._to_go[cells], abs(turn)

    def _inflated(self, room: Floats) -> Floats:
        return np.asarray(1 + INFLATION * np.exp(-room / (DECAY * self._stride)), float)

    def _pooled(self, cells: Floats | Mask, combine: np.ufunc) -> Floats:
        for axis in (0, 1):
            cells = combine.reduceat(cells, range(0, cells.shape[axis], self._block), axis)
        return np.asarray(cells, float)


class Follower(Agent):
    """Takes the first of the few moves that best follow the costmap, and ignores terrain.

    `moves` gives each action's nominal (ahead, left, turn). Without it, the median of each
    action's first few outcomes is taken. Nothing else is learned.
    """

    def __init__(
        self,
        course: Course,
        actions: Sequence[Any],
        seed: int,
        moves: Mapping[Any, ArrayLike] | None = None,
    ) -> None:
        super().__init__(course, actions, seed)
        self._moves = np.zeros((len(actions), 3)) if moves is None else _checked(moves, actions)
        self._measured: dict[int, list[Displacement]] = (  # until there are enough
            {action: [] for action in range(len(actions))} if moves is None else {}
        )
        self._costmap: tuple[Course, float, Costmap] | None = None

    def learn(self, step: Transition) -> None:
        if (outcomes := self._measured.get(step.action)) is not None:
            outcomes.append(step.outcome)
            self._moves[step.action] = np.median(outcomes, axis=0)
            if len(outcomes) == MEASUREMENTS:
                del self._measured[step.action]

    def choose(self, pose: Pose, terrain: int) -> int:
        for action in sorted(self._measured, key=lambda action: len(self._measured[action])):
            twice_as_far = apply_outcome(pose, Displacement(*2 * self._moves[action]))
            if self.course.ending(pose, twice_as_far) != "out":
                return action
        return self.best_of(-self._look_ahead(pose))

    def value_map(self) -> ValueMap:
        costmap, (x, y) = self._current_costmap(), self.course.origin
        height, width = np.multiply(costmap.to_go.shape, costmap.cell).tolist()
        values = np.where(costmap.to_go > 0, -costmap.to_go, np.nan)
        return ValueMap(values, (x, x + width, y, y + height), "minus the cost of the path")

    @property
    def _stride(self) -> float:
        return max(float(np.hypot(*self._moves[:, :2].T).max()), self.course.resolution)

    def _current_costmap(self) -> Costmap:
        if not self._costmap or self._costmap[:2] != (self.course, self._stride):
            self._costmap = self.course, self._stride, Costmap(self.course, self._stride)
        return self._costmap[2]

    def _look_ahead(self, pose: Pose) -> Floats:
        """Return the cost of the best sequence of moves that each action begins."""
        costmap, course, count = self._current_costmap(), self.course, self.action_count
        swing = max(abs(self._moves[:, 2]).max(), 0.01)
        best = np.full(count, np.inf)
        poses, spent, first = np.array([pose]), np.zeros(1), np.arange(count)
        for depth in range(1, DEPTH + 1):
            starts, spent = poses.repeat(count, axis=0), spent.repeat(count)
            first = first.repeat(count) if depth > 1 else first
            poses = _moved(poses, self._moves)
            clear = _are_clear(course.clearance, course.in_cells(starts), course.in_cells(poses))
            clear &= course.clears_walls(starts, poses)
            # If every sequence leaves the course, the one that stays longest may yet be lucky.
            np.minimum.at(best, first[~clear], LETHAL * course.diagonal * (DEPTH + 1 - depth))
            poses, spent, first = poses[clear], spent[clear], first[clear]
            cost, to_go, turn = costmap.look_up(poses)
            to_go = to_go + cost * self._stride * turn / swing
            spent = spent + cost * self._stride + URGENCY * to_go
            total = spent + to_go
            cols, rows = course.in_cells(poses)[:, :2].astype(int).T
            arrived = course.goal[rows, cols]
            np.minimum.at(best, first[arrived], spent[arrived])
            kept: Ints = np.flatnonzero(~arrived)[total[~arrived].argsort()[:BEAM]]
            poses, spent, first, total = poses[kept], spent[kept], first[kept], total[kept]
        np.minimum.at(best, first, total)
        return best


def _checked(moves: Mapping[Any, ArrayLike], actions: Sequence[Any]) -> Floats:
    try:
        table = np.array([moves[action] for action in actions], float)
    except (LookupError, TypeError, ValueError):
        table = np.zeros(0)
    if table.shape != (len(actions), 3) or not np.isfinite(table).all():
        raise InputError(f"moves must give (ahead, left, turn) for each of {tuple(actions)}")
    return table


def _graph_of(cost: Floats) -> coo_array:
    """Join each cell to its eight neighbours, at the mean of their costs for each cell's side."""
    cells = np.arange(cost.size, dtype=np.int32).reshape(cost.shape)
    pairs = [
        (cells[:, :-1], cells[:, 1:], 1),
        (cells[:-1], cells[1:], 1),
        (cells[:-1, :-1], cells[1:, 1:], math.sqrt(2)),
        (cells[:-1, 1:], cells[1:, :-1], math.sqrt(2)),
    ]
    one = np.concatenate([starts.ravel() for starts, _, _ in pairs])
    other = np.concatenate([ends.ravel() for _, ends, _ in pairs])
    lengths = np.concatenate([np.full(ends.size, length) for ends, _, length in pairs])
    weights = lengths * (cost.flat[one] + cost.flat[other]) / 2
    return coo_array((weights, (one, other)), (cost.size, cost.size))


def _moved(poses: Floats, moves: Floats) -> Floats:
    """Return where each move leaves each pose, by pose and then move."""
    x, y, heading = poses.T[..., None]
    places = x + 1j * y + np.exp(1j * heading) * (moves[:, 0] + 1j * moves[:, 1])
    return np.stack([places.real, places.imag, heading + moves[:, 2]], axis=2).reshape(-1, 3)


@compiled
def _are_clear(clearance: Floats, starts: Floats, ends: Floats) -> Mask:
    clear = np.empty(len(ends), np.bool_)
    for n in range(len(ends)):
        clear[n] = is_clear(clearance, starts[n, 0], starts[n, 1], ends[n, 0], ends[n, 1])
    return clear
