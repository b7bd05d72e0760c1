"""Remove a lighting gradient and vignetting."""

import numpy as np

from surefoot.vision.terrain.appearance import BRIGHTNESS, Field, Labels

_USUAL_UNEVENNESS = 0.1  # log brightness between the centre and an edge
_CELLS_PER_SAMPLE = 100  # neighbouring cells are alike, so only about one in this many is news


def level(features: Field, labels: Labels) -> Field:
    """Return the features as under even light.

    The light is a quadratic fitted to the variation inside regions, never between them, so a
    dark terrain is not taken for a shadow. Plain regions show it best and weigh most.
    """
    rows, columns = labels.shape
    y, x = np.meshgrid(np.linspace(-1, 1, rows), np.linspace(-1, 1, columns), indexing="ij")
    terms = np.stack([x, y, x * x + y * y, (x * x - y * y) / 3, x * y / 3]).reshape(5, -1)
    flat = labels.ravel()
    sizes = np.bincount(flat)
    table = np.vstack([terms, features[..., BRIGHTNESS].ravel()])
    centred = np.array([row - (np.bincount(flat, row) / sizes)[flat] for row in table])
    design, brightness = centred[:-1], centred[-1]
    light = np.zeros(len(terms))
    for _ in range(2):
        residual = brightness - np.einsum("i,in->n", light, design)
        variance = np.bincount(flat, residual**2) / sizes + 0.02**2
        weighted = design / (variance * _CELLS_PER_SAMPLE)[flat]
        prior = np.eye(len(terms)) / _USUAL_UNEVENNESS**2
        products = np.einsum("in,jn->ij", weighted, centred)
        light = np.linalg.solve(products[:, :-1] + prior, products[:, -1])
    levelled = features.copy()
    levelled[..., BRIGHTNESS] -= np.einsum("i,in->n", light, terms).reshape(rows, columns)
    return levelled
