"""Turning one climb into a skill that works every time, on the robot's own sensors."""

import numpy as np

from surefoot.arrays import Floats
from surefoot.climb.atlas import Atlas
from surefoot.climb.trials import Manoeuvre, Move, Trial

# A manoeuvre that survives having every target shaken has a margin, which repeats cannot show.
SHAKE = 0.2  # steps, either way
PROOF = 12  # shaken climbs in a row
SHIFT = 1.0  # shakes by which the targets move away from a failure
ASTRAY = 2.0  # box radii from where a leg should end


class Tuner:
    """Varies the targets of a trial that climbed, and moves them away from what fails."""

    def __init__(self, climb: Trial, atlas: Atlas) -> None:
        self.climb, self._atlas, self._legs = climb, atlas, climb.skill_legs(atlas.brief)
        self._steps = np.array([getattr(atlas.grain, leg.move.control) for leg in self._legs])
        self._targets = np.array([leg.move.target for leg in self._legs])
        self.climbs = self.streak = 0
        self.faults: list[int] = []  # for each failure, the leg at which it went astray

    @property
    def proven(self) -> bool:
        return self.streak >= PROOF

    @property
    def hopeless(self) -> bool:
        return len(self.faults) >= 3 + self.climbs // 4

    @property
    def manoeuvre(self) -> Manoeuvre:
        return Manoeuvre(self.climb.began.backwards, self._moves(self._targets))

    def shaken(self, rng: np.random.Generator) -> tuple[Move, ...]:
        return self._moves(
            self._targets + SHAKE * self._steps * rng.choice([-1, 1], len(self._legs))
        )

    def learn(self, trial: Trial) -> None:
        if trial.end == "climbed":
            self.climbs += 1
            self.streak += 1
            return
        self.streak = 0
        self.faults.append(fault := self._first_astray(trial))
        tried = np.array([moved.move.target for moved in trial.moved])
        self._targets[: fault + 1] -= SHIFT * (tried - self._targets)[: fault + 1]

    def _first_astray(self, trial: Trial) -> int:
        for at, (leg, made) in enumerate(zip(self._legs, trial.stretches(), strict=False)):
            miss = np.subtract(made.after[1:4], leg.after[1:4]) / self._atlas.radii[:3]
            if np.abs(miss).max() > ASTRAY:
                return at
        return len(self._legs) - 1

    def _moves(self, targets: Floats) -> tuple[Move, ...]:
        moves = []
        for leg, target in zip(self._legs, targets, strict=True):
            if leg.move.control == "flipper":
                target = np.clip(target, *self._atlas.brief.flipper_range)
            moves.append(leg.move._replace(target=round(float(target), 3)))
        return tuple(moves)
