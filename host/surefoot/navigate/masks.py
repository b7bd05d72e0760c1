"""Distances and regions in arrays of cells. Lengths are in cells."""

import cv2
import numpy as np

from surefoot.arrays import Floats, Ints, Mask


def depth_in(mask: Mask) -> Floats:
    """Return each cell's distance to the nearest outside the mask, which goes on off the array."""
    distance = cv2.distanceTransform(mask.view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_PRECISE)
    return np.asarray(distance, np.float32)


def clearance_in(mask: Mask) -> Floats:
    """Return each cell's distance to the nearest outside the mask, which ends with the array."""
    return np.ascontiguousarray(depth_in(np.pad(mask, 1))[1:-1, 1:-1])


def regions_of(mask: Mask) -> Ints:
    """Number the mask's unbroken stretches from 1. Cells that meet at a corner are not joined."""
    return np.asarray(cv2.connectedComponents(mask.view(np.uint8), connectivity=4)[1], np.int32)
