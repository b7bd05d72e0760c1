"""The paper's two rules: no region smaller than the robot, and no rare type."""

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import distance_transform_edt

from surefoot.vision.terrain.appearance import Labels
from surefoot.vision.terrain.regions import renumber


def patches(labels: Labels) -> Labels:
    """Return a label for each connected patch."""
    result, count = np.zeros_like(labels), 0
    for label in range(labels.max() + 1):
        mask = labels == label
        found, parts = cv2.connectedComponents(mask.astype(np.uint8), connectivity=4)
        result[mask] = parts[mask] + count - 1
        count += found - 1
    return result


def give_away(labels: Labels, unwanted: NDArray[np.bool_]) -> Labels:
    """Give each unwanted cell the label of the nearest other cell."""
    if unwanted.all():
        return np.zeros_like(labels)
    if not unwanted.any():
        return labels
    nearest = distance_transform_edt(unwanted, return_distances=False, return_indices=True)
    return renumber(labels[tuple(nearest)])


def drop_small_patches(labels: Labels, share: float) -> Labels:
    """Give patches under `share` of the area to their neighbours."""
    parts = patches(labels)
    return give_away(labels, (np.bincount(parts.ravel()) < share * labels.size)[parts])


def drop_rare_types(labels: Labels, share: float) -> Labels:
    """Give types under `share` of the area to their neighbours, the rarest first."""
    while len(sizes := np.bincount(labels.ravel())) > 1 and sizes.min() < share * labels.size:
        labels = give_away(labels, labels == sizes.argmin())
    return labels
