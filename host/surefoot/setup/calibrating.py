"""Calibrating a task's camera from one picture, and keeping the result."""

import itertools
import math
import secrets
from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from surefoot.arrays import Floats, Picture
from surefoot.errors import InputError
from surefoot.tasks.camera import CameraSection, required
from surefoot.tasks.robot import MarkedTrackedSection
from surefoot.tasks.setup import Kind, SetupTask
from surefoot.vision.calibration import Calibration, Lens, calibrate_floor
from surefoot.vision.calibration_file import load_calibration, load_parts, save_calibration
from surefoot.vision.landmarks import Landmarks, view_of
from surefoot.vision.markers import MarkerFinder, MarkerReader, facing_pose, grey_of, marker_looks
from surefoot.vision.survey import alignment, moved, survey
from surefoot.vision.targets import FLOOR_DICTIONARY, FLOOR_IDS, FLOOR_MARKER_SIZE

# What the person must do before `calibrate_by_markers`.
_TAPING = "Tape the four floor markers flat, near the corners of the camera's view"
PREPARATION: dict[Kind, str] = {
    "navigate": _TAPING,
    "mission": _TAPING,
    "climb": "Fix floor markers 1 and 2 upright behind the robot's path, far apart and level with "
    "each other. Stand the robot facing the first riser, with its tracks touching it",
}
SQUARE = np.array([[-1, 1], [1, 1], [1, -1], [-1, -1]]) * FLOOR_MARKER_SIZE / 2
CORNER_NOISE = 0.15  # pixels
MOST_MISFIT = 0.012  # of a marker's side
CLICK_NOISE, MOST_CLICK_MISFIT = 0.0025, 0.01  # of the picture's longer side
LEAST_SPREAD = 0.3  # of the picture's longer side, between two markers
UNMOVED = 0.012  # of the markers' span
MOST_RESCALING = 0.15  # more than any printer's "fit to page"
FURTHEST = 4  # camera heights, beyond which floor is too foreshortened to drive on
MARGIN = 0.03  # of the visible floor, so that a nudged camera still sees nothing below zero


def calibration_of(camera: CameraSection, kind: Kind) -> Calibration:
    calibration = load_calibration(camera.calibration)
    _check_kind(calibration, camera, kind)
    return calibration


def earlier_calibration(task: SetupTask) -> Calibration | None:
    camera = required(task.camera)
    calibration = load_parts(camera.calibration)[2] if camera.calibration.exists() else None
    if calibration:
        _check_kind(calibration, camera, task.kind)
    return calibration


def calibrate_by_markers(
    task: SetupTask,
    picture: Picture,
    *,
    distance: float | None = None,
    camera_height: float | None = None,
    afresh: bool = False,
) -> Calibration:
    """Calibrate and save. Markers that have not moved keep their coordinates, unless `afresh`.

    `distance` is a tape's measure between the marked corners of markers 1 and 2.
    """
    _check_lengths(distance=distance, camera_height=camera_height)
    size, upright = _size_of(picture), task.kind == "climb"
    earlier, sightings = earlier_calibration(task), _floor_markers(picture, upright)
    pixels = np.array(list(sightings.values()))
    lens, places, misfit = survey(size, _lens_of(task, size), SQUARE, pixels, CORNER_NOISE, None)

    def fitted(markers: Mapping[int, Floats]) -> Calibration:
        corners = np.concatenate(list(markers.values()))
        return calibrate_floor(size, lens, corners, pixels.reshape(-1, 2), upright=upright)

    markers = dict(zip(sightings, places, strict=True))
    if misfit > MOST_MISFIT * math.dist(*pixels[0, :2]):
        raise InputError("the floor markers are not flat in one plane; tape them down")
    kept = _as_before(markers, earlier) if earlier and not afresh else None
    if upright and earlier and earlier.markers and not (kept or afresh):
        raise InputError(
            "the markers behind the robot have moved, so the riser's place is lost; "
            "run `surefoot calibrate --afresh`"
        )
    markers = kept or markers
    if distance:
        markers = _rescaled(markers, distance)
    if camera_height and lens.error is None:  # only now is the scale known that it is measured in
        height = camera_height * FLOOR_MARKER_SIZE / math.dist(*next(iter(markers.values()))[:2])
        lens, *_ = survey(size, lens, SQUARE, pixels, CORNER_NOISE, height)
    if not kept and upright:
        markers = _from_the_riser(markers, fitted(markers), task, picture)
    elif not kept:
        markers = _from_the_corner(markers, fitted(markers))
    calibration = replace(fitted(markers), markers=markers)
    if earlier and same_coordinates(calibration, earlier):
        calibration = replace(calibration, coordinates=earlier.coordinates)
    return _saved(task, calibration, picture)


def calibrate_by_clicks(
    task: SetupTask,
    picture: Picture,
    pixels: ArrayLike,
    width: float,
    depth: float,
    camera_height: float | None,
) -> Calibration:
    """Calibrate and save, by a rectangle's corners (0, 0), (width, 0), (width, depth), (0, depth).

    For a climb it is upright, with (0, 0) at the foot of the first riser and `depth` upward.
    """
    _check_lengths(width=width, depth=depth, camera_height=camera_height)
    size, upright, clicks = _size_of(picture), task.kind == "climb", np.asarray(pixels, float)
    if clicks.shape != (4, 2) or not ((clicks >= -1) & (clicks <= size)).all():
        raise InputError("click the rectangle's four corners, all within the picture")
    earlier_calibration(task)
    places, lens = np.array([[0, 0], [width, 0], [width, depth], [0, depth]]), _lens_of(task, size)
    _check_quadrilateral(clicks)
    lens, _, misfit = survey(
        size, lens, places, clicks[None], CLICK_NOISE * max(size), camera_height
    )
    # An estimated lens can bend far enough to make any four clicks fit.
    usual = 0.35 < lens.matrix[0, 0] / max(size) < 3 and abs(lens.distortion[0]) < 0.5
    if misfit > MOST_CLICK_MISFIT * max(size) or (lens.error is None and not usual):
        raise InputError(
            f"the clicks do not look like a rectangle {width:g} m by {depth:g} m; check the width "
            "and depth, and that the second click is at the far end of the width. A very wide "
            "lens needs `surefoot calibrate --lens` first"
        )
    return _saved(task, calibrate_floor(size, lens, places, clicks, upright=upright), picture)


def same_coordinates(calibration: Calibration, earlier: Calibration) -> bool:
    """Tell whether a course drawn under the earlier calibration still lies where it did."""
    return any(
        np.allclose(corners, earlier.markers.get(number, np.inf), rtol=0, atol=1e-4)
        for number, corners in calibration.markers.items()
    )


def describe(calibration: Calibration) -> str:
    error = calibration.lens.error
    lens = "estimated" if error is None else f"measured to {error:.2f} pixels"
    # Four clicks always fit exactly, so their error says nothing.
    fit = f"{len(calibration.markers)} markers fit to {calibration.error * 1000:.1f} mm"
    return f"{fit if calibration.markers else 'four clicked corners'}; the lens is {lens}"


def _check_kind(calibration: Calibration, camera: CameraSection, kind: Kind) -> None:
    if calibration.upright != (kind == "climb"):
        place = "at the side" if calibration.upright else "overhead"
        raise InputError(
            f"{camera.calibration} is for a camera {place}; "
            "give this task a camera.calibration of its own, and run `surefoot calibrate`"
        )


def _check_lengths(**lengths: float | None) -> None:
    for name, length in lengths.items():
        if length is not None and not 0.05 <= length <= 30:
            raise InputError(f"the {name.replace('_', ' ')} is {length:g}; give 0.05 to 30 metres")


def _check_quadrilateral(clicks: Floats) -> None:
    sides = np.diff(clicks @ (1, 1j), append=clicks[0] @ (1, 1j))
    turns = np.sin(np.angle(sides * np.roll(sides, 1).conj()))
    if abs(turns).min() < 0.1:
        raise InputError("three of the clicks lie in a line; click the corners of a rectangle")
    if np.ptp(np.sign(turns)):
        raise InputError("the clicks cross over; click the corners in order, going round")


def _size_of(picture: Picture) -> tuple[int, int]:
    return picture.shape[1], picture.shape[0]


def _lens_of(task: SetupTask, size: tuple[int, int]) -> Lens | None:
    if not (path := required(task.camera).calibration).exists():
        return None
    measured_at, lens, _ = load_parts(path)
    if measured_at != size and lens.error is not None:
        raise InputError(
            "the lens was measured at {}x{}, but the picture is {}x{}; ".format(*measured_at, *size)
            + "set camera.size back, or run `surefoot calibrate --lens` again"
        )
    return lens if measured_at == size else None


def _floor_markers(picture: Picture, upright: bool) -> dict[int, Floats]:
    reader, grey = MarkerReader(FLOOR_DICTIONARY), grey_of(picture)
    found = [(number, corners) for number, corners in reader.read(grey) if number in FLOOR_IDS]
    markers = {number: reader.true_outline(grey, corners) for number, corners in found}
    if len(markers) < len(found):
        raise InputError("two floor markers have the same number; take one away")
    if not (markers.keys() >= {1, 2} if upright else len(markers) >= 3):
        seen = f"only floor marker {' and '.join(map(str, sorted(markers)))}"
        raise InputError(
            f"the camera sees {seen if markers else 'no floor markers'}, and needs "
            f"{'1 and 2' if upright else 'three or four'}; print them with `surefoot markers`, "
            "and lay them wholly in view. Or click corners on the page that `surefoot serve` opens"
        )
    if math.hypot(*np.ptp([c.mean(axis=0) for c in markers.values()], axis=0)) < LEAST_SPREAD * max(
        grey.shape
    ):
        raise InputError("the floor markers are too close together; spread them across the view")
    return dict(sorted(markers.items()))


def _as_before(now: dict[int, Floats], earlier: Calibration) -> dict[int, Floats] | None:
    """Return the markers in the earlier coordinates, if at least two are still where they were."""
    before, handedness = earlier.markers, (1, np.sign(earlier.camera[2]))
    now = {number: corners * handedness for number, corners in now.items()}
    common = [number for number in now if number in before]
    for count in range(len(common), 1, -1):
        for unmoved in itertools.combinations(common, count):
            new, old = (np.concatenate([each[n] for n in unmoved]) for each in (now, before))
            scale, shift = alignment(new, old)
            gap = np.linalg.norm(moved(new, scale, shift) - old, axis=1).max()
            # Any two can be made to fit by stretching, but for their own sizes and directions.
            allowed = UNMOVED * (np.ptp(old, axis=0).max() / 2 if count > 2 else FLOOR_MARKER_SIZE)
            if gap < allowed and abs(abs(scale) - 1) < MOST_RESCALING:
                return {n: before[n] if n in unmoved else moved(now[n], scale, shift) for n in now}
    return None


def _rescaled(markers: dict[int, Floats], distance: float) -> dict[int, Floats]:
    if not markers.keys() >= {1, 2}:
        raise InputError("the distance is between floor markers 1 and 2; bring both into view")
    seen = math.dist(markers[1][0], markers[2][0])
    if abs(distance / seen - 1) > MOST_RESCALING:
        raise InputError(
            f"the marked corners of markers 1 and 2 look {seen:.2f} m apart, not {distance:g} m; "
            "measure again, and check the ruler on the sheets"
        )
    return {number: corners * distance / seen for number, corners in markers.items()}


def _from_the_corner(markers: dict[int, Floats], rough: Calibration) -> dict[int, Floats]:
    """Run x to the picture's right, and put all the visible floor above zero."""
    middle = np.array(rough.size) / 2
    left, right = rough.locate(middle + np.array([[-1, 0], [1, 0]])) @ (1, 1j)
    turn = complex(abs(right - left) / (right - left))
    pixels = np.mgrid[0:1:41j, 0:1:41j].reshape(2, -1).T * rough.size
    depths = (
        np.pad(
            rough.lens.undistort(np.vstack([middle, pixels])), ((0, 0), (0, 1)), constant_values=1
        )
        @ rough.floor_from_ray[2]
    )
    places = rough.locate(pixels[depths[1:] * depths[0] > 0])  # below the horizon
    places = places[np.linalg.norm(places - rough.camera[:2], axis=1) < FURTHEST * rough.camera[2]]
    places = moved(np.concatenate([places, *markers.values()]), turn)
    least = places.min(axis=0) - MARGIN * np.ptp(places, axis=0)
    return {number: moved(corners, turn) - least for number, corners in markers.items()}


def _from_the_riser(
    markers: dict[int, Floats], rough: Calibration, task: SetupTask, picture: Picture
) -> dict[int, Floats]:
    """Run x along the level that the markers give, from the riser that the robot is touching."""
    assert isinstance(task.robot, MarkedTrackedSection)
    marker, body = task.robot.marker, task.robot.body.scaled()
    finder = MarkerFinder(marker.dictionary, marker.id)
    if len(found := finder.find(picture)) != 1:
        raise InputError(
            f"the camera sees {len(found)} copies of the robot's marker, and needs one; "
            "stand the robot facing the first riser, with its tracks touching it"
        )
    outline = finder.reader.true_outline(grey_of(picture), found[0])
    robot = facing_pose(outline, rough, marker_looks(outline, rough, marker.size))
    level = markers[2].mean(axis=0) - markers[1].mean(axis=0)
    level /= np.linalg.norm(level)
    facing = level @ (math.cos(robot.heading), math.sin(robot.heading))
    if abs(facing) < math.cos(0.3):
        raise InputError(
            "the arrow on the robot's marker does not run level with markers 1 and 2; "
            "point it at the robot's front, and fix those two at one height"
        )
    below, above = rough.locate(found[0].mean(axis=0) + np.array([[0, 1], [0, -1]]))
    upward = np.array([-level[1], level[0]])
    axes = np.column_stack([level * np.sign(facing), upward * np.sign(upward @ (above - below))])
    centre = -body["wheelbase"] / 2 - body["wheel_radius"], body["wheel_radius"]
    return {number: (corners - robot[:2]) @ axes + centre for number, corners in markers.items()}


def _saved(task: SetupTask, calibration: Calibration, picture: Picture) -> Calibration:
    view = view_of(picture)
    if not Landmarks(view).in_place(picture):
        raise InputError(
            "the view is too plain for a bumped camera to be noticed; mark the corners with "
            "crosses of tape, and check the light"
        )
    calibration = replace(
        calibration, view=view, coordinates=calibration.coordinates or secrets.token_hex(3)
    )
    save_calibration(required(task.camera).calibration, calibration)
    return calibration
