"""Measuring a task's lens, from a recording or from a board shown to its camera."""

import time
from collections.abc import Iterator
from dataclasses import replace

import cv2
import numpy as np

from surefoot.arrays import Picture
from surefoot.setup.calibrating import earlier_calibration
from surefoot.tasks.camera import required
from surefoot.tasks.setup import SetupTask
from surefoot.vision.calibration import Lens, calibrate_floor
from surefoot.vision.calibration_file import save_calibration, save_lens
from surefoot.vision.camera import Camera, next_picture
from surefoot.vision.landmarks import view_of

LONGEST_SHOWING = 180.0  # seconds
STIRRED, MOST_STIRRED = 40, 0.003  # grey levels, and the share of a still picture that has them


def still_pictures(camera: Camera) -> Iterator[Picture]:
    """Yield those in which nothing moves, since a rolling shutter bends a moving board."""
    deadline, before = time.monotonic() + LONGEST_SHOWING, view_of(next_picture(camera))
    while time.monotonic() < deadline:
        now = view_of(picture := next_picture(camera))
        if np.mean(np.asarray(cv2.absdiff(now, before)) > STIRRED) < MOST_STIRRED:
            yield picture
        before = now


def keep_lens(task: SetupTask, size: tuple[int, int], lens: Lens) -> bool:
    """Save a lens, and tell whether the file's floor could be fitted to it anew."""
    path, earlier = required(task.camera).calibration, earlier_calibration(task)
    if not (earlier and earlier.markers and earlier.size == size):
        save_lens(path, size, lens)
        return False
    places = np.concatenate(list(earlier.markers.values()))
    floor = calibrate_floor(size, lens, places, earlier.pixels_of(places), upright=earlier.upright)
    kept = replace(floor, markers=earlier.markers, view=earlier.view)
    save_calibration(path, replace(kept, coordinates=earlier.coordinates))
    return True
