"""Cuts the cells into regions that each look uniform, and moves their borders to fit."""

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.ndimage import distance_transform_edt

from surefoot.vision.terrain.appearance import (
    CELL,
    COLOUR,
    SLIGHT,
    Field,
    Labels,
    Mask,
    blur,
    shrink,
)

_BLOCK = 5  # cells along the side of the blocks that are clustered first
_FIRST_REGIONS = 20
_NEARNESS = 12.0  # cells apart that count as much as one typical difference in features
_REACH = 3.0  # cells; the spread of the vote that decides a cell
_VOTE_CAP = 4.0  # log likelihood; one odd cell must not outvote many plain ones
_THINNEST = 6  # cells; anything narrower may be only the blend of two sides of a border
_TAIL = 6.0  # degrees of freedom of the Student's t that models a region
_BORDER_REACH = 1.5  # pixels; the spread of the vote that decides a pixel
_CELL_MAP_WEIGHT = 1.5  # colour alone is weak evidence, so it may move a border only a little


def renumber(labels: Labels) -> Labels:
    """Return the labels without gaps, from 0, the commonest first."""
    order = np.argsort(-np.bincount(labels.ravel()), kind="stable")
    return np.argsort(order)[labels]


def membership(labels: Labels) -> Field:
    """Return `[label, row, column]`, 1 where the cell has that label and otherwise 0."""
    return np.asarray(labels == np.arange(labels.max() + 1)[:, None, None], np.float32)


def on_a_border(labels: Labels) -> Mask:
    """Return the cells that touch another region."""
    spread = cv2.morphologyEx(labels.astype(np.uint8), cv2.MORPH_GRADIENT, np.ones((3, 3)))
    return np.asarray(spread > 0)


def grown(mask: Mask, cells: int) -> Mask:
    """Return the cells within so many of the mask."""
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * cells + 1,) * 2)
    return np.asarray(cv2.dilate(mask.astype(np.uint8), disc) > 0)


def without_rim(mask: Mask, cells: int = 1) -> Mask:
    """Return the mask less its outermost cells, or all of it if that would leave none."""
    inner = ~grown(~mask, cells)
    return inner if inner.any() else mask


def moments(samples: Field) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Return the mean and covariance of the rows."""
    mean = samples.mean(axis=0, dtype=np.float64)
    centred = np.ascontiguousarray(samples.T) - mean[:, None]
    return mean, np.einsum("in,jn->ij", centred, centred) / len(samples)


def oversegment(features: Field) -> Labels:
    """Return more regions than there can be terrains, by Ward clustering on features and place."""
    blocks = shrink(features, _BLOCK)
    rows, columns, depth = blocks.shape
    steps = np.concatenate([np.diff(blocks, axis=axis).reshape(-1, depth) for axis in (0, 1)])
    typical = np.hypot(np.median(np.abs(steps), axis=0), SLIGHT)
    place = np.moveaxis(np.indices((rows, columns)), 0, -1) * _BLOCK / _NEARNESS
    points = np.dstack([blocks / typical, place]).reshape(rows * columns, -1)
    clusters = fcluster(linkage(points, "ward"), _FIRST_REGIONS, "maxclust").reshape(rows, columns)
    size = features.shape[1::-1]
    return renumber(cv2.resize(clusters, size, interpolation=cv2.INTER_NEAREST).astype(np.intp))


def log_likelihood(samples: Field, examples: Field, slight: NDArray[np.float64]) -> Field:
    """Return how well each row of `samples` fits a heavy-tailed model of the `examples`."""
    mean, covariance = moments(examples)
    root = np.linalg.cholesky(covariance + np.diag(slight**2))
    centred = np.ascontiguousarray(samples.T) - mean.astype(np.float32)[:, None]
    whitened = np.einsum("ij,jn->in", np.linalg.inv(root).astype(np.float32), centred)
    distance = np.einsum("in,in->n", whitened, whitened)
    spread = float(np.log(root.diagonal()).sum())
    return np.asarray(-(_TAIL + len(mean)) / 2 * np.log1p(distance / _TAIL) - spread, np.float32)


def refine(features: Field, labels: Labels, rounds: int) -> Labels:
    """Move each cell to the nearby region that fits it best. A region left empty disappears."""
    samples = features.reshape(-1, features.shape[-1])
    for _ in range(rounds):
        inside = membership(labels)
        fit = np.full(inside.shape, -1e4, np.float32)
        for label, mask in enumerate(inside):
            near = np.flatnonzero(cv2.dilate(mask, np.ones((11, 11), np.uint8)) > 0)
            examples = samples.take(np.flatnonzero(labels == label), axis=0)
            fit[label].ravel()[near] = log_likelihood(samples.take(near, axis=0), examples, SLIGHT)
        labels = vote(fit, _REACH)
    return labels


def vote(fit: Field, reach: float) -> Labels:
    """Return the label whose log likelihood, `[label, row, column]`, is best around each place."""
    capped = np.maximum(fit - fit.max(axis=0), -_VOTE_CAP)
    return renumber(np.argmax([blur(one, reach) for one in capped], axis=0))


def give_to_nearest(labels: Labels, unwanted: Mask) -> Labels:
    """Give each unwanted place the label of the nearest other place."""
    if unwanted.all():
        return np.zeros_like(labels)
    if not unwanted.any():
        return labels
    nearest = distance_transform_edt(unwanted, return_distances=False, return_indices=True)
    return renumber(labels[tuple(nearest)])


def drop_slivers(labels: Labels) -> Labels:
    """Dissolve the regions that are nearly all edge."""
    square = np.ones((_THINNEST, _THINNEST), np.uint8)
    thick = [cv2.morphologyEx(mask, cv2.MORPH_OPEN, square).sum() for mask in membership(labels)]
    return give_to_nearest(labels, (2 * np.array(thick) < np.bincount(labels.ravel()))[labels])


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
    return vote(fit, _BORDER_REACH)
