"""Finds the small patches that stand out from the terrain around them."""

import cv2
import numpy as np
from numpy.typing import NDArray

from surefoot.vision.terrain.appearance import COLOUR, SLIGHT, Field, Labels, Mask, blur
from surefoot.vision.terrain.regions import (
    grown,
    membership,
    moments,
    on_a_border,
    renumber,
    without_rim,
)

Vector = NDArray[np.float64]

_ALL_BUT_STREAKS = slice(0, -1)  # every edge is streaky
# Each search's features, the spread in cells over which they are averaged, and how many times as
# far from a terrain's mean as its oddest ordinary place a patch must be. Colour goes first, since
# texture blurs an outline; and a fine search meets more flukes.
_SEARCHES = ((COLOUR, 2.5, 2.5), (COLOUR, 1.0, 3.0), (_ALL_BUT_STREAKS, 3.0, 2.5))
_CORE = 0.8  # share of a terrain that is taken to be free of patches
_ORDINARY = 0.97  # share that sets how far its own pattern reaches
_LONGEST_TAIL = 2.5  # times the core's reach; what lies further is many patches, and no pattern
_LEAST_DISTANCE = 2.0  # standard deviations; on plain ground, even the oddest place is nearer
_SHARP = 0.5  # share of a patch's whole difference that must show as a step at its edge
_LEAST_INSIDE = 0.2  # share of a patch that is off its rim; the blend along a border has less
_ALIKE = 0.4  # two looks are one if they differ by this share of a patch's contrast
_HALO = 5  # cells around a patch whose texture it disturbs
_MOST_TYPES = 32
_MOST_TRIES = 100


def add_patches(features: Field, labels: Labels, smallest: float) -> Labels:
    """Return the labels with each outstanding patch of at least `smallest` cells marked.

    A patch takes the type of a terrain or an earlier patch that it looks like, or else a new one.
    """
    found, taken = labels.copy(), np.zeros(labels.shape, bool)
    looks = [np.median(features[labels == label], axis=0) for label in range(labels.max() + 1)]
    for used, scale, threshold in _SEARCHES:
        seen = np.ascontiguousarray(features[..., used])
        averages = blur(seen, scale)
        oddness, whiteners = _oddness(averages, labels, scale, SLIGHT[used])
        if used != COLOUR:  # a border disturbs texture as a patch does
            oddness[grown(on_a_border(labels), _HALO)] = 0
        for _ in range(_MOST_TRIES):
            oddness[taken] = 0
            seed = np.unravel_index(oddness.argmax(), labels.shape)
            if oddness[seed] < threshold:
                break
            own = labels[seed]
            whitener = whiteners[own]
            direction = whitener.T @ whitener @ (averages[seed] - looks[own][used])
            contrast = np.einsum("rcf,f->rc", seen - looks[own][used], direction.astype(np.float32))
            patch = _patch_at(seed, contrast, (labels == own) & ~taken, scale)
            oddness[grown(patch, round(scale))] = 0
            if patch.sum() < smallest or not _has_an_edge(patch, contrast):
                continue
            look = np.median(features[without_rim(patch)], axis=0)  # the rim is a blend
            distances = _length((np.array(looks) - look)[:, used], whitener)
            if distances[own] < threshold / 2:  # the seed was odd, but what grew from it is not
                continue
            label = int(distances.argmin())
            unlike = distances[label] > _ALIKE * distances[own]
            # Beside blue, white is like grey: a terrain elsewhere must find the patch ordinary.
            if label < len(whiteners) and label not in labels[grown(patch, 1)]:
                unlike |= np.linalg.norm(whiteners[label] @ (look - looks[label])[used]) > threshold
            if unlike and len(looks) < _MOST_TYPES:
                label = len(looks)
                looks.append(look)
            found[patch] = label
            taken |= grown(patch, _HALO)
    return renumber(found)


def _oddness(
    averages: Field, labels: Labels, scale: float, slight: Vector
) -> tuple[Field, list[Vector]]:
    """Return how far each cell is from every terrain near it, and each terrain's whitening matrix.

    The unit is the distance that the terrain's own pattern reaches, so a busy one hides more.
    """
    reach = round(2 * scale) + 1
    means, whiteners = [], []
    for mask in membership(labels) > 0:
        samples = ordinary = averages[without_rim(mask, reach)][::3]
        for _ in range(3):  # a patch must not count as its terrain's variation
            mean, covariance = moments(ordinary)
            whitener = np.linalg.inv(np.linalg.cholesky(covariance + np.diag(slight**2)))
            distance = _length(samples - mean, whitener)
            ordinary = samples[distance <= (limit := np.quantile(distance, _CORE))]
        limit = min(np.quantile(distance, _ORDINARY), _LONGEST_TAIL * limit)
        means.append(mean)
        whiteners.append(whitener / max(limit, _LEAST_DISTANCE))
    # Near a border, anything between the two sides is only their blend.
    expected, square = np.array(means, np.float32)[labels], np.ones((2 * reach + 1,) * 2)
    excess = averages - averages.clip(cv2.erode(expected, square), cv2.dilate(expected, square))
    oddness = np.full(labels.shape, np.inf, np.float32)
    for label, whitener in enumerate(whiteners):
        near = grown(labels == label, reach)
        oddness[near] = np.minimum(oddness[near], _length(excess[near], whitener))
    # At the picture's edge an average has half as many cells, and strays further.
    within = np.pad(np.ones(labels.shape, np.float32), reach)
    return oddness * np.sqrt(blur(within, scale)[reach:-reach, reach:-reach]), whiteners


def _length(rows: NDArray[np.floating], whitener: Vector) -> Vector:
    return np.asarray(np.linalg.norm(np.einsum("ij,nj->in", whitener, rows), axis=0))


def _patch_at(seed: tuple[np.intp, ...], contrast: Field, free: Mask, scale: float) -> Mask:
    """Return the cells around the seed with over half the contrast that is usual in them."""
    smooth, level = blur(contrast, scale / 3), blur(contrast, scale)[seed]
    least = level  # or a seed just off a corner would spread over plain ground
    for _ in range(3):
        alike = (smooth > level / 2) & free
        alike[seed] = True
        parts = cv2.connectedComponents(alike.astype(np.uint8), connectivity=4)[1]
        patch = np.asarray(parts == parts[seed])
        level = max(least, np.quantile(contrast[patch], 0.6))
    return patch


def _has_an_edge(patch: Mask, contrast: Field) -> bool:
    """Tell a patch from a line, which is all rim, and from a stain or glare, which fades."""
    inside, outside = ~grown(~patch, 1), grown(patch, 2) & ~grown(patch, 1)
    if inside.sum() < _LEAST_INSIDE * patch.sum() or not outside.any():
        return False
    step = np.median(contrast[inside & grown(~patch, 2)]) - np.median(contrast[outside])
    return bool(step > _SHARP * np.median(contrast[inside]))
