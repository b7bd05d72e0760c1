"""Grounds: the ways in which a floor can drive, each fitted to the steps made on it.

On a ground, an outcome is the action's usual move, plus an effect of the ground that all actions
share, a small one of the action's own, and noise. The shared effect is a slip, a slip in turns, a
veer, and perhaps a pull that is fixed in the room. So a step with one action tells of the others.
"""

from typing import NamedTuple

import numpy as np

from surefoot.arrays import Floats, Ints, Mask
from surefoot.navigate import constants as const
from surefoot.navigate.moves import Moves

LEVEL_EFFECTS = 6  # of the shared effects, those that do not depend on the heading
ROUNDS = 3  # of fitting the effects and the noise in turn


class Fit(NamedTuple):
    """Fitted grounds, by `[ground, action, axis]` and in `Scale`'s units."""

    counts: Floats  # [ground, action]
    effects: Floats  # [..., term]: a constant, and multiples of the heading's cosine and sine
    noise: Floats  # variance of an outcome
    doubt: Floats  # variance of the effect, for want of samples
    evidence: Floats  # [ground]: log marginal likelihood
    pull_evidence: Floats  # [ground]: log odds of a pull, which is fitted if these are positive

    def means(self, actions: Ints, terms: Floats) -> Floats:
        """Return each step's expected residual, by `[step, ground, axis]`."""
        return np.asarray(np.einsum("gsxt,st->sgx", self.effects[:, actions], terms))


def heading_terms(headings: Floats) -> Floats:
    """Return 1 and each heading's cosine and sine, which are 0 for a heading that is NaN."""
    terms = np.column_stack([np.ones(len(headings)), np.cos(headings), np.sin(headings)])
    return np.nan_to_num(terms, copy=False)


class Scale:
    """Each action's usual move, and the units in which departures from it are measured."""

    def __init__(self, actions: Ints, outcomes: Floats, moves: Moves, radius: float) -> None:
        usual, squares = np.zeros((2, moves.actions, 3))
        for action in np.unique(actions[actions < moves.actions]):
            own = outcomes[actions == action]
            usual[action], squares[action] = np.median(own, axis=0), (own**2).mean(axis=0)
        sizes = np.sqrt([squares[:, 0] + squares[:, 1], squares[:, 2]])
        self.usual, self.stride = moves.usual(usual), max(float(sizes[0].max()), 1e-6)
        distance, turn = sizes @ np.abs(moves.amounts).T
        # A radian counts as about a stride, since the wheels roll about as far for either.
        along, about = distance + 0.2 * self.stride, turn + 0.7 * distance / self.stride + 0.02
        # A large robot may turn about any point under it, which swings its centre.
        self._swing = radius * self.usual[:, 2]
        along += const.PIVOT_UNITS * np.abs(self._swing)
        self.units: Floats = np.column_stack([along, 0.7 * along, about])
        # Over a long move, errors in its distance and heading partly cancel.
        self.units[:, ::2] /= np.sqrt(np.maximum(moves.sizes, 1))[:, None]
        self._own = (const.OWN_SPREAD * np.where(moves.long, const.LONG_OWN, 1))[:, None] ** 2
        self._basis = (
            self._shared_effects(distance, moves.sizes, radius) / self.units[..., None, None]
        )

    def residuals(self, actions: Ints, outcomes: Floats) -> Floats:
        return np.asarray((outcomes - self.usual[actions]) / self.units[actions])

    def moments(self, members: Mask, actions: Ints, terms: Floats, residuals: Floats) -> Floats:
        """Return all that `fit` needs of each set of steps. The moments of two sets add up."""
        rows = np.empty((len(actions), 3, 4))
        rows[..., :3], rows[..., 3] = terms[:, None], residuals
        products = (rows[..., None] * rows[..., None, :]).reshape(len(actions), -1)
        sums = [members[:, own] @ products[own] for own in actions == np.c_[: len(self.usual)]]
        return np.stack(sums, axis=1).reshape(len(members), -1, 3, 4, 4)

    def fit(self, moments: Floats) -> Fit:
        """Fit a ground to each set of moments, with a pull where that is the likelier."""
        count = len(moments)
        allowed = np.ones((2 * count, self._basis.shape[-1]))
        allowed[:count, LEVEL_EFFECTS:] = 0
        *parts, evidence = _fit(np.concatenate([moments, moments]), self._basis, self._own, allowed)
        odds = evidence[count:] - evidence[:count] - const.PULL_COST
        chosen = np.arange(count) + count * (odds > 0)
        effects, noise, doubt = (part[chosen] for part in parts)
        total = evidence[:count] + np.logaddexp(odds, 0)
        return Fit(moments[:, :, 0, 0, 0], effects, noise, doubt, total, odds)

    def _shared_effects(self, distance: Floats, steps: Floats, radius: float) -> Floats:
        """Return one prior standard deviation of each, by `[action, axis, term, effect]`."""
        basis, rolled = np.zeros((len(distance), 3, 3, 12)), distance / self.stride
        basis[:, :, 0, 0] = const.SLIP_SPREAD * self.usual
        basis[:, 2, 0, 1] = const.SLIP_SPREAD * self.usual[:, 2]
        veer = const.VEER_SPREAD * self.usual[:, 0] / self.stride
        basis[:, 1, 0, 2], basis[:, 2, 0, 2] = veer * self.usual[:, 0] / 2, veer
        # Astride a border, it turns about the part that grips, and better one way than the other.
        basis[:, 0, 0, 3] = basis[:, 1, 0, 4] = const.PIVOT_SPREAD * self._swing
        basis[:, 2, 0, 5] = const.PIVOT_SPREAD * np.abs(self._swing) / max(radius, self.stride)
        # A slope may move the robot by the step or by the metre, and may turn it downhill.
        for first, reach in ((6, steps * self.stride), (8, distance)):
            pull = const.PULL_SPREAD * reach
            basis[:, 0, 1, first] = basis[:, 0, 2, first + 1] = basis[:, 1, 1, first + 1] = pull
            basis[:, 1, 2, first] = -pull
        basis[:, 2, 1, 10] = basis[:, 2, 2, 11] = const.SWING_SPREAD * rolled
        return basis


def _fit(
    moments: Floats, basis: Floats, own: Floats, allowed: Floats
) -> tuple[Floats, Floats, Floats, Floats]:
    """Return the effects, noise, doubt and evidence of a Bayesian regression on each set."""
    sets, shared = allowed.shape
    basis = basis * allowed[:, None, None, None]
    flat = basis.reshape(sets, -1, shared).transpose(0, 2, 1)
    sums = moments[..., 0, :]
    counts, outer = sums[..., 0], sums[..., None] * sums[..., None, :]
    # Ground that is unlike the usual is taken to be erratic, until it shows otherwise.
    unusual = _total(moments[..., 3, 3]) / np.maximum(_total(counts), 1)
    prior = const.PRIOR_SPREAD**2 + unusual / 2
    noise: Floats = np.broadcast_to(prior, counts.shape)
    cost: Floats = np.zeros(sets)
    for turn in range(ROUNDS + 1):
        # Each action's own effect is integrated out, which leaves a small system of shared ones.
        shrink = own / (noise + counts * own)
        weighed = (moments - shrink[..., None, None] * outer) / noise[..., None, None]
        precision = np.eye(shared) + flat @ (weighed[..., :3, :3] @ basis).reshape(sets, -1, shared)
        pull = flat @ weighed[..., :3, 3].reshape(sets, -1, 1)
        covariance = np.linalg.inv(precision)
        best = covariance @ pull
        effects = (best.transpose(0, 2, 1) @ flat).reshape(*counts.shape, 3)
        effects[..., 0] += shrink * (sums[..., 3] - (sums[..., :3] * effects).sum(axis=-1))
        # The variance of each term's shared effect, less what the action's own samples settle.
        spread = basis.copy()
        spread[..., 0, :] -= shrink[..., None] * (sums[..., None, :3] @ basis)[..., 0, :]
        spread = spread.reshape(sets, -1, shared)
        terms = ((spread @ covariance) * spread).sum(axis=-1).reshape(*counts.shape, 3)
        doubt = shrink * noise + terms[..., 0] + terms[..., 1:].mean(axis=-1)
        if turn < ROUNDS:
            errors = np.concatenate([-effects, np.ones((*counts.shape, 1))], axis=-1)
            squares = (errors[..., None, :] @ moments @ errors[..., None])[..., 0, 0]
            used = counts * np.minimum((shrink * noise + terms[..., 0]) / noise, 1)
            noise, cost = _noise(squares, np.maximum(counts - used, counts / 4), prior)
    misfit = weighed[..., 3, 3] + counts * np.log(noise) + np.log1p(counts * own / noise)
    twice = _total(misfit).ravel() - (pull * best).sum(axis=(1, 2))
    return effects, noise, doubt, -(twice + np.linalg.slogdet(precision)[1]) / 2 - cost


def _noise(squares: Floats, freedom: Floats, prior: Floats) -> tuple[Floats, Floats]:
    """Return variances shrunk from ground to action to axis, and their cost in evidence."""
    squares = np.maximum(squares, 0) + freedom * const.LEAST_SPREAD**2
    cost = np.zeros(len(squares))
    for axes, strength in zip(((1, 2), (2,), ()), const.NOISE_SAMPLES, strict=True):
        total, count = (part.sum(axis=axes, keepdims=True) for part in (squares, freedom))
        seen = (total + 1e-9 * prior) / (count + 1e-9)
        share = count / (count + strength)
        # Quiet ground is believed by its logarithm, but erratic ground at once.
        found = np.maximum(prior * (seen / prior) ** share, share * seen)
        costs = strength / 4 * np.log(found / prior) ** 2 - np.log1p(-share) / 2
        prior, cost = found, cost + _total(costs).ravel()
    return prior, cost


def _total(values: Floats) -> Floats:
    return np.asarray(values.sum(axis=(1, 2), keepdims=True))
