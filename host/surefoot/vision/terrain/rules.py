"""The paper's two rules: no region smaller than the robot, and no rare type."""

import cv2
import numpy as np

from surefoot.vision.terrain.appearance import SLIGHT, Field, Labels
from surefoot.vision.terrain.regions import give_to_nearest, log_likelihood, renumber


def drop_small_patches(labels: Labels, share: float) -> Labels:
    """Give each cell of a patch under `share` of the area to the nearest larger patch."""
    parts = _patches(labels)
    return give_to_nearest(labels, (np.bincount(parts.ravel()) < share * labels.size)[parts])


def drop_rare_types(features: Field, labels: Labels, share: float) -> Labels:
    """Give each patch of a type under `share` of the area to the neighbour most like it.

    The rarest goes first, so two rare halves of one surface can still make a type together.
    """
    while len(sizes := np.bincount(labels.ravel())) > 1 and sizes.min() < share * labels.size:
        rare = labels == sizes.argmin()
        fit = np.zeros((len(sizes), *labels.shape), np.float32)
        for label in range(len(sizes)):
            fit[label, rare] = log_likelihood(features[rare], features[labels == label], SLIGHT)
        count, parts = cv2.connectedComponents(rare.astype(np.uint8), connectivity=4)
        given = labels.copy()
        for part in range(1, count):
            patch = parts == part
            around = (cv2.dilate(patch.astype(np.uint8), np.ones((3, 3))) > 0) & ~rare
            neighbours, contact = np.unique(labels[around], return_counts=True)
            appeal = fit[:, patch][neighbours].mean(axis=1) + np.log(contact)
            given[patch] = neighbours[appeal.argmax()]
        labels = renumber(given)
    return labels


def _patches(labels: Labels) -> Labels:
    """Return a label for each connected patch."""
    result, count = np.zeros_like(labels), 0
    for label in range(labels.max() + 1):
        mask = labels == label
        found, parts = cv2.connectedComponents(mask.astype(np.uint8), connectivity=4)
        result[mask] = parts[mask] + count - 1
        count += found - 1
    return result
