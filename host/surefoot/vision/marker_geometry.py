"""Where a marker is, by its corners in the picture."""

import math

import numpy as np

from surefoot.arrays import Floats
from surefoot.geometry import Pose
from surefoot.vision.calibration import Calibration


def marker_pose(corners: Floats, calibration: Calibration, height: float) -> Pose:
    """Return the pose of a level marker's centre, heading toward its top edge."""
    places = calibration.locate(corners, height)
    top_left, top_right, bottom_right, bottom_left = places @ (1, 1j)
    ahead = top_left + top_right - bottom_left - bottom_right
    right = top_right + bottom_right - top_left - bottom_left
    right *= np.sign(calibration.camera[2])  # a plane seen from behind is mirrored
    x, y = places.mean(axis=0).tolist()
    return Pose(x, y, float(np.angle(ahead + right * 1j)))


def marker_height(corners: Floats, calibration: Calibration, size: float) -> float:
    """Return roughly how high a marker is, by its size. A tilt never shortens its longest span."""
    rays = np.pad(calibration.lens.undistort(corners), ((0, 0), (0, 1)), constant_values=1)
    top_left, top_right, bottom_right, bottom_left = rays / np.linalg.norm(rays, axis=1)[:, None]
    ahead = top_left + top_right - bottom_left - bottom_right
    right = top_right + bottom_right - top_left - bottom_left
    distance = 2 * size / np.linalg.norm([ahead, right], 2)
    behind = np.append(calibration.locate(corners).mean(axis=0), 0)
    return float(calibration.camera[2] * (1 - distance / math.dist(behind, calibration.camera)))


def marker_looks(outline: Floats, calibration: Calibration, size: float) -> float:
    """Return how large a marker looks: 1 in the calibration's plane, and more nearer the camera."""
    behind = calibration.locate(outline) @ (1, 1j)
    return float(abs(np.roll(behind, -1) - behind).mean() / size)


def facing_pose(outline: Floats, calibration: Calibration, looks: float) -> Pose:
    """Return the pose of a marker whose distance from the plane is known only by how it looks."""
    return marker_pose(outline, calibration, calibration.camera[2] * (1 - 1 / looks))
