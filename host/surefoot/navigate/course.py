"""The course: a terrain map, with masks of where the robot may be and where it must go."""

import math
from collections.abc import Mapping
from functools import cached_property
from itertools import pairwise
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from surefoot.arrays import Floats, Ints, Mask
from surefoot.errors import InputError
from surefoot.geometry import Displacement, Pose, apply_outcome, outcome_between
from surefoot.navigate.masks import clearance_in, is_clear, regions_of
from surefoot.navigate.moves import ARC_PARTS, along
from surefoot.navigate.rewards import Ending
from surefoot.navigate.walls import Walls

MOST_CELLS = 50_000_000
MOST_LAYERS = 16
ASKEW = 0.25  # radians
BULGE = 0.01  # metres by which an arc must leave its chord, to be told from it
PARTS = ("terrain", "allowed", "goal", "resolution", "origin", "walls", "footprint", "layers")


class Course:
    """A terrain map, an allowed mask and a goal mask: arrays of one shape, which are copied.

    Cell `[row, col]` starts `col * resolution` along x and `row * resolution` along y from
    `origin`. `allowed` and `goal` apply to the robot's centre, and a goal cell that is not allowed
    is out of bounds. The whole `footprint`, a length and a width about that centre, must clear the
    mask `walls`. `layers` are further named maps that may tell how the ground drives: whole
    numbers are classes, and others are measurements, with NaN where there is none. If `facing` is
    given, the robot is in the goal only while its heading is within `ASKEW` of that.
    """

    def __init__(
        self,
        terrain: ArrayLike,
        allowed: ArrayLike,
        goal: ArrayLike,
        resolution: float,
        origin: ArrayLike = (0.0, 0.0),
        *,
        walls: ArrayLike | None = None,
        footprint: ArrayLike = (0.0, 0.0),
        layers: Mapping[str, ArrayLike] | None = None,
        facing: float | None = None,
    ) -> None:
        try:
            terrain, allowed, goal = np.asarray(terrain), np.asarray(allowed), np.asarray(goal)
        except ValueError:
            raise InputError(
                "the rows of terrain, allowed and goal must be of one length"
            ) from None
        if terrain.ndim != 2 or not terrain.shape == allowed.shape == goal.shape:
            raise InputError(
                "terrain, allowed and goal must be 2-D arrays of one shape, "
                f"not {terrain.shape}, {allowed.shape} and {goal.shape}"
            )
        if terrain.size > MOST_CELLS:
            raise InputError(
                f"the course has {terrain.size:,} cells and the limit is {MOST_CELLS:,}; "
                "use a coarser resolution"
            )
        if terrain.dtype.kind not in "iub":
            raise InputError(f"terrain must hold integer labels, not {terrain.dtype}")
        if not (np.asarray(resolution).dtype.kind in "iuf" and 0 < resolution < math.inf):
            raise InputError(f"resolution must be a positive number of metres, not {resolution!r}")
        if any(mask.dtype.kind == "f" and np.isnan(mask).any() for mask in (allowed, goal)):
            raise InputError("allowed and goal must be true or false in each cell, and never NaN")
        if not (layers is None or isinstance(layers, Mapping)):
            raise InputError("layers must be a dictionary of arrays, by name")
        if not goal.any():
            raise InputError("the goal is empty; mark at least one allowed cell as goal")
        if not (facing is None or (isinstance(facing, Real) and math.isfinite(facing))):
            raise InputError(f"facing must be a heading in radians, not {facing!r}")
        self.facing = None if facing is None else float(facing)
        self.terrain: Ints = terrain.copy()
        self.allowed: Mask = allowed.astype(bool, order="C")
        self.resolution = float(resolution)
        self.origin = _pair(origin, "origin must be an x and a y in metres", -math.inf)
        self.footprint = _pair(footprint, "footprint must be a length and a width in metres", 0)
        self.walls: Mask = np.zeros_like(self.allowed)
        if walls is not None:
            self.walls = self._map_of(walls, "walls").astype(bool)
        if len(layers := layers or {}) > MOST_LAYERS:
            raise InputError(f"the course has {len(layers)} layers and the limit is {MOST_LAYERS}")
        self.layers = {str(name): self._map_of(layers[name], f"layer {name!r}") for name in layers}
        self._walls = None
        if self.walls.any():
            if math.hypot(*self.footprint) > self.diagonal:
                raise InputError("the footprint is larger than the course; give metres")
            self._walls = Walls(self.walls, np.divide(self.footprint, self.resolution))
            self.allowed &= self._walls.roomy
        self.goal: Mask = goal.astype(bool, order="C") & self.allowed
        if not self.goal.any():
            raise InputError(
                "the goal cannot be reached, because none of it is on allowed ground; "
                "move it inside the bounds"
            )

    def replace(self, **parts: Any) -> "Course":
        """Return a copy, with these of the constructor's arguments changed.

        If only the terrain or goal changes, the other maps are shared, since they may be large.
        """
        copy = Course(**{part: getattr(self, part) for part in (*PARTS, "facing")} | parts)
        if parts and parts.keys() <= {"terrain", "goal", "layers", "facing"}:
            same = {"terrain", "goal", "allowed", "walls", "_walls", "clearance"} - parts.keys()
            vars(copy).update({name: vars(self)[name] for name in same & vars(self).keys()})
        return copy

    @cached_property
    def labels(self) -> list[int]:
        """The terrain labels found on allowed ground, in order."""
        return [int(label) for label in np.unique(self.terrain[self.allowed])]

    @cached_property
    def clearance(self) -> Floats:
        """Cells from each cell to the nearest that is not allowed, or to the array's edge."""
        return clearance_in(self.allowed)

    @property
    def diagonal(self) -> float:
        return math.hypot(*self.terrain.shape) * self.resolution

    def cell_of(self, pose: Pose) -> tuple[int, int]:
        """Return the (row, col) under a pose, which may lie off the array."""
        (left, bottom), side = self.origin, self.resolution
        return math.floor((pose.y - bottom) / side), math.floor((pose.x - left) / side)

    def in_cells(self, poses: ArrayLike) -> Floats:
        """Return poses with their x and y in cells from the array's corner."""
        return np.subtract(poses, (*self.origin, 0)) / (self.resolution, self.resolution, 1)

    def centres_of(self, cells: ArrayLike) -> Floats:
        """Return the (x, y) at the centre of each (row, col)."""
        return (np.asarray(cells)[..., ::-1] + 0.5) * self.resolution + self.origin

    def allows(self, pose: Pose) -> bool:
        (row, col), (rows, cols) = self.cell_of(pose), self.allowed.shape
        return 0 <= row < rows and 0 <= col < cols and bool(self.allowed[row, col])

    def terrain_at(self, pose: Pose) -> int:
        """Return the label under an allowed pose."""
        return int(self.terrain[self.cell_of(pose)])

    def nearest_allowed(self, pose: Pose) -> Pose:
        """Return the pose itself if it is allowed, or else the nearest allowed cell's centre."""
        if self.allows(pose):
            return pose
        xs, ys = self.centres_of(np.argwhere(self.clearance == 1)).T
        nearest = np.hypot(xs - pose.x, ys - pose.y).argmin()
        return Pose(float(xs[nearest]), float(ys[nearest]), pose.heading)

    def some_places(self, count: int) -> Floats:
        """Return the (x, y) of about `count` allowed cells, evenly spread."""
        thin = math.ceil(math.sqrt(self.allowed.sum() / count))
        return self.centres_of(np.argwhere(self.allowed[::thin, ::thin]) * thin)

    def clears_walls(self, starts: ArrayLike, ends: Floats) -> Mask:
        """Return which moves, from one pose or from one each, keep the footprint off the walls."""
        if self._walls is None:
            return np.ones(len(ends), bool)
        return self._walls.clear(self.in_cells(starts), self.in_cells(ends))

    def ending(self, pose: Pose, next_pose: Pose) -> Ending | None:
        """Return how a step ends the episode, if it does. To touch a wall is `out` too.

        The robot is taken to have gone straight there, or along an even arc if that differs.
        """
        ahead, left, turn = outcome = outcome_between(pose, next_pose)
        way = [pose, next_pose]
        if math.hypot(ahead, left) * abs(turn) / 8 > BULGE:
            parts = along(np.array([outcome]), ARC_PARTS)[:-1, 0].tolist()
            way[1:1] = [apply_outcome(pose, Displacement(*part)) for part in parts]
        poses = np.array(way)
        cells = self.in_cells(poses)[:, :2].tolist()
        clear = all(is_clear(self.clearance, *start, *end) for start, end in pairwise(cells))
        if not (clear and self.clears_walls(poses[:-1], poses[1:]).all()):
            return "out"
        arrived = self.goal[self.cell_of(next_pose)] and self.faces(np.array(next_pose.heading))
        return "goal" if arrived else None

    def faces(self, headings: Floats) -> Mask:
        """Return at which of these headings the robot may arrive."""
        if self.facing is None:
            return np.ones(headings.shape, bool)
        return np.asarray(np.cos(headings - self.facing) > math.cos(ASKEW))

    def joins_goal(self, pose: Pose, mask: Mask) -> bool:
        """Return whether one connected region of `mask` holds both the pose and a goal cell."""
        regions = regions_of(mask)
        region = regions[self.cell_of(pose)]
        return bool(region and (regions[self.goal] == region).any())

    def check_start(self, pose: Pose) -> None:
        """Raise `InputError` unless the goal can be reached from this pose."""
        place = f"({pose.x:g}, {pose.y:g})"
        if not self.clears_walls(pose, np.array([pose]))[0]:
            raise InputError(f"at the start {place} the robot's body touches a wall; move it away")
        if not self.allows(pose):
            raise InputError(
                f"the start {place} is outside the bounds; move it onto allowed ground "
                "(positions are in metres)"
            )
        if not self.joins_goal(pose, self.allowed):
            raise InputError(
                f"the goal cannot be reached from {place}, because forbidden ground cuts it off; "
                "leave a passage between them"
            )

    def _map_of(self, values: ArrayLike, name: str) -> NDArray[Any]:
        array = np.array(values, order="C")
        if array.shape != self.terrain.shape or array.dtype.kind not in "iubf":
            raise InputError(
                f"{name} must be numbers in the terrain's shape {self.terrain.shape}, "
                f"not {array.dtype} in the shape {array.shape}"
            )
        return array


def _pair(values: ArrayLike, rule: str, least: float) -> tuple[float, float]:
    pair = np.asarray(values)
    is_pair = pair.shape == (2,) and pair.dtype.kind in "iuf"
    if not (is_pair and np.isfinite(pair).all() and pair.min() >= least):
        raise InputError(f"{rule}, not {values!r}")
    return float(pair[0]), float(pair[1])
