"""Tells a rare terrain from a stain, a leaf or an odd brick of the terrain beside it."""

import math

import numpy as np

from surefoot.vision.terrain.appearance import (
    COLOUR,
    FINE_GRAIN,
    HUE,
    SLIGHT,
    Field,
    Labels,
    Mask,
    blur,
)
from surefoot.vision.terrain.regions import grown, moments, renumber, without_rim

_SLIGHT = np.r_[0.02, SLIGHT[1:]]  # the light is even by now, so brightness is surer
_RARE = 0.1  # share of the area
_LEAST_CONTACT = 0.25  # share of the longest border; a shorter one shows its edge poorly
_SOFTEST = 0.2  # an edge counts as at least this sharp, so that a glaring difference is kept

# Chosen, from a logistic regression, on rare types known to be another surface or not.
_SALIENT = 13.0
_GRAIN_WEIGHT = 3.0  # a surface's own marks change its colour, but seldom its fine grain
_SMOOTHNESS_WEIGHT = 7.0  # nor are they much smoother than it, as ice and puddles are
_HUE_WEIGHT = 12.0  # another hue counts however mottled the ground is
_SHARPNESS_POWER, _AREA_POWER = 1.5, 0.1


def drop_faint_types(features: Field, labels: Labels) -> Labels:
    """Give each rare type, rarest first, to a commoner neighbour that it hardly stands out from."""
    labels = renumber(labels)
    for label in range(labels.max(), 0, -1):
        rare = labels == label
        contact = np.bincount(labels[grown(rare, 1) & ~rare], minlength=label)
        neighbours = np.flatnonzero(contact[:label] > _LEAST_CONTACT * contact.max())
        if rare.mean() < _RARE and neighbours.size:
            saliences = [_salience(features, rare, labels == other) for other in neighbours]
            if min(saliences) < _SALIENT:
                labels[rare] = neighbours[np.argmin(saliences)]
    return renumber(labels)


def _salience(features: Field, patch: Mask, ground: Mask) -> float:
    """Return how far a patch is from the ground's own cells, weighted by its edge and its area."""
    inside, outside = without_rim(patch), without_rim(ground)
    usual = np.median(features[outside], axis=0)
    gap = np.median(features[inside], axis=0) - usual
    variation = moments(features[outside])[1] + np.diag(_SLIGHT**2)
    tint, grain = (np.linalg.solve(variation[of, of], gap[of]) for of in (COLOUR, FINE_GRAIN))
    colour_gap = np.sqrt(tint @ gap[COLOUR])
    sharpness = 1.0
    if colour_gap > 1:  # or else the edge does not show in colour
        tinted = (features[..., COLOUR] - usual[COLOUR]) @ (tint / colour_gap**2)
        sharpness = _sharpness(tinted.astype(np.float32), patch, ground)
    colour_gap = math.hypot(colour_gap, *_HUE_WEIGHT * gap[HUE]) * sharpness**_SHARPNESS_POWER
    grain_gap = _GRAIN_WEIGHT * np.sqrt(grain @ gap[FINE_GRAIN])
    smoothness = _SMOOTHNESS_WEIGHT * max(-gap[FINE_GRAIN].mean(), 0)
    return float(math.hypot(colour_gap, grain_gap, smoothness) * patch.sum() ** _AREA_POWER)


def _sharpness(tinted: Field, patch: Mask, ground: Mask) -> float:
    """Return the step at a patch's edge in a field that is 1 in the patch and 0 on the ground."""
    core = patch & (blur(tinted, 1.0) > 0.5)  # a region's outline can be two cells too wide
    rest = (patch | ground) & ~core
    inner, outer = without_rim(core) & grown(rest, 2), without_rim(rest) & grown(core, 2)
    if not (inner.any() and outer.any()):
        return 1.0
    return float(np.clip(np.median(tinted[inner]) - np.median(tinted[outer]), _SOFTEST, 1))
