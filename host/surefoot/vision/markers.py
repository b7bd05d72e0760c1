"""Finding an ArUco marker to a fraction of a pixel."""

import math

import cv2
import numpy as np

from surefoot.arrays import Floats, Picture
from surefoot.errors import InputError
from surefoot.geometry import Pose
from surefoot.vision.calibration import Calibration

EDGE_STATIONS = np.linspace(0.12, 0.88, 24)  # along a side, clear of the rounded corners
EDGE_SAMPLES = 21


class MarkerFinder:
    def __init__(self, dictionary: str, marker_id: int) -> None:
        codes = cv2.aruco.getPredefinedDictionary(getattr(cv2.aruco, f"DICT_{dictionary}"))
        if not 0 <= marker_id < len(codes.bytesList):
            raise InputError(f"the dictionary {dictionary} has no marker {marker_id}")
        self._id, self._cells = marker_id, codes.markerSize + 2
        settings = cv2.aruco.DetectorParameters()
        # By default, the outline of a narrow white rim swallows the marker inside it.
        settings.minMarkerDistanceRate = 0.03
        self._detector = cv2.aruco.ArucoDetector(codes, settings)

    def find(self, picture: Picture) -> list[Floats]:
        """Return the (4, 2) corners, clockwise from top left, of each copy of the marker."""
        grey = np.asarray(cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY), np.uint8)
        outlines, ids, _ = self._detector.detectMarkers(grey)
        found: list[Floats] = []
        for outline, marker_id in zip(outlines, [] if ids is None else ids.ravel(), strict=True):
            corners = np.asarray(outline, np.float64).reshape(4, 2)
            side = math.dist(corners[0], corners[1])
            if marker_id == self._id and all(
                math.dist(corners.mean(axis=0), other.mean(axis=0)) > side / 2 for other in found
            ):
                found.append(self._fit_edges(grey, self._fit_edges(grey, corners)))
        return found

    def _fit_edges(self, grey: Picture, corners: Floats) -> Floats:
        """Fit a line to each side's dark-to-light step, and cross the lines.

        A whole side gives a far steadier heading than the few pixels around a corner.
        """
        lines = []
        for start, end in zip(corners, np.roll(corners, -1, axis=0), strict=True):
            length = math.dist(start, end)
            along = (end - start) / length
            outward = np.array([along[1], -along[0]])
            reach = min(max(0.55 * length / self._cells, 1.5), 6.0)  # within the black border
            offsets = np.linspace(-reach, reach, EDGE_SAMPLES)
            stations = start + np.outer(EDGE_STATIONS * length, along)
            samples = (stations[:, None] + np.outer(offsets, outward)).astype(np.float32)
            profiles = cv2.remap(grey, samples, None, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)
            steps = np.diff(profiles.astype(float), axis=1).clip(0) ** 2 + 1e-9
            edges = steps @ (offsets[1:] + offsets[:-1]) / 2 / steps.sum(axis=1)
            slope, shift = np.polyfit(EDGE_STATIONS, edges, 1)
            ends = (start + shift * outward, end + (shift + slope) * outward)
            lines.append(np.cross([*ends[0], 1], [*ends[1], 1]))
        crossings = np.cross(np.roll(lines, 1, axis=0), lines)
        return np.asarray(crossings[:, :2] / crossings[:, 2:])


def marker_pose(corners: Floats, calibration: Calibration, height: float) -> Pose:
    """Return the pose of a level marker's centre, heading toward its top edge."""
    places = calibration.locate(corners, height)
    top_left, top_right, bottom_right, bottom_left = places @ (1, 1j)
    ahead = top_left + top_right - bottom_left - bottom_right
    right = top_right + bottom_right - top_left - bottom_left
    x, y = places.mean(axis=0).tolist()
    return Pose(x, y, float(np.angle(ahead + right * 1j)))
