"""The map as the default agent has learned it, in figures for people to read."""

import math
from typing import NamedTuple

import numpy as np

from surefoot.arrays import Floats
from surefoot.navigate import constants as const
from surefoot.navigate.experience import Experience
from surefoot.navigate.ground_map import MIXED, PLACE, UNKNOWN
from surefoot.navigate.outcome_model import OutcomeModel
from surefoot.navigate.planning.grid import Grid
from surefoot.navigate.planning.sweeps import ENDED


class LearnedGround(NamedTuple):
    """How the longest straight move goes on one ground, in metres and radians."""

    steps: int  # of any action, among those kept
    ahead: float
    turn: float
    scatter: float  # standard deviation of where it ends
    turn_scatter: float
    pull: tuple[float, float]  # along the room's x and y


class LearnedMap(NamedTuple):
    """`shares[row, col, n]` is the chance of `grounds[n]`. What is left is unknown ground.

    `evidence` holds nats for each feature: how much better steps are predicted with it.
    """

    shares: Floats  # NaN off the allowed ground
    extent: tuple[float, float, float, float]  # least and greatest x, then y
    grounds: list[LearnedGround]
    evidence: dict[str, float]

    @property
    def mattered(self) -> list[str]:
        """The features that mattered, from the most telling down."""
        names = sorted(self.evidence, key=lambda name: -self.evidence[name])
        return [name for name in names if self.evidence[name] >= const.TELLING]


def learned_map(experience: Experience, grid: Grid) -> LearnedMap:
    model, features = experience.model(), experience.features
    ahead, _, turn = model.scale.usual[: experience.moves.actions].T
    longest = int((ahead / model.scale.stride - np.abs(turn)).argmax())
    shares = model.map.shares(poses := grid.poses(), features.at(poses))[:, longest, UNKNOWN + 1 :]
    shares = shares.reshape(*grid.goal.shape, -1)
    shares[(grid.terrain == ENDED) & ~grid.goal] = np.nan
    names = {PLACE: "place", **dict(enumerate(features.names))}
    evidence = {names[key]: gain for key, gain in model.map.gains.items() if key in names}
    if MIXED in model.map.gains:
        evidence["stance"] += model.map.gains[MIXED]
    evidence["slope"] = float(model.fit.pull_evidence.clip(0).sum())
    evidence["change"] = _change_evidence(experience, model)
    grounds = [_described(model, ground, longest) for ground in range(1, len(model.fit.counts))]
    return LearnedMap(shares, grid.extent, grounds, evidence)


def _described(model: OutcomeModel, ground: int, action: int) -> LearnedGround:
    fit, units = model.fit, model.scale.units[action] * model.gain
    ahead, _, turn = (
        model.scale.usual[action] * model.gain + units * fit.effects[ground, action, :, 0]
    )
    spread, (x, y) = units * np.sqrt(fit.noise[ground, action]), model.pull(ground, action)[0]
    steps, scatter = int(fit.counts[ground].sum()), math.hypot(*spread[:2])
    return LearnedGround(
        steps, float(ahead), float(turn), scatter, float(spread[2]), (float(x), float(y))
    )


def _change_evidence(experience: Experience, model: OutcomeModel) -> float:
    """Return how unlikely it is that a ground went unmet for so long, had it always been there."""
    poses, features, actions, _, grounds, *_ = experience.steps
    shares = model.map.shares(poses, features)[np.arange(len(actions)), actions]
    missed = -np.log1p(-shares.clip(max=1 - const.CHANGE_CHANCE))
    # A ground is found on the way to it, and its surroundings on the map do not count.
    missed[shares < 0.5] = 0
    met = np.unique(grounds[grounds != UNKNOWN])
    return max(float(missed[: np.argmax(grounds == ground), ground].sum()) for ground in met)
