"""Estimates with 95% confidence intervals. Runs are independent; a run's episodes are not."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import special

Z = 1.959964


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


def share(shares: Sequence[float], tries: int = 1) -> Estimate:
    """Return the mean of each run's share of `tries`, with Wilson's interval.

    The sample size is as many independent tries as would vary as much as these runs do, after Korn
    and Graubard. Runs that all agree count once each, since the next might fail throughout.
    """
    runs, mean = len(shares), float(np.mean(shares))
    size = float(runs)
    if runs > 1 and (variance := float(np.var(shares, ddof=1)) / runs) > 1e-12:
        caution = (Z / special.stdtrit(runs - 1, 0.975)) ** 2
        size = min(max(mean * (1 - mean) / variance * caution, runs), runs * tries)
    centre = mean + Z**2 / (2 * size)
    reach = Z * math.sqrt(mean * (1 - mean) / size + Z**2 / (4 * size**2))
    low, high = (round((centre + side * reach) / (1 + Z**2 / size), 9) for side in (-1, 1))
    return Estimate(mean, max(0.0, low), min(1.0, high))


def median(values: Sequence[float]) -> Estimate:
    """Return the median between two of the values, by the sign test. Infinity stands for never.

    Under six values no interval reaches 95%, and it is their whole range.
    """
    ordered, count = sorted(values), len(values)
    outside = max(int((special.bdtr(np.arange(count), count, 0.5) <= 0.025).sum()) - 1, 0)
    return Estimate(float(np.median(ordered)), ordered[outside], ordered[-1 - outside])
