"""The maps of the floor that a user gives as files, brought onto the course's cells."""

import math
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from surefoot.arrays import Ints, Picture
from surefoot.errors import InputError
from surefoot.navigate import Course
from surefoot.navigate.app.grids import Grid, check_size, grid_of, resampled
from surefoot.navigate.app.task import FloorTask, LayerSection, MapSection
from surefoot.navigate.app.terrain import UNPAINTED, check_like_photo, found_terrain
from surefoot.vision.calibration import Calibration
from surefoot.vision.labels import MOST_TERRAINS, labels_from_paint
from surefoot.vision.pictures import MOST_PIXELS, read_grey, read_picture

FEW_COLOURS = 16  # in a picture with no soft edges, where the smallest patch is meant
LEAST_COVER = 0.98  # of the course by a terrain map; the rest takes the nearest pixel's terrain


def check_maps(task: FloorTask, course: Course, calibration: Calibration | None) -> None:
    """Refuse a file that cannot be read, or that lies elsewhere than the course."""
    if section := task.terrain.map:
        picture, grid = map_picture(section)
        on_map = resampled(np.ones(picture.shape[:2], np.uint8), grid, grid_of(course), 0)
        if (share := on_map[course.allowed].mean()) < LEAST_COVER:
            raise InputError(
                f"{section.file} covers only {share:.0%} of the course; check the origin and "
                "resolution in terrain.map, or shrink the bounds"
            )
    for name, layer in task.terrain.layers.items():
        values = _values_in(layer)
        if layer.origin is None and calibration is None:
            continue
        known = np.isfinite(values) if values.ndim == 2 else np.ones(values.shape[:2], bool)
        if not _placed(known.view(np.uint8), layer, course, calibration, 0)[course.allowed].any():
            raise InputError(
                f"the layer {name!r} has no value on the course; check its origin and resolution"
            )


def map_picture(section: MapSection) -> tuple[Picture, Grid]:
    """Return a terrain map's picture, with its lowest row first, and where it lies."""
    picture = read_picture(section.file, UNPAINTED)[::-1]
    check_size(picture.shape, section.file)
    return picture, Grid(picture.shape[:2], section.resolution, section.origin)


def mapped_terrain(task: FloorTask, section: MapSection, course: Course) -> Ints:
    picture, grid = map_picture(section)
    return resampled(_classes_in(picture, grid, task), grid, grid_of(course))


def layers_of(
    task: FloorTask, course: Course, calibration: Calibration | None
) -> dict[str, NDArray[Any]]:
    """Return each layer as `Course` takes it. Ground that classes do not cover is one more."""
    layers = {}
    for name, layer in task.terrain.layers.items():
        values = _values_in(layer)
        if values.ndim == 3 and layer.origin and layer.resolution:
            grid = Grid(values.shape[:2], layer.resolution, layer.origin)
            values = _classes_in(values[::-1], grid, task)[::-1]
        elif values.ndim == 3:
            floor = _placed(values, layer, course, calibration, 0)
            layers[name] = _classes_in(floor, grid_of(course), task)
            continue
        elif layer.classes:
            values = np.unique(values, return_inverse=True)[1].reshape(values.shape)
            if values.max() >= MOST_TERRAINS:
                raise InputError(
                    f"{layer.file} has over {MOST_TERRAINS} values; if it is a measurement, "
                    "take out classes"
                )
            values = values.astype(np.uint8)
        outside = math.nan if values.dtype.kind == "f" else int(values.max()) + 1
        layers[name] = _placed(values, layer, course, calibration, outside)
    return layers


def _placed(
    values: NDArray[Any],
    layer: LayerSection,
    course: Course,
    calibration: Calibration | None,
    outside: float,
) -> NDArray[Any]:
    if layer.origin and layer.resolution:
        grid = Grid(values.shape[:2], layer.resolution, layer.origin)
        return resampled(values[::-1], grid, grid_of(course), outside)
    assert calibration  # or the task would have been refused
    check_like_photo(values, layer.file, calibration)
    return calibration.floor_view(values, *grid_of(course)[:3], smooth=False)


def _classes_in(picture: Picture, grid: Grid, task: FloorTask) -> NDArray[np.uint8]:
    """Return a class for each flat colour of a drawing, or for each terrain of a photograph."""
    colours = picture @ np.array((1, 1 << 8, 1 << 16), np.int32)
    found, areas = np.unique(colours, return_counts=True)
    if len(found) <= FEW_COLOURS:
        ranks = np.argsort(np.argsort(-areas, kind="stable")).astype(np.uint8)
        return np.asarray(ranks[np.searchsorted(found, colours)])
    try:
        return labels_from_paint(picture)
    except InputError:
        return found_terrain(task, grid, picture).astype(np.uint8)


def _values_in(layer: LayerSection) -> NDArray[Any]:
    """Return a colour picture, or numbers with NaN where there is none; the top row first."""
    values: NDArray[Any]
    if layer.file.suffix.lower() == ".npy":
        # One that is placed by an origin has the rows of a course, and any other of a picture.
        values = _read_array(layer.file)[:: -1 if layer.origin else 1]
    elif (grey := read_grey(layer.file)) is not None:
        values = grey
    else:
        values = read_picture(layer.file, UNPAINTED)
    check_size(values.shape, layer.file)
    if values.ndim == 2:
        missing = math.nan if layer.missing is None else np.float32(layer.missing)
        values[np.isinf(values) | (values == missing)] = np.nan
    return values


def _read_array(path: Path) -> NDArray[np.float32]:
    remedy = "give a 2-D array of numbers, saved by numpy.save"
    try:
        stored = np.lib.format.open_memmap(path, "r")
    except Exception as error:  # parsing a damaged header raises many kinds
        cause = getattr(error, "strerror", None) or "it is damaged, or holds objects"
        raise InputError(f"cannot read {path}: {cause}; {remedy}") from error
    if stored.size > MOST_PIXELS:
        raise InputError(f"{path} has over {MOST_PIXELS:,} values; thin it out")
    array = stored[..., 0] if stored.shape[2:] == (1,) else stored
    if array.ndim != 2 or array.dtype.kind not in "iubf" or not array.size:
        raise InputError(f"{path} holds {array.dtype} in the shape {array.shape}; {remedy}")
    with np.errstate(over="ignore"):  # the largest double often stands for no value
        return np.array(array, np.float32)
