"""Join the regions that are one surface, whether or not they touch."""

import numpy as np

from surefoot.vision.terrain.appearance import Field, Labels
from surefoot.vision.terrain.distinctness import RegionSums
from surefoot.vision.terrain.regions import renumber

_LENIENCY = 2.0  # how much more distinct a rare region may be and still join another


def join(features: Field, labels: Labels, rare_share: float = 0) -> Labels:
    """Join the least distinct pair of regions until all that remain are distinct.

    A region under `rare_share` of the area cannot stay a type, so it joins on a looser likeness
    rather than go to a neighbour that it does not resemble at all.
    """
    sums = RegionSums(features, labels)
    shares = np.bincount(labels.ravel()) / labels.size
    group = np.arange(len(shares))
    while group.max() > 0:
        table = sums.distinctness()
        if table.min() > 1:
            rare = np.bincount(group, shares) < rare_share
            table[rare[:, None] | rare] /= _LENIENCY
        if table.min() > 1:
            break
        kept, absorbed = sorted(divmod(int(table.argmin()), len(table)))
        sums.join(kept, absorbed)
        group[group == absorbed] = kept
        group[group > absorbed] -= 1
    return renumber(group[labels])
