"""Sorts steps into grounds, by moving steps, and by pooling, splitting and dissolving grounds.

Each change must make the steps likelier as a whole: both their outcomes, given their grounds, and
their grounds, given the map. So ground is split only where that tells something of other steps.
"""

import copy
from collections.abc import Callable

import numpy as np

from surefoot.arrays import Floats, Ints, Mask
from surefoot.navigate import constants as const
from surefoot.navigate.features import FIRST_LAYER, STANCE
from surefoot.navigate.ground_map import UNKNOWN, GroundMap, Steps
from surefoot.navigate.grounds import Scale, heading_terms
from surefoot.navigate.outcome_model import OutcomeModel, likelihoods, with_unknown

MapMaker = Callable[[Steps, float, tuple[int, int]], GroundMap]

DIRECTIONS = np.array([[1, 0], [0, 1], [1, 1], [1, -1]])  # across which a ground may be cut


class Partition:
    """Steps and their `grounds`, numbered from 1. Those given as unknown make a new one."""

    def __init__(self, steps: Steps, scale: Scale, make_map: MapMaker) -> None:
        self._steps, self._scale, self._make_map = steps, scale, make_map
        residuals = scale.residuals(steps.actions, steps.outcomes)
        self._samples = (steps.actions, heading_terms(steps.poses[:, 2]), residuals)
        self._action_count = len(scale.usual)
        self._adopt(steps.grounds)

    def improve(self, rng: np.random.Generator) -> None:
        chances = self._map.held_out * likelihoods(self._fit, *self._samples)
        if ((likeliest := chances.argmax(axis=1)) != self.grounds).any():
            self._adopt(likeliest)
        before = len(self._moments)
        if before > 2:
            self._dissolve()
        while self._pool():
            pass
        if before == len(self._moments) < const.MOST_GROUNDS:
            self._split(int(self.grounds[-1]), rng)

    def model(self, gain: float, news: float) -> OutcomeModel:
        actions, terms, residuals = self._samples
        errors = residuals - self._fit.means(actions, terms)[np.arange(len(actions)), self.grounds]
        by_ground = [self.grounds == ground for ground in range(len(self._moments) + 1)]
        latest = [
            [
                errors[own & (actions == a)][-const.STENCIL_PARTICLES :]
                for a in range(self._action_count)
            ]
            for own in by_ground
        ]
        return OutcomeModel(self._scale, self._fit, self._map, latest, gain, news)

    def _adopt(self, grounds: Ints, ground_map: GroundMap | None = None) -> None:
        grounds = np.where(grounds == UNKNOWN, grounds.max() + 1, grounds)
        self.grounds: Ints = np.unique(grounds, return_inverse=True)[1] + 1
        members = self.grounds == np.arange(1, self.grounds.max() + 1)[:, None]
        self._moments = self._scale.moments(members, *self._samples)
        self._fit = with_unknown(self._scale.fit(self._moments))
        self._map = ground_map or self._map_of(self.grounds)

    def _map_of(self, grounds: Ints) -> GroundMap:
        shape = (self._action_count, int(grounds.max()) + 1)
        return self._make_map(self._steps._replace(grounds=grounds), self._scale.stride, shape)

    def _dissolve(self) -> None:
        """Share a ground's steps among the others, if it is no more than a mixture of them."""
        densities = np.log(likelihoods(self._fit, *self._samples) + 1e-300)
        steps = np.arange(len(densities))
        own = densities[steps, self.grounds]
        densities[:, UNKNOWN] = densities[steps, self.grounds] = -np.inf
        gains = np.bincount(self.grounds, densities.max(axis=1) - own)
        if gains.max() > const.GROUND_COST:
            second = (densities + np.log(self._map.held_out + 1 / len(gains))).argmax(axis=1)
            other = copy.copy(self)
            other._adopt(np.where(self.grounds == gains.argmax(), second, self.grounds))
            if other._score() > self._score():
                vars(self).update(vars(other))

    def _score(self) -> float:
        """Return the log chance of all the steps' outcomes and grounds."""
        shares = self._map.held_out
        chances = shares[np.arange(len(shares)), self.grounds] + shares[:, UNKNOWN]
        grounds = self._fit.evidence.sum() - const.GROUND_COST * len(self._moments)
        return float(grounds + self._steps.current @ np.log(chances))

    def _pool(self) -> bool:
        """Join the two grounds that are most alike, if they are one or there are too many."""
        if len(self._moments) < 2:
            return False
        pairs = np.transpose(np.triu_indices(len(self._moments), 1)) + 1
        gains = self._scale.fit(self._moments[pairs - 1].sum(axis=1)).evidence
        gains += self._cost_of_telling_apart(self._map, self.grounds, pairs)
        gains -= self._fit.evidence[pairs].sum(axis=1)
        if gains.max() < 0 and len(self._moments) <= const.MOST_GROUNDS:
            return False
        kept, joined = pairs[gains.argmax()]
        self._adopt(np.where(self.grounds == joined, kept, self.grounds))
        return True

    def _split(self, ground: int, rng: np.random.Generator) -> None:
        """Cut a ground in two, if one of a few cuts shows that it is not one."""
        own = self.grounds == ground
        parts = self._cuts(own, rng) & own
        parts = parts[(parts.sum(axis=1) > 1) & (parts.sum(axis=1) < own.sum() - 1)]
        if len(parts) == 0:
            return
        moments = self._scale.moments(parts, *self._samples)
        halves = self._scale.fit(np.concatenate([moments, self._moments[ground - 1] - moments]))
        gains = halves.evidence.reshape(2, -1).sum(axis=0) - self._fit.evidence[ground]
        if gains.max() > const.GROUND_COST:
            new = len(self._moments) + 1
            grounds = np.where(parts[gains.argmax()], new, self.grounds)
            ground_map, pair = self._map_of(grounds), np.array([[ground, new]])
            if gains.max() > self._cost_of_telling_apart(ground_map, grounds, pair)[0]:
                self._adopt(grounds, ground_map)

    def _cuts(self, own: Mask, rng: np.random.Generator) -> Mask:
        """Return sets of steps that are like one of a ground's: by feature, place or age."""
        places, features = self._steps.poses[:, :2], self._steps.features
        steps, actions = np.flatnonzero(own), self._steps.actions
        cuts = []
        for step in (steps[-1], *rng.choice(steps, 2)):
            offsets = places - places[step]
            cuts += [
                *(features == features[step]).T,
                (features[:, STANCE] == features[step, STANCE]) & (actions == actions[step]),
                *(features[:, FIRST_LAYER:] < features[step, FIRST_LAYER:]).T,
                offsets @ rng.choice(DIRECTIONS) > 0,
                np.hypot(*offsets.T) < self._scale.stride * rng.uniform(1, 5),
                np.arange(len(own)) >= rng.choice(steps[-rng.integers(2, len(steps) + 2) :]),
            ]
        return np.array(cuts)

    def _cost_of_telling_apart(self, ground_map: GroundMap, grounds: Ints, pairs: Ints) -> Floats:
        """Return the nats that it takes, given the map, to say which of each pair a step was on."""
        shares = ground_map.held_out
        unknown, own = (
            shares[:, UNKNOWN, None],
            np.take_along_axis(shares, grounds[:, None], axis=1),
        )
        costs = np.log((shares[:, pairs].sum(axis=2) + unknown) / (own + unknown))
        within = (grounds[:, None, None] == pairs).any(axis=2)
        return np.asarray(self._steps.current @ (costs * within) + const.GROUND_COST)
