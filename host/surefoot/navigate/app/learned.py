"""The learned map in colours and words, alike for the report and the page."""

import math
from typing import Any

import numpy as np

from surefoot.arrays import Picture
from surefoot.navigate.learned_map import LearnedGround, LearnedMap
from surefoot.vision.labels import PALETTE, to_bgr

COLOURS = PALETTE[::-1]  # so that a ground is not taken for the terrain of the same number
MEANINGS = {
    "terrain": "how the ground looks",
    "stance": "which corners are on another terrain",
    "place": "the place, beyond its looks",
    "slope": "a pull that is fixed in the room",
    "change": "ground that changed during the run",
}


def learned_overlay(learned: LearnedMap) -> Picture:
    """Return blue, green, red and opacity: the grounds blended, and faint where little is known."""
    shares = np.nan_to_num(learned.shares)
    colours = to_bgr(COLOURS).astype(float)
    known = shares.sum(axis=2, keepdims=True)
    blend = shares @ colours[: shares.shape[2]] / np.maximum(known, 1e-9)
    return np.dstack([blend, 220 * known**3]).round().astype(np.uint8)


def learned_in_words(learned: LearnedMap) -> dict[str, Any]:
    """Return `grounds`, each with a `name`, `colour` and `drives`, and what `mattered`."""
    grounds = [
        {
            "name": f"Ground {chr(ord('A') + number)}",
            "colour": COLOURS[number],
            "drives": _drives(one),
        }
        for number, one in enumerate(learned.grounds)
    ]
    return {"grounds": grounds, "mattered": [MEANINGS.get(name, name) for name in learned.mattered]}


def _drives(ground: LearnedGround) -> str:
    ahead, scatter = (round(1000 * metres) for metres in (ground.ahead, ground.scatter))
    turn, swerve = (round(math.degrees(angle)) for angle in (ground.turn, ground.turn_scatter))
    words = f"a straight move goes {ahead} ± {scatter} mm, and turns {turn} ± {swerve}°"
    x, y = ground.pull
    if pull := round(1000 * math.hypot(x, y)):
        words += f"; it is pulled {pull} mm toward {math.degrees(math.atan2(y, x)) % 360:.0f}°"
    return f"{words} ({ground.steps} step{'s' * (ground.steps != 1)})"
