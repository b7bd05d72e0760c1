"""Six hard kinds of arena, each drawn afresh from a seed, with a robot whose moves are drawn too.

Nothing has been tuned on them.
"""

import math

import numpy as np

from surefoot.navigate.app.task import NavigateTask
from surefoot.settings.loading import validate

KINDS = ("seen-ice", "unseen-ice", "tiled-puddle", "late-spill", "side-slope", "veer-strips")
BOUNDS = (0.2, 0.2, 1.9, 1.4)


def hard_task(kind, seed):
    rng = np.random.default_rng([seed, KINDS.index(kind)])
    layout = {"side-slope": _slope, "veer-strips": _strips}.get(kind, _fork)
    forbidden, start, goal, floor, patches = layout(kind, rng.uniform)
    # The layout is turned to face a random way, so that no direction is favoured.
    facing = 1j ** rng.integers(4)

    def point(x, y):
        place = complex(x, y) * facing
        return [place.real, place.imag]

    def box(x0, y0, x1, y1):
        return {"box": np.sort([point(x0, y0), point(x1, y1)], axis=0).ravel().tolist()}

    for patch in patches:
        area = patch["area"]
        patch["area"] = box(*area) if len(area) == 4 else {"circle": [*point(*area[:2]), area[2]]}
        patch["pull"] = point(*patch.get("pull", (0, 0)))
    stride, swing = rng.uniform((0.06, 0.036), (0.1, 0.054)).tolist()
    inner = -swing / 2 * int(rng.integers(2))  # it turns on the spot, or about one wheel
    left = [inner, inner + swing]
    course = {
        "bounds": box(*BOUNDS),
        "forbidden": [box(*one) for one in forbidden],
        "goal": {"circle": [*point(*goal), 0.08]},
        "start": [*point(*start), math.atan2(facing.imag, facing.real)],
    }
    robot = {"actions": {"left": left, "forward": [stride, stride], "right": left[::-1]}}
    simulation = {"floor": floor, "patches": patches}
    return validate(
        NavigateTask, {"course": course, "robot": robot, "simulation": simulation}, kind
    )


def _fork(kind, draw):
    """A narrow short way and a wider long one round a block, with ice on the short one."""
    near, far, width = draw(0.75, 0.9), draw(1.3, 1.45), draw(0.19, 0.25)
    block = (near, 0.2 + width, far, 1.4 - draw(0.24, 0.32))
    ice = {"surface": "ice", "scatter": draw(0.6, 1.0), "slip": draw(0, 0.4)}
    ice["area"] = (near - draw(-0.05, 0.2), -0.1, far + draw(-0.1, 0.1), draw(0.5, 0.8))
    floor = {"surface": "carpet" if draw() < 0.5 else "wood"}
    if kind == "tiled-puddle":
        floor["look"], ice["area"] = "tiles", (draw(near, far - 0.2), 0.3, draw(0.22, 0.32))
    ice |= {"from_episode": 8} if kind == "late-spill" else {"seen": kind == "seen-ice"}
    return [block], (0.34, draw(0.32, 0.5)), (1.74, draw(0.32, 0.5)), floor, [ice]


def _slope(_, draw):
    """Out and back along the two sides of a fence, each lane narrowed on the slope."""
    width, first = draw(0.21, 0.27), draw(0.85, 0.95)
    lanes = [0.2, 0.48 - width / 2, 0.48 + width / 2, 1.12 - width / 2, 1.12 + width / 2, 1.4]
    narrows = [(first, low, first + 0.3, high) for low, high in np.reshape(lanes, (3, 2)).tolist()]
    slope = {"surface": "wood", "seen": draw() < 0.5, "area": (draw(0.5, 0.65), -0.1, 1.45, 1.7)}
    slope["pull"] = (0, math.copysign(0.5, draw(-1, 1)))
    fence = (0.2, 0.76, 1.5, 0.84)
    return [fence, *narrows], (0.34, 0.48), (0.36, 1.12), {"surface": "carpet"}, [slope]


def _strips(_, draw):
    """A corridor across strips that veer hard each way, and that may all look alike."""
    width, veer, strip = draw(0.2, 0.26), draw(7, 12), draw(0.2, 0.32)
    sides = [(1.0, 0.2, 1.9, 0.8 - width / 2), (1.0, 0.8 + width / 2, 1.9, 1.4)]
    other = {"surface": "wood", "veer": -veer, "seen": draw() < 0.5}
    strips = [
        other | {"area": (x, -0.1, x + strip, 1.7)} for x in np.arange(0.5, 2, 2 * strip).tolist()
    ]
    return sides, (0.36, draw(0.5, 1.1)), (1.78, 0.8), {"surface": "carpet", "veer": veer}, strips
