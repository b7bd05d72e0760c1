"""The learned map: the chance of each ground at any pose, for each action.

It begins with the shares of the whole floor. Each level then corrects what the ones before it got
wrong on like steps: those on the same terrain, in the same stance, in the same class of a layer,
in the same part of the room, and on the same spot. A feature that tells nothing corrects nothing.
The last levels go by the action too, since two grounds may differ in only some moves.
"""

from typing import Any, NamedTuple

import cv2
import numpy as np

from surefoot.arrays import Floats, Ints
from surefoot.navigate import constants as const
from surefoot.navigate.features import FIRST_LAYER, STANCE, TERRAIN, Features, astride

UNKNOWN = 0  # the number of the ground that stands for all that has not been met yet
MIXED, FLOOR, PLACE = -3, -2, -1  # the columns after a pose's features; the first is `astride`
BLOCK = 6  # squares along the side of what is held out at once, when a layer is judged
MOST_SQUARES = 16_000  # into which the floor is cut, which bounds the memory of a fit


class Steps(NamedTuple):
    """The steps that a map is learned from. A step from another course has NaN for its pose."""

    poses: Floats
    features: Ints
    actions: Ints
    outcomes: Floats  # as they would be with no drift
    grounds: Ints
    weights: Floats  # under 1 once later steps have been made nearby
    current: Floats  # the chance that the ground there has not changed since

    @classmethod
    def none(cls, features: int) -> "Steps":
        triples, whole, real = np.empty((0, 3)), np.empty(0, int), np.empty(0)
        return cls(triples, np.empty((0, features), int), whole, triples, whole, real, real)

    def take(self, index: Any) -> "Steps":
        return Steps._make(part[index] for part in self)


class _Level(NamedTuple):
    column: int
    novelty: float  # the share that is given to unknown ground, before the correction
    corrections: Floats  # [class, action or all, ground]
    masses: Floats  # [class, action or all, 1]: the weight of the steps behind them


class GroundMap:
    """A map of `shape[1]` grounds for `shape[0]` actions. With no `features`, all places are alike.

    `held_out[step, ground]` is what it would say of each step without that step. `gains` is how
    much each feature adds to the log chance of held-out steps.
    """

    def __init__(
        self, steps: Steps, features: Features | None, stride: float, shape: tuple[int, int]
    ) -> None:
        self._steps, self._shape, self._squares = steps, shape, (1, 1)
        self._origin, self._side = (0.0, 0.0), 1.0
        if features:
            size = np.multiply(features.course.terrain.shape, features.course.resolution)
            self._origin = features.course.origin
            self._side = max(stride / 2, float(size.prod() / MOST_SQUARES) ** 0.5)
            self._squares = (int(size[0] / self._side) + 1, int(size[1] / self._side) + 1)
        self._sizes = [
            *(features.sizes if features else ()),
            2,
            1,
            self._squares[0] * self._squares[1],
        ]
        self._classes = self._classes_of(steps.poses, steps.features)
        self._targets = np.eye(shape[1])[steps.grounds]
        self._levels: list[_Level] = []
        self._fitted = self.held_out = np.eye(shape[1])[np.full(len(steps.actions), UNKNOWN)]
        self.gains: dict[int, float] = {}
        self._add_level(FLOOR)
        if features:
            self._add_level(TERRAIN, const.NEW_TERRAIN)
            if features.has_stances:
                self._add_level(MIXED, by_action=True)
                self._add_level(STANCE, const.NEW_STANCE)
            for column in range(FIRST_LAYER, len(features.sizes)):
                self._add_level(column)
            self._add_level(PLACE, reach=const.FAR_REACH * stride)
            self._add_level(PLACE, reach=const.NEAR_REACH * stride)
            self._add_level(STANCE if features.has_stances else TERRAIN, by_action=True)
            self._add_level(PLACE, reach=const.NEAR_REACH * stride, by_action=True)
        else:
            self._add_level(FLOOR, by_action=True)
        self.held_out = _with_unknown(self.held_out, const.CHANGE_CHANCE)

    def shares(self, poses: Floats, features: Ints) -> Floats:
        """Return `[pose, action, ground]`. With NaN for a pose, only its terrain is used."""
        classes, placed = self._classes_of(poses, features), np.isfinite(poses[:, :1, None])
        shares: Floats = np.zeros((len(poses), 1, self._shape[1]), np.float32)
        shares[..., UNKNOWN] = 1
        for column, novelty, corrections, _ in self._levels:
            change = corrections.take(classes[:, column], axis=0)
            change *= placed if _needs_place(column) else 1
            shares = _corrected(_with_unknown(shares, novelty), change)
        return _with_unknown(shares, const.CHANGE_CHANCE)

    def mystery(self, poses: Floats, features: Ints) -> Floats:
        """Return 1 for a pose far from every step, if places differ at all, and 0 among steps."""
        if self.gains.get(PLACE, 0) < const.TELLING:
            return np.zeros(len(poses))
        far = next(level for level in self._levels if level.column == PLACE)
        masses = far.masses[self._classes_of(poses, features)[:, PLACE], 0, 0]
        return np.asarray(np.isfinite(poses[:, 0]) / (1 + masses))

    def _classes_of(self, poses: Floats, features: Ints) -> Ints:
        squares = np.nan_to_num((poses[:, 1::-1] - self._origin[::-1]) / self._side).astype(int)
        place = np.ravel_multi_index(tuple(squares.T), self._squares, mode="clip")
        return np.column_stack([features, astride(features), np.zeros_like(place), place])

    def _add_level(
        self, column: int, novelty: float = 0, reach: float = 0, *, by_action: bool = False
    ) -> None:
        steps, classes = self._steps, self._classes[:, column]
        kinds, kind = (self._shape[0], steps.actions) if by_action else (1, 0)
        prior = const.ACTION_SAMPLES if by_action else const.MAP_SAMPLES
        used = np.isfinite(steps.poses[:, :1]) | (not _needs_place(column))
        before = self._score(self.held_out)
        fitted, held_out = (
            _with_unknown(self._fitted, novelty),
            _with_unknown(self.held_out, novelty),
        )
        # The last column adds up the weight behind the errors in the others.
        errors = np.column_stack([self._targets - fitted, used]) * used * steps.weights[:, None]
        if column in (FLOOR, TERRAIN):  # what a robot does astride says little of either terrain
            errors *= const.ASTRIDE_WEIGHT ** astride(steps.features)[:, None]
        sums = _sums(classes * kinds + kind, self._sizes[column] * kinds, errors)
        sums = sums.reshape(self._sizes[column], kinds, -1)
        if reach:
            sums = self._blurred(sums, reach / self._side)
        own, trust, gain = sums[classes, kind], 1.0, None
        if column >= FIRST_LAYER:
            # Neighbouring steps are alike anyway, so a layer must predict other parts of the room.
            row, col = np.divmod(self._classes[:, PLACE], self._squares[1])
            blocks = (row // BLOCK * self._squares[1] + col // BLOCK) * self._sizes[
                column
            ] + classes
            _, blocks = np.unique(blocks, return_inverse=True)
            afar = _mean(own - _sums(blocks, len(blocks), errors)[blocks], prior)
            gain = self._score(_corrected(held_out, afar * used)) - before
            trust = float(np.exp(-np.logaddexp(0, -gain)))
        self._levels.append(_Level(column, novelty, trust * _mean(sums, prior), sums[..., -1:]))
        self._fitted = _corrected(fitted, trust * _mean(own, prior) * used)
        self.held_out = _corrected(held_out, trust * _mean(own - errors, prior) * used)
        gain = self._score(self.held_out) - before if gain is None else gain
        self.gains[column] = self.gains.get(column, 0) + gain

    def _blurred(self, sums: Floats, width: float) -> Floats:
        """Return sums by square, spread over a bell of height 1 and this many squares' width."""
        bell = np.exp(-((np.arange(-int(3 * width), int(3 * width) + 1) / width) ** 2) / 2)
        images = sums.swapaxes(0, 1).reshape(sums.shape[1], *self._squares, -1)
        blurred = [
            cv2.sepFilter2D(image, -1, bell, bell, borderType=cv2.BORDER_CONSTANT)
            for image in images
        ]
        return np.stack(blurred, axis=2, dtype=np.float32).reshape(sums.shape)

    def _score(self, shares: Floats) -> float:
        """Return the log chance of the steps' grounds. Unknown ground counts as any known one."""
        chances = (shares * self._targets).sum(axis=1) + shares[:, UNKNOWN] / (self._shape[1] - 1)
        return float(self._steps.weights @ np.log(chances + const.CHANGE_CHANCE))


def _needs_place(column: int) -> bool:
    return column == PLACE or column >= FIRST_LAYER


def _sums(classes: Ints, size: int, rows: Floats) -> Floats:
    slots = classes[:, None] * rows.shape[1] + np.arange(rows.shape[1])
    sums = np.bincount(slots.ravel(), rows.ravel(), size * rows.shape[1])
    return sums.reshape(size, -1).astype(np.float32)


def _mean(sums: Floats, prior: float) -> Floats:
    return np.asarray(sums[..., :-1] / (sums[..., -1:] + prior))


def _with_unknown(shares: Floats, novelty: float) -> Floats:
    if novelty:
        shares = shares * (1 - novelty)
        shares[..., UNKNOWN] += novelty
    return shares


def _corrected(shares: Floats, change: Floats) -> Floats:
    shares = np.maximum(shares + change, 0)
    return np.asarray(shares / np.einsum("...g->...", shares)[..., None])
