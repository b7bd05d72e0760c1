"""The moves that the default agent has: a robot's actions, and combinations of them."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from surefoot.arrays import Floats, Mask
from surefoot.errors import InputError

MOST_AMOUNT = 100
ARC_PARTS = (1 / 3, 2 / 3, 1)  # shares of a long move between which it is taken to be straight


class Moves(NamedTuple):
    """`amounts[move, action]` is how much of each action's wheel travel a move has.

    The first moves are the actions themselves. Wheel travel adds up, so what a combination should
    do follows from what its actions do, and it needs no blind first try.
    """

    amounts: Floats

    @classmethod
    def plain(cls, actions: int) -> "Moves":
        return cls(np.eye(actions))

    @classmethod
    def combined(cls, actions: Sequence[Any], more: Sequence[Mapping[Any, float]]) -> "Moves":
        for parts in more:
            amounts = np.array(list(parts.values()) if isinstance(parts, Mapping) else None)
            sound = amounts.dtype.kind in "iuf" and 0 < np.abs(amounts).sum() <= MOST_AMOUNT
            if not (sound and set(parts) <= set(actions)):
                raise InputError(
                    f"a combination must give amounts of {actions}, up to {MOST_AMOUNT} in all, "
                    f"not {parts!r}"
                )
        rows = [[parts.get(action, 0) for action in actions] for parts in more]
        return cls(np.vstack([np.eye(len(actions)), *rows]))

    @property
    def actions(self) -> int:
        return int(self.amounts.shape[1])

    @property
    def sizes(self) -> Floats:
        """How many actions each move is worth."""
        return np.asarray(np.abs(self.amounts).sum(axis=1))

    @property
    def long(self) -> Mask:
        return np.asarray(self.sizes > 1)

    @property
    def backwards(self) -> Mask:
        return np.asarray((self.amounts < 0).any(axis=1))

    def usual(self, outcomes: Floats) -> Floats:
        """Return each move's (ahead, left, turn), as one even arc, given those of the actions."""
        turns = self.amounts @ outcomes[:, 2]
        arcs = (outcomes[:, 0] + 1j * outcomes[:, 1]) / chord_of(outcomes[:, 2])
        ends = self.amounts @ arcs * chord_of(turns)
        return np.column_stack([ends.real, ends.imag, turns])


def chord_of(turns: Floats) -> Floats:
    """Return where an arc of length 1 ends, as ahead + 1j * left, if it turns by so much."""
    return np.asarray(np.sinc(turns.clip(-6, 6) / (2 * np.pi)) * np.exp(0.5j * turns))


def along(outcomes: Floats, shares: Sequence[float]) -> Floats:
    """Return how far each outcome has come, by `[share, outcome]`, at these shares of its arc."""
    parts, turns = np.array(shares)[:, None], outcomes[:, 2]
    ends = (
        (outcomes[:, 0] + 1j * outcomes[:, 1]) / chord_of(turns) * parts * chord_of(parts * turns)
    )
    return np.stack([ends.real, ends.imag, parts * turns], axis=-1)
