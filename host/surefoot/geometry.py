"""Poses, and moves between them in the robot's own frame."""

import math
from collections.abc import Iterable
from typing import NamedTuple

from surefoot.errors import InputError

POSITION_NOISE, HEADING_NOISE = 0.01, 0.05  # metres and radians, for a robot at rest


class Pose(NamedTuple):
    """Metres and radians; the heading runs from +x toward +y."""

    x: float
    y: float
    heading: float


class Displacement(NamedTuple):
    """What one action did, in the frame of the robot as it stood before."""

    ahead: float
    left: float
    turn: float


def place_in_words(x: float, y: float) -> str:
    """Return a place for a message, to a tenth of a millimetre however far it is from zero."""
    return f"({round(x, 4):.12g}, {round(y, 4):.12g})"


def wrap_angle(angle: float) -> float:
    """Return the same direction within [-pi, pi]."""
    return math.remainder(angle, math.tau)


def as_pose(values: Iterable[float], name: str = "pose") -> Pose:
    """Return three finite numbers as a pose, or raise `InputError`."""
    try:
        pose = Pose(*map(float, values))
    except (TypeError, ValueError):
        raise InputError(f"{name} must be three numbers (x, y, heading), not {values!r}") from None
    if not all(map(math.isfinite, pose)):
        raise InputError(
            f"{name} {tuple(pose)} is not finite (NaN or infinity); "
            "leave out a step in which the robot was not located"
        )
    return pose


def apply_outcome(pose: Pose, outcome: Displacement) -> Pose:
    """Return where an outcome leaves the robot: the paper's η."""
    cos, sin = math.cos(pose.heading), math.sin(pose.heading)
    return Pose(
        pose.x + cos * outcome.ahead - sin * outcome.left,
        pose.y + sin * outcome.ahead + cos * outcome.left,
        wrap_angle(pose.heading + outcome.turn),
    )


def outcome_between(pose: Pose, next_pose: Pose) -> Displacement:
    """Return the outcome that `apply_outcome` would turn into `next_pose`."""
    cos, sin = math.cos(pose.heading), math.sin(pose.heading)
    dx, dy = next_pose.x - pose.x, next_pose.y - pose.y
    return Displacement(
        cos * dx + sin * dy, cos * dy - sin * dx, wrap_angle(next_pose.heading - pose.heading)
    )


def has_moved(before: Pose, now: Pose) -> bool:
    """Tell whether two poses differ by more than the noise of a robot at rest."""
    turn = abs(wrap_angle(now.heading - before.heading))
    return math.dist(before[:2], now[:2]) > POSITION_NOISE or turn > HEADING_NOISE
