"""A coarse lattice of states laid over the allowed part of a course."""

import math
from functools import cached_property

import cv2
import numpy as np

from surefoot.arrays import Floats, Ints, Mask
from surefoot.compiled import compiled
from surefoot.geometry import Pose
from surefoot.navigate.course import Course
from surefoot.navigate.masks import free_run
from surefoot.navigate.planning.sweeps import DIRECTIONS, ENDED


def cell_size_for(course: Course, cells: int) -> float:
    """Return the side, in metres, of about `cells` square cells that cover the allowed ground."""
    _, _, width, height = cv2.boundingRect(course.allowed.view(np.uint8))
    return math.sqrt(width * height / cells) * course.resolution


class Grid:
    """Square cells of `cell` metres. Each has the terrain of the course cell under its centre."""

    def __init__(self, course: Course, cell: float, headings: int) -> None:
        self.course, self.cell, self.headings = course, cell, headings
        left, bottom, width, height = cv2.boundingRect(course.allowed.view(np.uint8))
        self.origin = tuple(course.centres_of((bottom - 0.5, left - 0.5)).tolist())
        self._sides = np.array([cell, cell, math.tau / headings])
        self._corner = np.array([*self.origin, -self._sides[2] / 2])
        scale = cell / course.resolution
        rows, cols = (max(1, round(extent / scale)) for extent in (height, width))
        # Centres in course cells, kept on the course however thin it is.
        self._xs = left + np.minimum((np.arange(cols) + 0.5) * scale, width - 0.5)
        self._ys = bottom + np.minimum((np.arange(rows) + 0.5) * scale, height - 0.5)
        under = np.ix_(self._ys.astype(int), self._xs.astype(int))

        self.goal = course.goal[under]
        if not self.goal.any():  # smaller than a cell
            x, y = course.centres_of(np.argwhere(course.goal)[course.goal.sum() // 2])
            self.goal[self.state_of(Pose(x, y, 0))[1:]] = True
        live = course.allowed[under] & ~self.goal
        self.terrain: Ints = np.where(
            live, np.searchsorted(course.labels, course.terrain[under]), ENDED
        )

    @property
    def extent(self) -> tuple[float, float, float, float]:
        """Least and greatest x, then least and greatest y."""
        (x, y), (rows, cols) = self.origin, self.terrain.shape
        return x, x + cols * self.cell, y, y + rows * self.cell

    def state_of(self, pose: Pose) -> tuple[int, int, int]:
        """Return the nearest (heading, row, col)."""
        heading, row, col = map(int, self.states_of(np.array(pose)))
        return heading, row, col

    def poses_of(self, states: Ints) -> Floats:
        """Return the pose at the centre of each (heading, row, col)."""
        return self._corner + (states[:, ::-1] + 0.5) * self._sides

    def states_of(self, poses: Floats) -> tuple[Ints, Ints, Ints]:
        """Return the nearest headings, rows and columns, as an index into values."""
        cells = np.floor((poses - self._corner) / self._sides).astype(int)
        (col, row, heading), (rows, cols) = np.moveaxis(cells, -1, 0), self.terrain.shape
        return heading % self.headings, row.clip(0, rows - 1), col.clip(0, cols - 1)

    def poses(self, heading: int = 0) -> Floats:
        """Return the pose at each cell's centre, row after row."""
        cells = np.stack(np.meshgrid(self._ys, self._xs, indexing="ij"), axis=-1).reshape(-1, 2)
        return np.insert(self.course.centres_of(cells - 0.5), 2, heading * self._sides[2], axis=1)

    @cached_property
    def arrived(self) -> Mask:
        """Which `[heading, row, col]` are in the goal."""
        facing = self.course.faces(np.arange(self.headings) * self._sides[2])
        return np.asarray(facing[:, None, None] & self.goal)

    @cached_property
    def live(self) -> Mask:
        """Which `[heading, row, col]` the robot drives on from: those clear of walls and goal."""
        live = ((self.terrain != ENDED) | self.goal) & ~self.arrived
        if self.course.walls.any():
            poses = self.poses_of(np.argwhere(live))
            live[live] = self.course.clears_walls(poses, poses)
        return live

    @cached_property
    def free_runs(self) -> Floats:
        """The distance to forbidden ground in grid cells, by `[direction, row, col]`."""
        runs = _free_runs(self.course.clearance, self._xs, self._ys, DIRECTIONS)
        return runs * (self.course.resolution / self.cell)


@compiled
def _free_runs(clearance: Floats, xs: Floats, ys: Floats, directions: int) -> Floats:
    runs = np.empty((directions, len(ys), len(xs)), np.float32)
    for direction in range(directions):
        angle = math.tau * direction / directions
        dx, dy = math.cos(angle), math.sin(angle)
        for row, y in enumerate(ys):
            for col, x in enumerate(xs):
                runs[direction, row, col] = free_run(clearance, x, y, dx, dy, np.inf)
    return runs
