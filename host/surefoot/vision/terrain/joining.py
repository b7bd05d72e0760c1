"""Decide which regions are the same surface."""

import numpy as np

from surefoot.vision.terrain.appearance import SLIGHT, Field, Labels, blur
from surefoot.vision.terrain.regions import membership, moments, renumber

_DISTINCT = 4.0


def join(features: Field, labels: Labels) -> Labels:
    """Join regions that differ little, compared with the variation inside them."""
    while labels.max() > 0:
        looks = []
        for mask in membership(labels):
            inside = mask > 0
            local = blur(features * mask[..., None], 3)[inside] / blur(mask, 3)[inside][:, None]
            looks.append(moments(local))
        means, spreads = (np.array(part) for part in zip(*looks, strict=True))
        gap = means[:, None] - means
        spread = (spreads[:, None] + spreads) / 2 + np.diag(SLIGHT**2)
        distance = np.sqrt((gap * np.linalg.solve(spread, gap[..., None])[..., 0]).sum(axis=-1))
        np.fill_diagonal(distance, np.inf)
        first, second = np.unravel_index(distance.argmin(), distance.shape)
        if distance[first, second] > _DISTINCT:
            break
        labels = renumber(np.where(labels == second, first, labels))
    return labels
