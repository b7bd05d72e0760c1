"""The steps that the default agent has seen, and when the model is fitted to them afresh."""

import math
from collections import deque

import numpy as np

from surefoot.arrays import Floats, Ints
from surefoot.geometry import Displacement, Pose, wrap_angle
from surefoot.navigate import constants as const
from surefoot.navigate.course import Course
from surefoot.navigate.drift import Drift
from surefoot.navigate.features import Features, astride
from surefoot.navigate.ground_map import GroundMap, Steps
from surefoot.navigate.grounds import Scale, heading_terms
from surefoot.navigate.moves import Moves
from surefoot.navigate.outcome_model import OutcomeModel, Particles, likelihoods
from surefoot.navigate.partition import Partition

NOWHERE = Pose(math.nan, math.nan, math.nan)


class Experience:
    """Steps, and the model that explains them best. Actions and terrains are indices.

    Steps are only noted as they come. They are taken in when the model is asked for, and it is
    fitted afresh once they have brought enough news.
    """

    def __init__(self, course: Course, moves: Moves, seed: int) -> None:
        self.moves, actions = moves, len(moves.amounts)
        self.features = Features(course)
        self.places_matter = True
        self.counts = np.zeros((len(course.labels), actions), int)  # by terrain and action
        self._rng = np.random.default_rng([seed, 1])
        self._recent = np.zeros((actions, 3))  # mean turn, and mean squares of distance and turn
        self._outliers: dict[int, Displacement] = {}  # the last of each action
        self._waiting: deque[tuple[Pose, Ints, int, tuple[float, float, float]]] = deque()
        self.steps = Steps.none(len(self.features.sizes))
        self._drift, self._news = Drift(), 0.0
        self._model: OutcomeModel | None = None

    @property
    def untried(self) -> Ints:
        """The actions that have not been seen on any terrain."""
        return np.flatnonzero(~self.counts[:, : self.moves.actions].any(axis=0))

    @property
    def stride(self) -> float:
        """The longest typical move of late, in metres."""
        return math.sqrt(self._recent[: self.moves.actions, 1].max())

    @property
    def widest_turn(self) -> float:
        """The widest typical turn of late, in radians."""
        return math.sqrt(self._recent[: self.moves.actions, 2].max())

    @property
    def last_model(self) -> OutcomeModel | None:
        return self._model

    def observe(self, pose: Pose, action: int, outcome: Displacement) -> None:
        self._note(pose, self.features.at(np.array([pose]))[0], action, outcome)

    def inherit(self, terrain: int, action: int, outcome: Displacement) -> None:
        """Learn an outcome from another course, which says nothing of places on this one."""
        self._note(NOWHERE, self.features.of_terrain(terrain), action, outcome)

    def model(self, enough_news: float = const.ENOUGH_NEWS) -> OutcomeModel:
        """Return the model, fitted afresh after so many nats. A step must have been seen."""
        while self._waiting:
            # A long record is taken in large parts at first, which keeps its replay quick.
            count = min(len(self._waiting) // 8, max(len(self.steps.actions), 8)) + 1
            batch = zip(*(self._waiting.popleft() for _ in range(count)), strict=True)
            self._take_in(*map(np.array, batch))
            if self._news > enough_news:
                self._refit()
        assert self._model
        return self._model

    def predict(self, pose: Pose, terrain: int | None = None) -> list[Particles]:
        """Return what each action may do from a pose, or from `NOWHERE` on a terrain as such."""
        model, place = self.model(), np.array([pose])
        features = self.features.at(place) if terrain is None else self.features.of_terrain(terrain)
        shares = model.shares(place, features.reshape(1, -1))[0]
        return [model.predict(mix, action, pose.heading) for action, mix in enumerate(shares)]

    def _note(self, pose: Pose, features: Ints, action: int, outcome: Displacement) -> None:
        if self._is_outlier(action, outcome):
            return
        # A half turn must not be split between +pi and -pi.
        usual = float(self.moves.amounts[action] @ self._recent[: self.moves.actions, 0])
        turn = usual + wrap_angle(outcome.turn - usual)
        self.counts[features[0], action] += 1
        share = 1 / min(self.counts[:, action].sum(), const.RECENT_MOVES)
        sizes = (turn, outcome.ahead**2 + outcome.left**2, turn**2)
        self._recent[action] += share * (sizes - self._recent[action])
        self._waiting.append((pose, features, action, (*outcome[:2], turn)))

    def _is_outlier(self, action: int, outcome: Displacement) -> bool:
        """Return whether a move is so long that it is taken for a misread pose, until repeated."""
        distance = math.hypot(*outcome[:2])
        longest = const.MISREAD_STRIDES * self.stride * self.moves.sizes[action]
        if distance <= longest or action in self.untried:
            return False
        earlier, self._outliers[action] = self._outliers.get(action), outcome
        return earlier is None or math.dist(earlier[:2], outcome[:2]) > distance / 2

    def _take_in(self, poses: Floats, features: Ints, actions: Ints, outcomes: Floats) -> None:
        """Match new steps to the model's grounds, and add them to the rest."""
        model, count = self._model, len(actions)
        driven, outcomes = outcomes, outcomes / self._drift.gain
        grounds, expected = np.ones(count, int), np.ones(count)
        if (
            model is None
            or not model.fit.counts[:, actions[actions < self.moves.actions]].any(axis=0).all()
        ):
            self._news = math.inf
        else:
            steps, terms = np.arange(count), heading_terms(poses[:, 2])
            shares = model.map.shares(poses, features)[steps, actions]
            residuals = model.scale.residuals(actions, outcomes)
            grounds = (shares * likelihoods(model.fit, actions, terms, residuals)).argmax(axis=1)
            expected, samples = shares[steps, grounds], model.fit.counts[grounds, actions]
            self._news += float((1 / (1 + samples / 2) - np.log(expected)).sum())
            means = model.fit.means(actions, terms)[steps, grounds]
            for step in np.flatnonzero((samples >= const.DRIFT_AFTER) & (expected > 0.5)):
                self._follow_drift(
                    model, int(grounds[step]), int(actions[step]), means[step], driven[step]
                )
        new = (poses, features, actions, outcomes, grounds, *np.ones((2, count)))
        self.steps = Steps._make(map(np.concatenate, zip(self.steps, new, strict=True)))
        for number, chance in enumerate(expected.tolist(), len(self.steps.actions) - count):
            self._supersede(self.steps.take(np.s_[: number + 1]), chance)

    def _follow_drift(
        self, model: OutcomeModel, ground: int, action: int, mean: Floats, outcome: Floats
    ) -> None:
        """Update the gain from a move's size, relative to its ground's mean move."""
        units = model.scale.units[action]
        usual = model.scale.usual[action] / units + mean
        weights = usual / (model.fit.noise + model.fit.doubt)[ground, action]
        if (precision := float(weights @ usual)) > 1:
            before = self._drift.gain
            self._drift.observe(float(weights @ (outcome / units)) / precision, 1 / precision)
            self._news += abs(math.log(self._drift.gain / before)) / const.DRIFT_NEWS

    def _supersede(self, steps: Steps, chance: float) -> None:
        """Lower the weight of earlier steps near the last, and the more if that was a surprise."""
        poses, _, actions, _, grounds, weights, current = steps
        gaps = ((poses[:-1, :2] - poses[-1, :2]) ** 2).sum(axis=1) / max(self.stride, 1e-6) ** 2
        far, near = np.nan_to_num(
            np.exp(-gaps / [[2 * const.FAR_REACH**2], [2 * const.NEAR_REACH**2]])
        )
        alike = np.where(actions[:-1] == actions[-1], 1, const.OTHER_ACTIONS)
        changed = const.CHANGE_ODDS / (const.CHANGE_ODDS + chance) * (grounds[:-1] != grounds[-1])
        current[:-1] *= 1 - changed * far
        weights[:-1] *= (1 - const.SUPERSEDED * near * alike) * (1 - changed * far)

    def _refit(self) -> None:
        if (excess := len(self.steps.actions) - const.STEPS_KEPT) > 0:
            self._forget(excess)
        # An action's usual move is the one on a single terrain, once it has been seen there.
        actions, mixed = self.steps.actions, astride(self.steps.features) > 0
        typical = self.steps.take(
            ~mixed | (np.bincount(actions, ~mixed)[actions] < const.DRIFT_AFTER)
        )
        scale = Scale(typical.actions, typical.outcomes, self.moves, self.features.radius)
        partition = Partition(self.steps, scale, self._map)
        partition.improve(self._rng)
        self.steps = self.steps._replace(grounds=partition.grounds)
        self._model, self._news = partition.model(self._drift.gain, self._news), 0.0

    def _map(self, steps: Steps, stride: float, shape: tuple[int, int]) -> GroundMap:
        return GroundMap(steps, self.features if self.places_matter else None, stride, shape)

    def _forget(self, count: int) -> None:
        """Drop the steps that are most superseded, but none of a ground's or action's last few."""
        pairs = self.steps.grounds * len(self._recent) + self.steps.actions
        worth = self.steps.weights.copy()
        for pair in np.unique(pairs):
            worth[np.flatnonzero(pairs == pair)[-const.RECENT_MOVES :]] += 1
        self.steps = self.steps.take(np.sort(np.argsort(worth, kind="stable")[count:]))
