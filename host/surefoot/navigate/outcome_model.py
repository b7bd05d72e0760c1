"""What each action does on each terrain, estimated from very few samples."""

import math
from collections import deque
from typing import NamedTuple

import numpy as np

from surefoot.arrays import Floats
from surefoot.geometry import Outcome, wrap_angle
from surefoot.navigate.drift import Drift
from surefoot.navigate.kinship import Kinship

MEMORY = 192  # samples kept for each terrain and action
HALF_LIFE = 64  # samples after which one counts half, so that wear is followed
PARTICLES = 192  # in each of a prediction's three parts

PRIOR_SPREAD = 0.15  # of a move's size, until samples say otherwise
PRIOR_SAMPLES = 2.0  # how many samples that belief is worth
TAIL_SHARE, TAIL_WIDTH = 0.1, 2.5  # smoothing is heavy-tailed, since rare slips are what kill
BORROWED_SAMPLES = 1.0  # how many of a terrain's own samples all the other terrains are worth
BORROWED_WIDTH = 2.5  # in prior spreads: ground never driven on may be ice
MOST_LENT = 2.0  # samples that a kindred terrain may add for each of a terrain's own
LEAP = 4.0  # strides
SETTLED = 4  # samples after which a mean is good enough to measure drift against


class Cloud(NamedTuple):
    """A distribution over (ahead, left, turn), as particles whose weights sum to one."""

    outcomes: Floats
    weights: Floats


class _Smoothed(NamedTuple):
    """Weighted samples, each spread by a heavy-tailed kernel."""

    samples: Floats
    weights: Floats
    width: Floats

    @classmethod
    def of(cls, samples: Floats, weights: Floats, prior: Floats) -> "_Smoothed":
        weights = weights / weights.sum()
        count = 1 / float(weights @ weights)
        scatter = count * weights @ (samples - weights @ samples) ** 2
        variance = (PRIOR_SAMPLES * prior**2 + scatter) / (PRIOR_SAMPLES + count - 1)
        return cls(samples, weights, np.maximum(np.sqrt(variance) * count**-0.3, 1e-12))

    def density(self, point: Floats) -> float:
        """Return the density but for a constant factor; never 0, so one freak proves little."""
        gaps = (((self.samples - point) / self.width) ** 2).sum(axis=1) / -2
        tail = TAIL_SHARE * np.exp(gaps / TAIL_WIDTH**2) / TAIL_WIDTH**3
        return (self.weights @ ((1 - TAIL_SHARE) * np.exp(gaps) + tail) + 1e-6) / self.width.prod()


class OutcomeModel:
    """A relocatable action model. Terrains and actions are indices.

    A prediction smooths the pair's own samples, and those of terrains that have driven alike, by a
    width that shrinks with their count. To them it adds the other terrains' samples, spread wide.
    """

    def __init__(self, terrains: int, actions: int, rng: np.random.Generator) -> None:
        self.counts = np.zeros((terrains, actions), np.int64)
        self._drifts = [Drift() for _ in range(actions)]
        self._kinship = Kinship(terrains)
        # Samples are stored as they would be with no drift.
        self._recent: dict[tuple[int, int], deque[Floats]] = {}
        self._samples: dict[tuple[int, int], Floats] = {}
        self._leaps: dict[int, Floats] = {}
        self._means = np.zeros((terrains, actions, 3))
        self._sizes = np.zeros((terrains, actions, 2))  # root mean square distance and turn
        # Fixed, so that predictions change only with the evidence; mirrored, so it adds no bias.
        half = rng.standard_normal((3, PARTICLES // 2, 1, 3))
        half /= np.sqrt((half**2).mean(axis=1, keepdims=True))
        self._noise = np.concatenate([half, -half], axis=2).reshape(3, PARTICLES, 3)

    @property
    def gains(self) -> Floats:
        """How large each action's moves are now, against its first ones."""
        return np.array([drift.gain for drift in self._drifts])

    @property
    def stride(self) -> float:
        """The longest typical move seen, in metres."""
        return float((self._sizes[..., 0] * self.gains).max())

    @property
    def swing(self) -> float:
        """The widest typical turn seen, in radians."""
        return float((self._sizes[..., 1] * self.gains).max())

    def observe(self, terrain: int, action: int, outcome: Outcome) -> None:
        pair, drift = (terrain, action), self._drifts[action]
        # A half turn must not be split between +pi and -pi.
        usual = self._means[self.counts[:, action].argmax(), action, 2] * drift.gain
        sample = np.array([*outcome[:2], usual + wrap_angle(outcome.turn - usual)])
        if self._is_freak(action, sample):
            return
        if self.counts[pair] >= SETTLED:
            self._follow_drift(pair, sample)
        if self.counts[pair]:
            self._follow_kinship(terrain, action, sample / drift.gain)
        self._recent.setdefault(pair, deque(maxlen=MEMORY)).append(sample / drift.gain)
        samples = self._samples[pair] = np.array(self._recent[pair])
        weights = _recency(len(samples))
        squares = weights @ samples**2
        self._means[pair] = weights @ samples
        self._sizes[pair] = np.sqrt([squares[0] + squares[1], squares[2]])
        self.counts[pair] += 1

    def predict(self, terrain: int, action: int) -> Cloud | None:
        """Return what the action may do here, or None if it has never been tried anywhere."""
        tried = np.flatnonzero(self.counts[:, action])
        if len(tried) == 0:
            return None
        prior = self._prior_spread(action)
        lenders = tried[tried != terrain] if tried.tolist() != [terrain] else tried
        lent = [self._samples[lender, action] for lender in lenders.tolist()]
        centres = _draw(np.concatenate(lent), np.concatenate([_recency(len(one)) for one in lent]))
        parts, shares = [centres + self._noise[0] * prior * BORROWED_WIDTH], [1.0]

        if self.counts[terrain, action]:
            masses = self._kinship.worths(terrain) * self._offers(terrain, action)
            kin = [(self._samples[other, action], masses[other]) for other in tried.tolist()]
            samples, weights, width = _Smoothed.of(
                np.concatenate([samples for samples, _ in kin]),
                np.concatenate([mass * _recency(len(samples)) for samples, mass in kin]),
                prior,
            )
            centres = _draw(samples, weights)
            parts += [
                centres + self._noise[1] * width,
                centres + self._noise[2] * width * TAIL_WIDTH,
            ]
            own = 1 - (BORROWED_SAMPLES / (BORROWED_SAMPLES + masses[terrain])) ** 1.3
            shares = [1 - own, own * (1 - TAIL_SHARE), own * TAIL_SHARE]
        return Cloud(
            np.concatenate(parts) * self._drifts[action].gain,
            np.repeat(shares, PARTICLES) / PARTICLES,
        )

    def _offers(self, terrain: int, action: int) -> Floats:
        """Return how many samples each terrain can bring to this one's prediction."""
        counts = np.minimum(self.counts[:, action], MEMORY)
        return np.minimum(counts, MOST_LENT * counts[terrain])

    def _follow_kinship(self, terrain: int, action: int, sample: Floats) -> None:
        prior, offers = self._prior_spread(action), self._offers(terrain, action)
        densities = np.zeros(len(offers))
        for other in np.flatnonzero(offers).tolist():
            samples = self._samples[other, action]
            densities[other] = _Smoothed.of(samples, _recency(len(samples)), prior).density(sample)
        for other in np.flatnonzero(offers).tolist():
            if other != terrain:
                both = [terrain, other]
                self._kinship.observe(terrain, other, offers[both], densities[both])

    def _is_freak(self, action: int, sample: Floats) -> bool:
        """Tell a misread pose from a real move: a leap is believed once it has been repeated."""
        distance = math.hypot(*sample[:2])
        if distance <= LEAP * self.stride or not self.counts[:, action].any():
            return False
        earlier, self._leaps[action] = self._leaps.get(action), sample
        return earlier is None or math.dist(earlier[:2], sample[:2]) > distance / 2

    def _prior_spread(self, action: int) -> Floats:
        """Return the spread expected of any robot: turns wander a little, and straights veer."""
        distance, turn = self._sizes[:, action].max(axis=0)
        stride = max(self._sizes[..., 0].max(), 1e-9)
        along = distance + 0.2 * stride
        return PRIOR_SPREAD * np.array([along, 0.7 * along, turn + 0.7 * distance / stride])

    def _follow_drift(self, pair: tuple[int, int], sample: Floats) -> None:
        """Tell the action's drift how large this sample is against the pair's usual move."""
        # A radian counts as a stride: the wheels roll about as far for either.
        units = np.array([1.0, 1.0, self._sizes[..., 0].max() ** 2]) * self._means[pair]
        if (usual := units @ self._means[pair]) > 0:
            ratios = self._samples[pair] @ units / usual
            variance = (ratios.var() * len(ratios) + PRIOR_SPREAD**2) / (len(ratios) - 2)
            self._drifts[pair[1]].observe(float(sample @ units / usual), variance)


def _recency(count: int) -> Floats:
    weights = np.exp(np.arange(count) * (math.log(2) / HALF_LIFE))
    return weights / weights.sum()


def _draw(samples: Floats, weights: Floats) -> Floats:
    """Return `PARTICLES` rows, each sample repeated in proportion to its weight."""
    marks = (np.arange(PARTICLES) + 0.5) / PARTICLES * weights.sum()
    return samples[np.searchsorted(weights.cumsum(), marks)]
