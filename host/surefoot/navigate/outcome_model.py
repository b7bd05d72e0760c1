"""What each action may do at each place: a mixture of grounds, in the shares of a learned map."""

from functools import cache
from typing import NamedTuple

import numpy as np

from surefoot.arrays import Floats, Ints
from surefoot.navigate import constants as const
from surefoot.navigate.ground_map import UNKNOWN, GroundMap
from surefoot.navigate.grounds import Fit, Scale, heading_terms

DEGREES = 20  # of freedom, in the Student's t by which a step is matched to a ground


class Particles(NamedTuple):
    """A distribution over (ahead, left, turn), as particles whose weights sum to one."""

    outcomes: Floats
    weights: Floats


def with_unknown(fit: Fit) -> Fit:
    """Return the grounds with the unknown one first, which may do almost anything."""
    counts, effects, noise, doubt, evidence, odds = (np.insert(part, 0, 0, axis=0) for part in fit)
    doubt[UNKNOWN] = const.UNKNOWN_SPREAD**2
    return Fit(counts, effects, noise, doubt, evidence, odds)


def likelihoods(fit: Fit, actions: Ints, terms: Floats, residuals: Floats) -> Floats:
    """Return each step's density on each ground, up to a factor for each action."""
    variances = (fit.noise + fit.doubt)[:, actions].swapaxes(0, 1)
    gaps = ((residuals[:, None] - fit.means(actions, terms)) ** 2 / variances).sum(axis=2)
    return np.asarray(
        (1 + gaps / DEGREES) ** (-(DEGREES + 3) / 2) / np.sqrt(variances.prod(axis=2))
    )


class OutcomeModel:
    """One fit of all that has been seen. It never changes.

    `errors[ground][action]` holds the latest steps' departures from that ground's mean move, and
    `gain` is the size of the robot's moves now, relative to those that were fitted. `news` is
    the surprise, in nats, of the steps since the fit before.
    """

    def __init__(
        self,
        scale: Scale,
        fit: Fit,
        ground_map: GroundMap,
        errors: list[list[Floats]],
        gain: float,
        news: float,
    ) -> None:
        self.scale, self.fit, self.map, self.gain = scale, fit, ground_map, gain
        self.news, self._errors = news, errors
        self._particles: dict[tuple[int, int, int], Particles] = {}

    def shares(self, poses: Floats, features: Ints) -> Floats:
        """Return the `[pose, action, ground]` to plan on.

        Little-known ground is in part taken for unknown. Where nobody has driven, it is hopeful:
        bad ground lies in patches, and a way that is never tried could never be found better.
        """
        shares, mystery = self.map.shares(poses, features), self.map.mystery(poses, features)
        if mystery.any():
            known, spreads = (
                shares[..., UNKNOWN + 1 :],
                np.sqrt(self.fit.noise[UNKNOWN + 1 :].sum(axis=(1, 2))),
            )
            odds = np.minimum(spreads / spreads.min(), const.OPTIMISM) ** -mystery[:, None]
            known *= odds[:, None].astype(np.float32)
            known *= (1 - shares[..., :1]) / (known.sum(axis=-1, keepdims=True) + 1e-9)
        counts = self.fit.counts.T
        seen = counts + const.OTHER_ACTIONS * (counts.sum(axis=0) - counts)
        shares *= (1 - (1 + seen) ** -const.TRUST_POWER).astype(np.float32)
        shares[..., UNKNOWN] = 1 - np.einsum("...g->...", shares)
        return shares

    def particles(self, ground: int, action: int, count: int) -> Particles:
        """Return a kernel density over what the action did on this ground, without its pull."""
        if (ground, action, count) not in self._particles:
            errors, fit = self._errors[ground][action], self.fit
            noise, doubt = fit.noise[ground, action], fit.doubt[ground, action]
            width = np.sqrt(noise * max(len(errors), 1) ** -const.KERNEL_POWER + doubt)
            picks = np.arange(count) * len(errors) // count
            centres = fit.effects[ground, action, :, 0] + (errors[picks] if len(errors) else 0)
            offsets, weights = _kernel(count, tailed=ground != UNKNOWN)
            residuals = (centres + offsets * width).reshape(-1, 3)
            outcomes = self.scale.usual[action] + self.scale.units[action] * residuals
            self._particles[ground, action, count] = Particles(outcomes * self.gain, weights)
        return self._particles[ground, action, count]

    def pull(self, ground: int, action: int) -> Floats:
        """Return what is added to an outcome, by `[axis, cosine or sine of the heading]`."""
        return (
            self.fit.effects[ground, action, :, 1:] * self.scale.units[action, :, None] * self.gain
        )

    def means(self, shares: Floats, heading: float) -> Floats:
        """Return each action's mean outcome, on grounds in these shares by `[action, ground]`."""
        effects = self.fit.effects @ heading_terms(np.array([heading]))[0]
        residuals = np.einsum("ag,gax->ax", shares, effects)
        return np.asarray((self.scale.usual + self.scale.units * residuals) * self.gain)

    def predict(self, shares: Floats, action: int, heading: float) -> Particles:
        """Return what the action may do, on grounds in these shares. The heading may be NaN."""
        facing = heading_terms(np.array([heading]))[0, 1:]
        outcomes, weights = [], []
        for ground in np.flatnonzero(shares > const.CHANGE_CHANCE / 2).tolist():
            particles = self.particles(ground, action, const.PARTICLES)
            outcomes.append(particles.outcomes + self.pull(ground, action) @ facing)
            weights.append(particles.weights * shares[ground])
        return Particles(
            np.concatenate(outcomes), (joined := np.concatenate(weights)) / joined.sum()
        )


@cache
def _kernel(count: int, *, tailed: bool) -> tuple[Floats, Floats]:
    """Return the offsets and weights of a core and a tail: fixed, and mirrored to add no bias."""
    half = np.random.default_rng(0).standard_normal((2, count // 2, 1, 3))
    half /= np.sqrt((half**2).mean(axis=1, keepdims=True))
    offsets = np.concatenate([half, -half], axis=2).reshape(2, count, 3)
    width, share = (const.TAIL_WIDTH, const.TAIL_SHARE) if tailed else (1, 0.5)
    offsets[1] *= width
    return offsets, np.repeat([1 - share, share], count) / count
