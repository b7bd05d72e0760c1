"""Converts pixels to metres, by a lens model, a floor homography and the camera's position."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from surefoot.arrays import Floats, Picture
from surefoot.errors import InputError

MOST_FLOOR_ERROR = 0.02  # of the floor points' span
MOST_MAPPED = 1_000_000  # cells of a floor view at a time, since each takes 8 bytes to map


@dataclass(frozen=True)
class Lens:
    matrix: Floats
    distortion: Floats  # OpenCV's k1, k2, p1, p2, k3; or with k4 to k6 too, and no p1 or p2
    error: float | None = None  # root mean square pixels on a board; None if it was only estimated
    covariance: Floats | None = None  # of its `Optics`, for a lens measured on a board

    def undistort(self, pixels: Floats) -> Floats:
        """Return the (n, 2) directions that pixels look in, as x/z and y/z."""
        points = np.asarray(pixels, np.float64).reshape(-1, 1, 2)
        if self._profile is None:
            rays = cv2.undistortPoints(points, self.matrix, self.distortion)
            return np.asarray(rays, float)[:, 0]
        # OpenCV's five iterations would leave a fisheye centimetres out.
        angles, radii = self._profile
        across = (points[:, 0] - self.matrix[:2, 2]) / self.matrix.diagonal()[:2]
        radius = np.hypot(*across.T).clip(1e-12)
        return np.asarray(across * (np.tan(np.interp(radius, radii, angles)) / radius)[:, None])

    def distort(self, rays: Floats) -> Floats:
        if self._profile is None:
            zero, points = np.zeros(3), homogeneous(rays)
            pixels, _ = cv2.projectPoints(points, zero, zero, self.matrix, self.distortion)
            return np.asarray(pixels, float).reshape(-1, 2)
        slope = np.hypot(*rays.T).clip(1e-12)
        across = rays * (np.interp(np.arctan(slope), *self._profile) / slope)[:, None]
        return np.asarray(across * self.matrix.diagonal()[:2] + self.matrix[:2, 2])

    @cached_property
    def _profile(self) -> tuple[Floats, Floats] | None:
        """A rational lens's angles from the axis and their radii, as far as both grow."""
        if len(self.distortion) < 8:
            return None
        k1, k2, _, _, k3, k4, k5, k6 = self.distortion
        slopes = np.tan(angles := np.linspace(0, np.radians(89), 4096))
        above, below = (np.polyval([*k, 1], slopes**2) for k in ((k3, k2, k1), (k6, k5, k4)))
        radii = slopes * above / below
        rising = np.logical_and.accumulate(np.diff(radii, prepend=-1) > 0)
        return angles[rising], radii[rising]


@dataclass(frozen=True)
class Calibration:
    """Maps a camera's pixels to the floor. A climb's is `upright`: x toward the obstacle, y up."""

    size: tuple[int, int]  # the pictures' width and height
    lens: Lens
    floor_from_ray: Floats  # homography
    camera: Floats  # x, y and height
    error: float  # root mean square metres at the floor points
    upright: bool = False
    markers: Mapping[int, Floats] = field(default_factory=dict)  # each one's (4, 2) corners
    view: Picture | None = None  # what the camera saw when calibrated, for detecting a bump
    coordinates: str = ""  # names where the origin and axes lie; a course may ask for it
    mirrored: bool = False  # the camera flips its picture, so markers read backward
    sightings: Mapping[int, Floats] = field(default_factory=dict)  # the markers' corners' pixels
    doubt: Floats | None = None  # metres that the floor may be out, on a lattice over the picture

    def locate(self, pixels: Floats, height: float = 0.0) -> Floats:
        """Return the (x, y) of things seen at these pixels that are `height` above the floor."""
        behind = _transform(self.lens.undistort(pixels), self.floor_from_ray)
        return np.asarray(behind + (self.camera[:2] - behind) * height / self.camera[2])

    def pixels_of(self, places: Floats) -> Floats:
        """Return where (n, 2) places on the floor appear."""
        ray_from_floor = np.linalg.inv(self.floor_from_ray)
        rays = _transform(places, ray_from_floor)
        # Floor behind the camera would otherwise appear in the picture, upside down.
        behind = homogeneous(places) @ ray_from_floor[2] * self.floor_from_ray[2, 2] < 0
        rays[behind] *= -1e3
        return self.lens.distort(rays)

    def floor_view(
        self,
        picture: NDArray[Any],
        shape: tuple[int, ...],
        resolution: float,
        origin: tuple[float, float] = (0, 0),
        *,
        smooth: bool = True,
    ) -> NDArray[Any]:
        """Resample a camera picture, of any scale, onto the course's grid as seen from above."""
        # The mapping is smooth, so it is worked out on a coarse lattice and interpolated.
        coarse = np.minimum(shape, 160)
        ys, xs = (
            (np.arange(-1, count + 1) + 0.5) * cells / count * resolution
            for cells, count in zip(shape, coarse, strict=True)
        )
        pixels = self.pixels_of(np.stack(np.meshgrid(xs, ys), axis=-1).reshape(-1, 2) + origin)
        pixels = (pixels + 0.5) * picture.shape[1::-1] / self.size - 0.5
        row_step, col_step = coarse / shape
        to_coarse = np.array([[col_step, 0, (col_step + 1) / 2], [0, row_step, (row_step + 1) / 2]])
        lattice = pixels.reshape(len(ys), len(xs), 2).astype(np.float32)
        sampling = cv2.INTER_LINEAR if smooth else cv2.INTER_NEAREST
        view = np.empty((*shape, *picture.shape[2:]), picture.dtype)
        for strip in np.array_split(view, math.ceil(math.prod(shape) / MOST_MAPPED)):
            flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
            sources = cv2.warpAffine(lattice, to_coarse, strip.shape[1::-1], flags=flags)
            strip[:] = cv2.remap(picture, sources, None, sampling, borderMode=cv2.BORDER_REPLICATE)
            to_coarse[1, 2] += row_step * len(strip)
        return view


def calibrate_floor(
    size: tuple[int, int],
    lens: Lens,
    places: Floats,
    pixels: Floats,
    *,
    upright: bool = False,
    mirrored: bool = False,
) -> Calibration:
    """Fit the floor to four or more measured (x, y) places and the pixels that show them."""
    rays = lens.undistort(pixels)
    # OpenCV fits in single precision, which would not do far from zero.
    shift_by = np.append(places.mean(axis=0).round(-2), 0)
    places = places - shift_by[:2]
    homography, _ = cv2.findHomography(rays, places)
    if homography is None or min(map(_breadth, (places, rays))) < 0.02:
        raise InputError("the floor points lie in a line; choose ones that spread over the floor")
    error = float(np.sqrt(((_transform(rays, homography) - places) ** 2).sum(axis=1).mean()))
    depths = homogeneous(rays) @ homography[2]
    if error > MOST_FLOOR_ERROR * np.ptp(places, axis=0).max() or np.ptp(np.sign(depths)):
        raise InputError("the floor points do not fit one flat floor; check their order and sizes")
    points = np.pad(places, ((0, 0), (0, 1)))
    _, turn, shift = cv2.solvePnP(points, rays, np.eye(3), np.zeros(4), flags=cv2.SOLVEPNP_SQPNP)
    camera = -cv2.Rodrigues(turn)[0].T @ shift.ravel()
    if mirrored:  # such a picture is what a camera under a glass floor would take
        camera[2] *= -1
    if camera[2] <= 0 and not upright:  # the obstacle may be to the left or to the right
        raise InputError(
            "the floor points are mirrored: seen from above, y must run to the left of x. "
            "Go round the corners anticlockwise"
        )
    shifted = np.asarray(homography) + np.outer(shift_by, homography[2])
    return Calibration(size, lens, shifted, camera + shift_by, error, upright, mirrored=mirrored)


def homogeneous(points: Floats) -> Floats:
    return np.column_stack([points, np.ones(len(points))])


def _transform(points: Floats, homography: cv2.typing.MatLike) -> Floats:
    moved = cv2.perspectiveTransform(np.asarray(points, np.float64)[None], homography)
    return np.asarray(moved)[0]


def _breadth(points: Floats) -> float:
    """Return the points' spread across their main axis, as a share of that along it."""
    along, across = np.linalg.svd(points - points.mean(axis=0), compute_uv=False)
    return float(across / along) if along else 0.0
