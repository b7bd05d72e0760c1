"""`surefoot doctor`: checks everything that a run needs, without moving the robot."""

import math
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple, Protocol

import numpy as np

from surefoot.arrays import Picture
from surefoot.errors import DeviceError, NotSeenError, SurefootError
from surefoot.kinds import kind_named
from surefoot.poses.settings import required
from surefoot.poses.source import PoseSource
from surefoot.robots import Robot
from surefoot.setup.calibrating import calibration_of, describe
from surefoot.tasks.task import SetupTask, load_whole
from surefoot.vision import frames
from surefoot.vision.aim import Aim
from surefoot.vision.calibration import Calibration
from surefoot.vision.camera import Camera, next_picture
from surefoot.vision.markers import (
    MarkerFinder,
    apparent_scale,
    facing_pose,
    grey_of,
    is_mirrored,
    marker_pose,
)

FRAMES = 8
SMALLEST_MARKER = 16  # pixels along a side
MOST_SIZE_ERROR = 0.25  # of the marker's stated size


class Finding(NamedTuple):
    name: str
    ok: bool
    detail: str  # with the remedy, unless it is ok


class Devices(Protocol):
    """Opens a task's devices on demand."""

    def robot(self) -> Robot: ...

    def camera(self) -> Camera: ...

    def poses(self) -> PoseSource: ...


def examine(task: SetupTask, devices: Devices, path: Path | None = None) -> Iterator[Finding]:
    """Yield each finding as it is made. Given the task's `path`, the whole file is checked too."""
    is_sound = False
    if path:
        yield (finding := _finding("task", lambda: _check_task(path)))
        is_sound = finding.ok
    if task.pose:
        yield _finding("pose", lambda: _check_pose(devices, path if is_sound else None))
    else:
        checks = _CameraChecks(task, devices)
        yield _finding("camera", checks.check_camera)
        yield _finding("calibration", checks.check_calibration)
        yield _finding("marker", checks.check_marker)
    yield from _examine_robot(task, devices)
    if question := task.robot.safety_question():
        yield Finding("safety", False, question)


def _finding(name: str, check: Callable[[], str]) -> Finding:
    try:
        return Finding(name, True, check())
    except (SurefootError, NotSeenError) as trouble:
        return Finding(name, False, str(trouble))


def _check_task(path: Path) -> str:
    task = load_whole(path)
    return kind_named(task.kind).run.check_task(task, path)


def _check_pose(devices: Devices, path: Path | None) -> str:
    pose = devices.poses().locate()
    if path:
        load_whole(path).check_pose(pose)
    return "the robot is at ({:.2f}, {:.2f}), heading {:.2f}".format(*pose)


class _CameraChecks:
    """The camera's checks, in order. Each uses what the earlier ones found, if they passed."""

    def __init__(self, task: SetupTask, devices: Devices) -> None:
        self._task, self._devices = task, devices
        self._pictures: list[Picture] = []
        self._calibration: Calibration | None = None

    def check_camera(self) -> str:
        camera, arrivals = self._devices.camera(), list[float]()
        while len(arrivals) < FRAMES:
            self._pictures.append(next_picture(camera))
            arrivals.append(time.monotonic())
        size = "{}x{}".format(*self._pictures[0].shape[1::-1])
        if required(self._task.camera).recorded:
            return f"a recording of {size}, which serves for checks but cannot guide a robot"
        if len(set(map(frames.checksum_of, self._pictures))) == 1:
            raise DeviceError(frames.FROZEN)
        rate = (FRAMES - 1) / max(arrivals[-1] - arrivals[0], 0.01)
        return f"{size} at {rate:.0f} frames a second"

    def check_calibration(self) -> str:
        calibration = calibration_of(required(self._task.camera), self._task.side_view)
        picture = self._seen()[-1]
        frames.check_size(picture, calibration.size)
        assert calibration.view is not None
        if not Aim(calibration.view).holds(picture):
            raise DeviceError(
                "the camera has moved, or its view is blocked; run `surefoot calibrate` again"
            )
        self._calibration = calibration
        return describe(calibration)

    def check_marker(self) -> str:
        marker, calibration = self._task.robot.marker, self._calibration
        mirrored = is_mirrored(grey_of(self._seen()[-1]), marker.dictionary, [marker.id])
        if calibration and mirrored and not calibration.mirrored:
            raise DeviceError(
                "it reads backward, so the picture is mirrored; calibrate again with the robot "
                "in view. If the floor markers read forward, print the robot's marker again"
            )
        mirrored = calibration.mirrored if calibration else mirrored
        finder = MarkerFinder(marker.dictionary, marker.id, mirrored)
        sightings = [finder.find(picture) for picture in self._seen()]
        best = int(np.argmax([len(found) for found in sightings]))
        corners = frames.only_one(sightings[best])
        side, count = math.dist(*corners[:2]), sum(map(len, sightings))
        seen = f"seen in {count} of {len(sightings)} frames, {side:.0f} pixels wide"
        if side < SMALLEST_MARKER or count < len(sightings) - 1:
            raise DeviceError(
                f"{seen}; add light, bring the camera nearer, or raise robot.marker.size and "
                "print it again"
            )
        if calibration is None:
            return seen
        outline = finder.reader.refined_corners(grey_of(self._pictures[best]), corners)
        looks = apparent_scale(outline, calibration, marker.size)
        pose = facing_pose(outline, calibration, looks)
        if not calibration.upright:
            pose = marker_pose(corners, calibration, marker.height)
            looks *= 1 - marker.height / calibration.camera[2]
            if abs(np.log(looks)) > MOST_SIZE_ERROR:
                raise DeviceError(
                    f"it looks {looks * marker.size:.3f} m wide, not {marker.size:g} m; check "
                    "robot.marker.size and height, and the ruler on the printed sheets"
                )
        return f"{seen}, at ({pose.x:.2f}, {pose.y:.2f})"

    def _seen(self) -> list[Picture]:
        if not self._pictures:
            raise DeviceError("not checked; put the camera right first")
        return self._pictures


def _examine_robot(task: SetupTask, devices: Devices) -> Iterator[Finding]:
    if task.robot.simulated:
        yield Finding("link", False, "the robot is simulated; give a real one a port under [robot]")
        return
    try:
        health = devices.robot().health()
    except SurefootError as trouble:  # which names the versions, if they are the cause
        yield Finding("link", False, str(trouble))
        for name in ("protocol", "battery"):
            yield Finding(name, False, "not checked; put the link right first")
        return
    yield Finding("link", True, f"the robot answers{task.robot.link_in_words()}")
    yield Finding("protocol", True, health.protocol)

    def check_battery() -> str:
        health.check_battery()
        return "this robot cannot measure it" if health.volts is None else f"{health.volts:.2f} V"

    yield _finding("battery", check_battery)
