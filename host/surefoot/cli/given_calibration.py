"""Calibrates a real camera from its section of a task."""

import numpy as np

from surefoot.tasks.camera import CameraSection
from surefoot.vision.calibration import Calibration, Lens, calibrate_floor, calibrate_from_height


def given_calibration(section: CameraSection) -> Calibration:
    places = np.array([point.place for point in section.floor])
    pixels = np.array([point.pixel for point in section.floor])
    if section.lens is None:
        assert section.height
        return calibrate_from_height(section.size, section.height, places, pixels)
    (fx, fy), (cx, cy) = section.lens.focal, section.lens.centre
    lens = Lens(np.array([[fx, 0, cx], [0, fy, cy], [0, 0, 1]]), np.array(section.lens.distortion))
    return calibrate_floor(section.size, lens, places, pixels)
