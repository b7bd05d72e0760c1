"""How far the tracks must run on each terrain, for runs that the camera does not guide."""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from surefoot.arrays import Floats
from surefoot.mission import constants as const
from surefoot.navigate.experience import NOWHERE, Experience


class Traction(NamedTuple):
    """How the tracks slip and swerve in a straight drive, as arrays by terrain label."""

    travel: Floats  # of the tracks, for each metre gained
    spread: Floats  # standard deviation of the slip, as a share of the distance
    swerve: Floats  # standard deviation of the heading after one metre, or 0 if it is not known


def traction_of(experience: Experience, drives: Mapping[str, tuple[float, float]]) -> Traction:
    """Estimate traction from the longest straight drive."""
    course = experience.features.course
    count = int(course.terrain.max()) + 1  # a run also crosses ground on which it may not stop
    travel, spread, swerve = np.ones(count), np.full(count, const.UNTRIED_SLIP), np.zeros(count)
    straights = [left if left == right else 0 for left, right in drives.values()]
    action = int(np.argmax(straights))
    if straights[action] > 0 and action not in experience.untried:
        for terrain, label in enumerate(course.labels):
            particles = experience.predict(NOWHERE, terrain)[action]
            shares = particles.outcomes[:, 0] / straights[action]
            mean = float(particles.weights @ shares)
            travel[label] = 1 / max(mean, const.LEAST_GRIP)
            if experience.counts[terrain, action]:
                deviation = math.sqrt(particles.weights @ (shares - mean) ** 2)
                spread[label] = min(deviation / 2, const.UNTRIED_SLIP)
            if experience.counts[terrain, action] >= const.SWERVE_SAMPLES:
                # By quartiles, since the tails are those of unknown ground.
                turns, weights = particles.outcomes[:, 2], particles.weights
                low, high = np.quantile(turns, (0.25, 0.75), weights=weights, method="inverted_cdf")
                swerve[label] = (high - low) / 1.35 * math.sqrt(travel[label] / straights[action])
    return Traction(travel, spread, swerve)
