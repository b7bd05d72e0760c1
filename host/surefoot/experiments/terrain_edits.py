"""A person's corrections to the terrains that were found."""

from collections.abc import Sequence

import numpy as np

from surefoot.arrays import Ints
from surefoot.errors import InputError
from surefoot.experiments.floor import paint
from surefoot.tasks.navigate import TerrainEdit


def edited(terrain: Ints, edits: Sequence[TerrainEdit], resolution: float) -> Ints:
    """Terrains are named by places, since labels differ from photograph to photograph."""

    def label_at(x: float, y: float) -> int:
        row, col = int(y // resolution), int(x // resolution)
        if not (0 <= row < len(terrain) and 0 <= col < terrain.shape[1]):
            raise InputError(
                f"terrain.edits names ({x:g}, {y:g}), outside the bounds; undo or remove that edit"
            )
        return int(terrain[row, col])

    terrain = terrain.copy()
    for edit in edits:
        if edit.merge:
            cells = terrain == label_at(*edit.merge)
        else:
            cells = paint(edit.area, terrain.shape, resolution)
        unused = np.bincount(terrain.ravel(), minlength=256).argmin()
        terrain[cells] = label_at(*edit.like) if edit.like else unused
    return terrain
