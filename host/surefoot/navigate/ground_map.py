"""The learned map: the chance of each ground at any place, for each action.

It begins with the shares of the whole floor. Each level then corrects what the ones before it got
wrong on like steps: those on the same terrain, in the same stance, in the same class of a layer,
in the same part of the room, and on the same spot. A feature that tells nothing corrects nothing.
"""

from typing import NamedTuple

import cv2
import numpy as np

from surefoot.arrays import Floats, Ints
from surefoot.navigate import constants as const
from surefoot.navigate.features import FIRST_LAYER, STANCE, TERRAIN, Features

UNKNOWN = 0  # the number of the ground that stands for all that has not been met yet
FLOOR, PLACE = -2, -1  # the two columns after a place's features
BLOCK = 6  # squares along the side of what is held out at once, when a layer is judged
MOST_SQUARES = 40_000


class Evidence(NamedTuple):
    """The steps that a map is learned from. A step from another course has NaN for its place."""

    places: Floats
    features: Ints
    actions: Ints
    grounds: Ints
    weights: Floats  # under 1 once later steps have been made nearby
    current: Floats  # the chance that the ground there has not changed since


class _Level(NamedTuple):
    column: int
    doubt: float  # the share that is given to unknown ground, before the correction
    corrections: Floats  # [class, action, ground]


class GroundMap:
    """A map of `shape[1]` grounds for `shape[0]` actions. With no `features`, all places are alike.

    `held_out[step, ground]` is what it would say of each step without that step. `gains` is how
    much each feature adds to the log chance of held-out steps.
    """

    def __init__(
        self, evidence: Evidence, features: Features | None, stride: float, shape: tuple[int, int]
    ) -> None:
        self._evidence, self._shape, self._squares = evidence, shape, (1, 1)
        self._origin, self._side = (0.0, 0.0), 1.0
        if features:
            size = np.multiply(features.course.terrain.shape, features.course.resolution)
            self._origin = features.course.origin
            self._side = max(stride / 2, float(size.prod() / MOST_SQUARES) ** 0.5)
            self._squares = (int(size[0] / self._side) + 1, int(size[1] / self._side) + 1)
        self._classes = self._classes_of(evidence.places, evidence.features)
        self._targets = np.eye(shape[1])[evidence.grounds]
        self._levels: list[_Level] = []
        self._fitted = self.held_out = np.eye(shape[1])[np.full(len(evidence.actions), UNKNOWN)]
        self.gains: dict[int, float] = {}
        self._add_level(FLOOR, 1)
        if features:
            self._add_level(TERRAIN, features.sizes[TERRAIN], const.NEW_TERRAIN)
            if features.has_stances:
                self._add_level(STANCE, features.sizes[STANCE], const.NEW_STANCE)
            for column in range(FIRST_LAYER, len(features.sizes)):
                self._add_level(column, features.sizes[column])
            for reach in const.PLACE_REACHES:
                self._add_level(PLACE, self._squares[0] * self._squares[1], reach=reach * stride)
        self.held_out = _doubted(self.held_out, const.CHANGE_CHANCE)

    def shares(self, places: Floats, features: Ints) -> Floats:
        """Return `[place, action, ground]`. With NaN for a place, only its terrain is used."""
        classes, placed = self._classes_of(places, features), np.isfinite(places[:, :1, None])
        shares = np.zeros((len(places), *self._shape), np.float32)
        shares[..., UNKNOWN] = 1
        for column, doubt, corrections in self._levels:
            change = corrections[classes[:, column]]
            shares = _corrected(
                _doubted(shares, doubt), change * placed if _needs_place(column) else change
            )
        return _doubted(shares, const.CHANGE_CHANCE)

    def _classes_of(self, places: Floats, features: Ints) -> Ints:
        squares = np.nan_to_num((places[:, 1::-1] - self._origin[::-1]) / self._side).astype(int)
        place = np.ravel_multi_index(tuple(squares.T), self._squares, mode="clip")
        return np.column_stack([features, np.zeros_like(place), place])

    def _add_level(self, column: int, size: int, doubt: float = 0, reach: float = 0) -> None:
        places, _, actions, _, weights, _ = self._evidence
        used = np.isfinite(places[:, :1]) if _needs_place(column) else np.ones((len(places), 1))
        before, classes = self._score(self.held_out), self._classes[:, column]
        fitted, held_out = _doubted(self._fitted, doubt), _doubted(self.held_out, doubt)
        # The last column adds up the weight behind the errors in the others.
        errors = np.column_stack([self._targets - fitted, used]) * used * weights[:, None]
        sums = self._sums(classes, size, errors)
        if reach:
            sums = self._blurred(sums, reach / self._side)
        total = sums.sum(axis=1)
        own, every = sums[classes, actions], total[classes]
        trust, gain = 1.0, None
        if column >= FIRST_LAYER:
            # Neighbouring steps are alike anyway, so a layer must predict other parts of the room.
            row, col = np.divmod(self._classes[:, PLACE], self._squares[1])
            blocks = (row // BLOCK * self._squares[1] + col // BLOCK) * size + classes
            _, blocks = np.unique(blocks, return_inverse=True)
            near = self._sums(blocks, len(blocks), errors)[blocks]
            afar = _mean(own - near[np.arange(len(near)), actions], every - near.sum(axis=1))
            gain = self._score(_corrected(held_out, afar * used)) - before
            trust = float(np.exp(-np.logaddexp(0, -gain)))
        corrections = trust * _mean(sums, total[:, None])
        self._levels.append(_Level(column, doubt, corrections))
        self._fitted = _corrected(fitted, corrections[classes, actions] * used)
        self.held_out = _corrected(held_out, trust * _mean(own - errors, every - errors) * used)
        gain = self._score(self.held_out) - before if gain is None else gain
        self.gains[column] = self.gains.get(column, 0) + gain

    def _sums(self, classes: Ints, size: int, errors: Floats) -> Floats:
        """Return the errors added up by `[class, action]`."""
        actions, width = self._shape[0], errors.shape[1]
        slots = (classes * actions + self._evidence.actions)[:, None] * width + np.arange(width)
        sums = np.bincount(slots.ravel(), errors.ravel(), size * actions * width)
        return sums.reshape(size, actions, width).astype(np.float32)

    def _blurred(self, sums: Floats, width: float) -> Floats:
        """Return sums by square, spread over a bell of height 1 and this many squares' width."""
        bell = np.exp(-((np.arange(-int(3 * width), int(3 * width) + 1) / width) ** 2) / 2)
        images = sums.swapaxes(0, 1).reshape(self._shape[0], *self._squares, -1)
        blurred = [
            cv2.sepFilter2D(im, -1, bell, bell, borderType=cv2.BORDER_CONSTANT) for im in images
        ]
        return np.stack(blurred, axis=2).reshape(sums.shape)

    def _score(self, shares: Floats) -> float:
        """Return the log chance of the steps' grounds. Unknown ground counts as any known one."""
        chances = (shares * self._targets).sum(axis=1) + shares[:, UNKNOWN] / (self._shape[1] - 1)
        return float(self._evidence.weights @ np.log(chances + const.CHANGE_CHANCE))


def _needs_place(column: int) -> bool:
    return column == PLACE or column >= FIRST_LAYER


def _mean(own: Floats, every: Floats) -> Floats:
    """Return the mean error, from sums for one action and for all. The others' are its prior."""
    others = const.OTHER_ACTIONS * (every - own)
    mass = const.MAP_SAMPLES + others[..., -1:]
    strength = mass / (1 + others[..., -1:] / const.MOST_BORROWED)
    return np.asarray(
        (own[..., :-1] + others[..., :-1] * (strength / mass)) / (own[..., -1:] + strength)
    )


def _doubted(shares: Floats, doubt: float) -> Floats:
    if doubt:
        shares = shares * (1 - doubt)
        shares[..., UNKNOWN] += doubt
    return shares


def _corrected(shares: Floats, change: Floats) -> Floats:
    shares = np.maximum(shares + change, 0)
    return np.asarray(shares / (shares @ np.ones((shares.shape[-1], 1), shares.dtype)))
