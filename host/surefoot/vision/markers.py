"""Finding an ArUco marker to a fraction of a pixel."""

import math

import cv2
import numpy as np

from surefoot.arrays import Floats, Picture
from surefoot.errors import InputError
from surefoot.geometry import Pose
from surefoot.vision.calibration import Calibration

EDGE_STATIONS = np.linspace(0.12, 0.88, 24)  # along a side, clear of the rounded corners
EDGE_OFFSETS = np.linspace(-1, 1, 21)
LINE_FIT = np.linalg.pinv(np.vander(EDGE_STATIONS, 2))
SMALLEST_SIDE = 10  # pixels
INSET = 0.5  # pixels: ArUco's corners are the centres of the outermost dark pixels
NEXT, PREVIOUS = [1, 2, 3, 0], [3, 0, 1, 2]


class MarkerFinder:
    def __init__(self, dictionary: str, marker_id: int) -> None:
        codes = cv2.aruco.getPredefinedDictionary(getattr(cv2.aruco, f"DICT_{dictionary}"))
        if not 0 <= marker_id < len(codes.bytesList):
            raise InputError(f"the dictionary {dictionary} has no marker {marker_id}")
        self._id, self._cells = marker_id, codes.markerSize + 2
        settings = self._settings = cv2.aruco.DetectorParameters()
        # By default, the outline of a narrow white rim swallows the marker inside it.
        settings.minMarkerDistanceRate = 0.03
        # Reading only the middle of each bit stops blur from hiding a small marker in plain view.
        settings.perspectiveRemovePixelPerCell = 8
        settings.perspectiveRemoveIgnoredMarginPerCell = 0.25
        self._detector = cv2.aruco.ArucoDetector(codes, settings)

    def find(self, picture: Picture, near: Floats | None = None) -> list[Floats]:
        """Return the (4, 2) corners, clockwise from top left, of each copy of the marker.

        Given the corners that it had a moment ago, only that part of the picture is searched.
        """
        left = top = 0
        if near is not None:
            reach = np.ptp(near, axis=0).max()
            left, top = (near.min(axis=0) - reach).clip(0).astype(int)
            right, bottom = (near.max(axis=0) + reach).astype(int)
            picture = picture[top:bottom, left:right]
        grey = np.asarray(cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY), np.uint8)
        # OpenCV's least size is a share of the picture, which hides the marker in a large one.
        self._settings.minMarkerPerimeterRate = 4 * SMALLEST_SIDE / max(grey.shape)
        self._detector.setDetectorParameters(self._settings)
        outlines, ids, _ = self._detector.detectMarkers(grey)
        found: list[Floats] = []
        for outline, marker_id in zip(outlines, [] if ids is None else ids.ravel(), strict=True):
            corners = np.asarray(outline, np.float64).reshape(4, 2)
            side = math.dist(corners[0], corners[1])
            if marker_id == self._id and all(
                math.dist(corners.mean(axis=0), other.mean(axis=0)) > side / 2 for other in found
            ):
                found.append(self._fit_edges(grey, self._fit_edges(grey, corners)))
        return [np.add(corners, (left, top)) for corners in found]

    def _fit_edges(self, grey: Picture, corners: Floats) -> Floats:
        """Fit a line to each side's dark-to-light step, and cross the lines.

        A whole side gives a far steadier heading than the few pixels around a corner. Points are
        complex numbers here, and arrays run by side, station along it, and offset across it.
        """
        starts = corners @ (1, 1j)
        sides = starts[NEXT] - starts
        outward = -1j * sides / abs(sides)
        reach = np.clip(0.55 * abs(sides).mean() / self._cells, 1.5, 6)  # within the black border
        offsets = EDGE_OFFSETS * reach
        stations = starts[:, None] + sides[:, None] * EDGE_STATIONS
        samples = (stations[..., None] + outward[:, None, None] * offsets).astype(np.complex64)
        pixels = samples.view(np.float32).reshape(-1, len(offsets), 2)
        profiles = cv2.remap(grey, pixels, None, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)
        steps = np.diff(profiles.astype(float)).clip(0) ** 2 + 1e-9
        edges = steps @ (offsets[1:] + offsets[:-1]) / 2 / steps.sum(axis=1)
        slopes, shifts = LINE_FIT @ edges.reshape(4, -1).T
        starts, sides = starts + (shifts - INSET) * outward, sides + slopes * outward
        before = sides[PREVIOUS].conj()
        crossings = (
            starts + sides * (before * (starts[PREVIOUS] - starts)).imag / (before * sides).imag
        )
        return np.column_stack([crossings.real, crossings.imag])


def marker_pose(corners: Floats, calibration: Calibration, height: float) -> Pose:
    """Return the pose of a level marker's centre, heading toward its top edge."""
    places = calibration.locate(corners, height)
    top_left, top_right, bottom_right, bottom_left = places @ (1, 1j)
    ahead = top_left + top_right - bottom_left - bottom_right
    right = top_right + bottom_right - top_left - bottom_left
    x, y = places.mean(axis=0).tolist()
    return Pose(x, y, float(np.angle(ahead + right * 1j)))
