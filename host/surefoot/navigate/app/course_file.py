"""A course as a run stores it."""

from pathlib import Path

import numpy as np

from surefoot.errors import InputError
from surefoot.files import atomic_write
from surefoot.navigate.course import PARTS, Course

LAYER = "layer "  # begins the name of a layer's array


def save_course(path: Path, course: Course) -> None:
    arrays = {part: getattr(course, part) for part in PARTS if part != "layers"}
    arrays |= {LAYER + name: layer for name, layer in course.layers.items()}
    with atomic_write(path) as draft:
        np.savez_compressed(draft, **arrays)


def load_course(path: Path) -> Course:
    try:
        with np.load(path) as arrays:
            layers = {k.removeprefix(LAYER): arrays[k] for k in arrays if k.startswith(LAYER)}
            return Course(**{k: arrays[k] for k in arrays if k in PARTS}, layers=layers)
    except Exception as error:  # numpy, zipfile and zlib each have their own kinds
        raise InputError(
            f"{path.parent} has no sound {path.name}: it is damaged, or the run stopped before "
            "it saw the floor"
        ) from error
