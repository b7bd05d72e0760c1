"""Tracking beside OpenCV, errors of calibration and pose, and checks on real photographs.

python tests/bench/localisation.py [VISION_DATA]
"""

import itertools
import json
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import cv2
import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1]))

from support.lenses import LAYOUTS, Optic
from support.rigs import built_in, calibrated_rig, lab_task, pose_errors
from surefoot.errors import InputError
from surefoot.navigate.app.simulated import simulated_arena, simulated_floor_rig
from surefoot.navigate.app.task import NavigateTask
from surefoot.setup.calibrating import calibrate_by_markers, update_lens
from surefoot.vision.lens_fitting import calibrate_lens
from surefoot.vision.markers import MarkerFinder, codes_of
from surefoot.vision.pictures import read_picture
from surefoot.vision.recordings import recorded_pictures
from surefoot.vision.survey import alignment, moved
from surefoot.vision.tracker import MarkerTracker
from surefoot.vision.trust import tolerance
from surefoot_sim.cards import marker_card
from surefoot_sim.stage import Stage

FRAMES = 200
ARENAS = ["ledge", "lookalike", "paper", "shortcut", "three-terrains"] * 4


def rendered():
    tasks = [built_in(name) for name in ARENAS]
    errors = np.concatenate([pose_errors(task, 100 + n, 100) for n, task in enumerate(tasks)])
    metres, radians = np.quantile(errors, 0.95, axis=0, method="higher")
    print(f"{len(errors)} frames from {len(tasks)} cameras, {np.isinf(errors[:, 0]).sum()} unseen")
    print(f"position, 95th percentile: {metres * 1000:.2f} mm (target 2.5)")
    print(f"heading, 95th percentile: {np.degrees(radians):.2f} degrees (target 1)")


def real(folder):
    gaps = []
    for name, expected in json.loads((folder / "expected.json").read_text()).items():
        picture = read_picture(folder / name)
        for marker in expected["markers"]:
            finder = MarkerFinder(expected["dictionary"].removeprefix("DICT_"), marker["id"])
            [corners] = finder.find(picture)
            gaps += list(corners - marker["corners"])
    distances = np.hypot(*np.transpose(gaps))
    print(
        f"{len(gaps)} real corners against whole-pixel references (target 1 px): "
        f"mean {distances.mean():.2f} px, worst {distances.max():.2f} px, "
        f"worst along one axis {np.abs(gaps).max():.2f} px, {(distances > 1).sum()} over 1 px"
    )


def tracking(folder):
    """A robot drives about a cluttered floor at 1920x1080, and a second marker comes and goes."""
    cv2.setNumThreads(1)
    floor = {"photo": folder / "surfaces/pebbles.jpg"} if folder else {"surface": "rocks"}
    course = {
        "bounds": {"box": [0.2, 0.2, 4.0, 2.2]},
        "goal": {"circle": [3, 1, 0.1]},
        "start": [1, 1, 0],
    }
    task, rng = NavigateTask(course=course, simulation={"floor": floor}), np.random.default_rng(0)
    rig, scenery = simulated_floor_rig(built_in(), 0)
    card, arena = marker_card("4X4_50", 0, 0.09), simulated_arena(task, rng)
    stage = Stage(arena, scenery.body, card, 0.1, (1920, 1080), rig.clock, rng)
    stage.place_robot((1, 1, 0))
    settings = cv2.aruco.DetectorParameters()
    plain = cv2.aruco.ArucoDetector(codes_of("4X4_50"), settings)
    settings.cornerRefinementMethod = cv2.aruco.CORNER_REFINE_SUBPIX
    refined = cv2.aruco.ArucoDetector(codes_of("4X4_50"), settings)

    def by_opencv(detector, picture):
        outlines, ids, _ = detector.detectMarkers(picture)
        return [outline.reshape(4, 2) for n, outline in enumerate(outlines) if ids.flat[n] == 0]

    methods = {
        "Surefoot": MarkerTracker(MarkerFinder("4X4_50", 0)).find,
        "OpenCV": partial(by_opencv, plain),
        "OpenCV, refined": partial(by_opencv, refined),
    }
    seconds, errors, counted = ({name: [] for name in methods} for _ in range(3))
    for angle in np.linspace(0, 2 * np.pi, FRAMES):
        x, y = 2.1 + 1.6 * np.cos(angle), 1.2 + 0.8 * np.sin(angle)
        stage.body.place(x, y, 3 * angle)
        stage.twin = (2.1, 1.2) if 2 < angle < 2.6 else None
        picture, true = stage.camera.read()[0], stage.camera.project(np.array([[x, y, 0.1]]))
        for name, find in methods.items():
            began = time.process_time()
            found = find(picture)
            seconds[name].append(time.process_time() - began)
            counted[name].append(len(found) == 1 + bool(stage.twin))
            errors[name] += sorted(np.linalg.norm(each.mean(axis=0) - true) for each in found)[:1]
    for name in methods:
        print(
            f"{name}: {1000 * np.mean(seconds[name]):.2f} ms a frame "
            f"({np.mean(seconds['OpenCV']) / np.mean(seconds[name]):.1f}x), centre within "
            f"{np.quantile(errors[name], 0.95):.2f} px, right in {sum(counted[name])}/{FRAMES}"
        )


def floor_markers():
    """With nothing measured, over the part of each view that holds the course."""
    worst = []
    for seed, name in enumerate(ARENAS):
        with tempfile.TemporaryDirectory() as folder:
            stage, calibration = calibrated_rig(Path(folder), name, 100 + seed)
        pixels = np.mgrid[0.1:0.9:7j, 0.1:0.9:7j].reshape(2, -1).T * calibration.size
        found, true = calibration.locate(pixels), stage.camera.floor_at(pixels)
        scale, shift = alignment(found, true)
        worst.append((abs(abs(scale) - 1), abs(moved(found, scale, shift) - true).max()))
    scale, shape = np.max(worst, axis=0)
    print(f"floor markers, worst of {len(worst)}: scale {scale:.2%}, then {1000 * shape:.1f} mm")


def lenses(seed=0):
    """Wherever a course may be drawn, under cameras of random size, height, tilt and tone curve."""
    rng = np.random.default_rng(seed)
    fisheyes = ("equidistant", "equisolid", "stereographic")
    kinds = {
        "55 to 75 degrees": list(itertools.product(("pinhole", "barrel"), (55, 65, 75))),
        "90 to 110 degrees": [("barrel", 90), ("pinhole", 100), ("orthographic", 95)]
        + [(projection, 110) for projection in fisheyes],
        "120 to 130 degrees": list(itertools.product(fisheyes, (120, 130))),
    }
    for name, kind in kinds.items():
        results = {layout: [] for layout in (*LAYOUTS, "corners, after --lens")}
        for (projection, degrees), layout in itertools.product(kind * 2, results):
            size = [(640, 480), (960, 720), (1280, 720), (1920, 1080)][rng.integers(4)]
            height = rng.uniform(0.8, 1.05) / np.tan(np.radians(min(degrees, 100) / 2))
            tilt, gamma = rng.choice([0, 0.1, 0.3]), rng.uniform(1.5, 2.4)
            optic = Optic(projection, degrees, size, height, tilt, rng.integers(10**6), gamma)
            with tempfile.TemporaryDirectory() as folder:
                task = lab_task(Path(folder))
                try:
                    if "--lens" in layout:
                        update_lens(task, size, calibrate_lens(optic.boards(), (9, 6)))
                    picture = optic.photograph(optic.markers(layout.partition(",")[0]))
                    calibration = calibrate_by_markers(task, picture)
                except InputError as refusal:
                    print(f"  {projection} {degrees}, {size}, {layout}: {refusal}")
                    continue
            share, worst = optic.judge(calibration)
            results[layout].append((share, worst))
            if worst > 0.005:
                allowed = f"{1000 * worst:.1f} mm of {1000 * tolerance(calibration):.1f}"
                print(f"  {projection} {degrees}, {size}, tilt {tilt}, {layout}: {allowed}")
        for layout, found in results.items():
            shares, errors = np.transpose(found)
            print(
                f"{name}, {layout}: {len(found)} cameras, a course may use {np.median(shares):.0%} "
                f"of the view (least {shares.min():.0%}), worst {1000 * errors.max():.1f} mm"
            )


def chessboard(folder):
    reference = cv2.FileStorage(str(folder / "left_intrinsics.yml"), cv2.FILE_STORAGE_READ)
    expected = reference.getNode("camera_matrix").mat()[0, 0]
    focal = calibrate_lens(recorded_pictures(folder), (9, 6)).matrix[0, 0]
    print(
        f"real chessboard: focal length {focal:.1f} px against {expected:.1f}, "
        f"{abs(focal / expected - 1):.2%} off (target 1%)"
    )


if __name__ == "__main__":
    data = Path(sys.argv[1]) if len(sys.argv) > 1 else None
    tracking(data)
    floor_markers()
    lenses()
    if data:
        real(data / "real/markers")
        chessboard(data / "real/chessboard")
    rendered()
