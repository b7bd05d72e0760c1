"""Where a robot with a body may stop and turn, and the gates that lead from one part to another."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from surefoot.arrays import Floats, Mask
from surefoot.mission import constants as const
from surefoot.mission.obstacles import Obstacle, Profile, RobotSpec
from surefoot.navigate.course import Course
from surefoot.navigate.masks import CELL_DIAGONAL, clearance_in, depth_in


class Edge(NamedTuple):
    """An obstacle's edge, which the robot must cross at a right angle."""

    x: float
    y: float
    heading: float  # of travel across it
    depth: float  # to the last edge of a flight
    drop: float  # the height of the highest fall on the way


class Gate(NamedTuple):
    """A corridor across ground on which the robot may not stop: an edge or a dropout zone."""

    name: str
    clearance: Floats  # cells to the edge of the ground that the robot's centre may pass over
    edge: Edge | None = None
    climb: Profile | None = None
    landing: float = math.inf  # metres past the last edge to a drop that may not be taken

    def within(self, cells: Mask) -> "Gate":
        return self._replace(clearance=clearance_in((self.clearance > 0) & cells))


class Layout:
    """A mission's masks and gates. `allowed` is level, clear of edges and within radio range."""

    def __init__(
        self,
        ground: Course,
        dropout: Mask,
        obstacles: Sequence[Obstacle],
        build: RobotSpec,
    ) -> None:
        bounds, resolution, self._origin = ground.allowed, ground.resolution, ground.origin
        self.resolution, self.obstacles, self.build = resolution, tuple(obstacles), build
        self._rim = math.ceil(build.radius / resolution) + 1
        # A passage is driven blind, and may end askew, so it keeps room to turn beside walls.
        corner = math.hypot(*ground.footprint) / 2 / resolution + CELL_DIAGONAL
        self._passable = bounds & (depth_in(~ground.walls) > corner)
        # An edge just off the array matters too.
        ys, xs = ((np.arange(-self._rim, n + self._rim) + 0.5) * resolution for n in bounds.shape)
        self._ys, self._xs = ys[:, None] + self._origin[1], xs[None] + self._origin[0]
        self._heights = np.zeros((self._ys.size, self._xs.size))
        for obstacle in obstacles:
            np.maximum(self._heights, obstacle.heights(self._xs, self._ys), out=self._heights)
        self.levels = sorted({0.0, *(round(obstacle.profile.height, 6) for obstacle in obstacles)})
        self._depths = [depth_in(np.isclose(self._heights, level)) for level in self.levels]
        self.level = bounds & self._clear(np.max(self._depths, axis=0))
        self.dropout: Mask = depth_in(~dropout) * resolution <= const.RADIO_MARGIN * build.wheelbase
        self.allowed = self.level & ~self.dropout
        self.gates = [gate for pair in enumerate(obstacles, 1) for gate in self._gates_of(*pair)]
        if (self.dropout & self.level).any():
            self.gates.append(Gate("cross dropout", clearance_in(self.level & self._passable)))

    def height_under(self, places: Sequence[Floats]) -> float:
        """Return the height under the robot, given its apparent place at each of `levels`."""
        cells = np.subtract(places, self._origin)[:, ::-1] // self.resolution + self._rim
        cells = cells.clip(0, np.subtract(self._heights.shape, 1)).astype(int)
        depths = [depth[row, col] for depth, (row, col) in zip(self._depths, cells, strict=True)]
        return self.levels[int(np.argmax(depths))]

    def _gates_of(self, number: int, obstacle: Obstacle) -> list[Gate]:
        profile, (radius, highest) = obstacle.profile, (self.build.radius, self.build.highest_drop)
        along, across = obstacle.frame(self._xs, self._ys)
        alone = depth_in(np.isclose(self._heights, obstacle.heights(self._xs, self._ys)))
        lane = np.where(np.abs(across) <= obstacle.width / 2 - radius, alone, 0)

        def clearance(*stretches: tuple[float, float]) -> Floats:
            cells, margin = self.level.copy(), radius + 2 * self.resolution
            for start, end in stretches:
                cells |= self._clear(lane * ((start - margin < along) & (along < end + margin)))
            return clearance_in(cells & self._passable)

        flight, far_edge = (0, profile.last_edge), (obstacle.length, obstacle.length)
        up = Edge(*obstacle.place(0), obstacle.heading, profile.last_edge, 0)
        if profile.height <= highest:
            off = Edge(*obstacle.place(obstacle.length), obstacle.heading, 0, profile.height)
            gates = [
                Gate(f"climb {number}", clearance(flight, far_edge), up, profile),
                Gate(f"drive off {number}", clearance(far_edge), off),
            ]
        else:
            gates = [Gate(f"climb {number}", clearance(flight), up, profile, obstacle.landing)]
        if profile.rise <= highest:
            top = obstacle.place(profile.last_edge)
            down = Edge(*top, obstacle.heading + math.pi, profile.last_edge, profile.rise)
            gates.append(Gate(f"descend {number}", clearance(flight), down))
        return gates

    def _clear(self, depth: Floats) -> Mask:
        inner = np.s_[self._rim : -self._rim]
        return depth[inner, inner] * self.resolution >= self.build.radius
