"""Reads an occupancy map as ROS's map_server does: a YAML file, and the picture that it names."""

import math
from pathlib import Path
from typing import Annotated, Literal, NamedTuple

import numpy as np
import yaml
from pydantic import BaseModel, Field, ValidationError

from surefoot.arrays import Mask
from surefoot.errors import InputError
from surefoot.files import read_text
from surefoot.navigate.app.grids import Grid, check_size, covered, resampled
from surefoot.settings.loading import describe_problems
from surefoot.settings.section import LOWER_CASE, Position
from surefoot.vision.pictures import read_picture

MOST_BYTES = 100_000
UNKNOWN = 205  # the grey that map_saver writes, and which Nav2's usual free_thresh would call free


class MapFile(BaseModel):
    image: Path
    resolution: float = Field(gt=0, le=10)
    origin: tuple[Position, Position, float]
    negate: bool = False
    occupied_thresh: float = Field(0.65, ge=0, le=1)
    free_thresh: float = Field(0.196, ge=0, le=1)
    mode: Annotated[Literal["trinary", "scale", "raw"], LOWER_CASE] = "trinary"


class OccupancyMap(NamedTuple):
    """A map's cells. Those that are neither free nor occupied are unknown."""

    free: Mask
    occupied: Mask
    grid: Grid

    def on(self, grid: Grid) -> tuple[Mask, Mask]:
        """Return another grid's free cells and occupied cells."""
        free = resampled(self.free.view(np.uint8), self.grid, grid, 0).view(bool)
        return free, covered(self.occupied, self.grid, grid)

    def free_box(self) -> list[float]:
        """Return the least x and y of the free cells, then the greatest."""
        rows = np.flatnonzero(self.free.any(axis=1))
        first, last = self.free[rows].argmax(axis=1), self.free[rows, ::-1].argmax(axis=1)
        ends = np.column_stack([np.tile(rows, 2), np.r_[first, self.free.shape[1] - 1 - last]])
        corners = ends[:, None] + np.array([(-0.5, -0.5), (-0.5, 0.5), (0.5, -0.5), (0.5, 0.5)])
        places = self.grid.centres_of(corners.reshape(-1, 2))
        return [round(float(side), 6) for side in (*places.min(axis=0), *places.max(axis=0))]


def read_ros_map(path: Path) -> OccupancyMap:
    file = described_in(path)
    picture = read_picture(image := path.parent / file.image, "#" + f"{UNKNOWN:x}" * 3)[::-1]
    check_size(picture.shape, image)
    grey = np.arange(3 * 255 + 1) / 3  # by the sum of the colours
    if file.mode == "raw":  # percentages
        chance = np.where(grey <= 100, grey / 100, np.nan)
    else:
        chance = grey / 255 if file.negate else 1 - grey / 255
    is_free = (chance < file.free_thresh) & (grey != UNKNOWN)
    sums = picture.sum(axis=2, dtype=np.uint16)
    occupied = (chance > file.occupied_thresh)[sums]
    if not (free := is_free[sums] & ~occupied).any():
        raise InputError(f"{path} has no free cell; check its negate and free_thresh")
    x, y, turn = file.origin
    turn = turn if math.isfinite(turn) else 0.0  # some mappers save an unset one as nan
    return OccupancyMap(free, occupied, Grid(free.shape, file.resolution, (x, y), turn))


def described_in(path: Path) -> MapFile:
    not_a_map = f"{path} is not a ROS map; give the YAML file that map_saver wrote"
    if path.suffix.lower() in (".pgm", ".png", ".bmp"):
        raise InputError(not_a_map)
    try:
        table = yaml.safe_load(read_text(path, MOST_BYTES))
    except (yaml.YAMLError, RecursionError) as error:
        raise InputError(not_a_map) from error
    if not isinstance(table, dict):
        raise InputError(not_a_map)
    try:
        return MapFile.model_validate(table)
    except ValidationError as error:
        raise InputError(f"{path}: {describe_problems(error.errors())}") from error
