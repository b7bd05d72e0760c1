"""Turn a map of cells into a map of pixels."""

import cv2
import numpy as np

from surefoot.vision.terrain.appearance import CELL, COLOUR, SLIGHT, Field, Labels, blur
from surefoot.vision.terrain.regions import log_likelihood, membership, vote

_REACH = 1.5  # pixels; the spread of the vote that decides a pixel
_CELL_MAP_WEIGHT = 1.5  # colour alone is weak evidence, so it may move a border only a little


def sharpen(colour: Field, labels: Labels) -> Labels:
    """Return a label for each pixel of `colour`, with borders moved to where the colour changes."""
    if labels.max() == 0:
        return np.zeros(colour.shape[:2], np.intp)
    size = colour.shape[1::-1]
    pixels = colour.reshape(-1, 3)
    one_per_cell = colour[CELL // 2 :: CELL, CELL // 2 :: CELL]
    fit = np.full((labels.max() + 1, *colour.shape[:2]), -1e4, np.float32)
    for label, mask in enumerate(membership(labels)):
        prior = cv2.resize(blur(mask, 1.0), size, interpolation=cv2.INTER_LINEAR).ravel()
        fit[label].ravel()[prior > 0.99] = 0
        unsure = np.flatnonzero((prior > 0.01) & (prior <= 0.99))
        likelihood = log_likelihood(pixels[unsure], one_per_cell[mask > 0], SLIGHT[COLOUR])
        fit[label].ravel()[unsure] = likelihood + _CELL_MAP_WEIGHT * np.log(prior[unsure])
    return vote(fit, _REACH)
