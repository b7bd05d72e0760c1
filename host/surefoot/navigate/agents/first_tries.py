"""Trying each action for the first time, where it can do least harm."""

import numpy as np

from surefoot.geometry import Displacement, Pose, apply_outcome
from surefoot.navigate import constants as const
from surefoot.navigate.course import Course
from surefoot.navigate.experience import Experience
from surefoot.navigate.lookahead import landings, stays_allowed
from surefoot.navigate.outcome_model import Particles


class FirstTries:
    """Chooses actions until each has been tried once. An untried one is guessed to go mostly ahead,
    so near an edge known actions first move or turn the robot to where that is safer.
    """

    def __init__(self, course: Course, experience: Experience, rng: np.random.Generator) -> None:
        self._course, self._experience, self._rng = course, experience, rng
        bearings = rng.normal(0, 0.4, const.GUESSES) + np.pi * (rng.random(const.GUESSES) < 0.15)
        lengths = rng.uniform(0, 1.5, const.GUESSES)
        self._guesses = (lengths * [np.cos(bearings), np.sin(bearings), np.zeros(const.GUESSES)]).T
        self._detours = 0

    def choose(self, pose: Pose) -> int | None:
        """Return an action, or None once every action has been tried."""
        experience = self._experience
        untried = experience.untried
        if len(untried) == 0:
            return None
        stride = max(experience.stride, const.GUESSED_STRIDE * self._course.diagonal)
        unknown = Particles(self._guesses * stride, np.full(const.GUESSES, 1 / const.GUESSES))
        choice, least_risk = int(self._rng.choice(untried)), self._risk(pose, unknown)
        may_detour = self._detours < const.MOST_DETOUR_STEPS and experience.counts.any()
        worth_it = may_detour and least_risk > const.DETOUR_STEP_RISK
        for action, prediction in enumerate(experience.predict(pose) if worth_it else []):
            if action in untried or action >= experience.moves.actions:
                continue
            usual, place, risk = Displacement(*prediction.weights @ prediction.outcomes), pose, 0.0
            for _ in range(const.DETOUR_DEPTH):
                risk += self._risk(place, prediction) + const.DETOUR_STEP_RISK
                place = apply_outcome(place, usual)
                if (total := risk + self._risk(place, unknown)) < least_risk:
                    choice, least_risk = action, total
        self._detours = 0 if choice in untried else self._detours + 1
        return choice

    def _risk(self, pose: Pose, prediction: Particles) -> float:
        clear = stays_allowed(self._course, pose, landings(pose, prediction.outcomes))
        return float(prediction.weights[~clear].sum())
