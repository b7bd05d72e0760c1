"""`solve`: value iteration on a course whose outcomes are given."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from surefoot.arrays import Floats
from surefoot.errors import InputError
from surefoot.navigate.course import Course
from surefoot.navigate.planning.stencils import Stencils, nearest_stencil, stack
from surefoot.navigate.planning.sweeps import ENDED, StateSpace, ValueTable
from surefoot.navigate.planning.terrain_space import TerrainSpace
from surefoot.navigate.rewards import DISCOUNT, PAPER_REWARDS, Rewards

ByAction = Sequence[ArrayLike] | Mapping[Any, ArrayLike]
Outcomes = Sequence[ByAction] | Mapping[int, ByAction]

MOST_STATES = 1_000_000_000  # four bytes each
MOST_HEADINGS = 3600


def solve(
    course: Course,
    outcomes: Outcomes,
    headings: int = 36,
    discount: float = DISCOUNT,
    tolerance: float = 1e-5,
    *,
    rewards: Rewards = PAPER_REWARDS,
    start: ArrayLike | None = None,
) -> Floats:
    """Return the optimal value of every state, as float32 `[heading, row, col]`.

    `outcomes[terrain][action]` is an (n, 3) array of equally likely (ahead, left, turn). Each is
    applied from a cell's centre and rounded to the nearest cell and heading. Cells in which the
    episode has ended hold the reward for landing there. `start` is an earlier result to begin from.
    """
    if not (isinstance(headings, int | np.integer) and 1 <= headings <= MOST_HEADINGS):
        raise InputError(f"headings must be a whole number from 1 to {MOST_HEADINGS}: {headings}")
    if not 0 < discount < 1:
        raise InputError(f"discount must lie between 0 and 1, not {discount}")
    if not tolerance > 0:
        raise InputError(f"tolerance must be positive, not {tolerance}")
    if not (isinstance(rewards, Rewards) and all(map(math.isfinite, rewards))):
        raise InputError(f"rewards must be Rewards(goal, out, step), all finite, not {rewards}")
    shape = (int(headings), *course.terrain.shape)
    if math.prod(shape) > MOST_STATES:
        raise InputError(
            f"{math.prod(shape):,} states are over the limit of {MOST_STATES:,}; "
            "use fewer headings or a coarser course"
        )
    if start is not None:
        start = np.asarray(start, np.float32)
        if start.shape != shape or not np.isfinite(start).all():
            raise InputError(f"start must be finite values of shape {shape}")

    live = course.allowed & ~course.goal
    labels = np.unique(course.terrain[live]).tolist() or course.labels
    space = TerrainSpace(
        np.where(live, np.searchsorted(labels, course.terrain), ENDED), course.goal
    )
    stencils = [
        nearest_stencil(samples, course.resolution, shape[0])
        for samples in _checked_outcomes(outcomes, labels)
    ]
    step_rewards = np.full((len(labels), len(stencils) // len(labels), shape[0]), rewards.step)
    values = optimal_values(
        space, stack(stencils, step_rewards, discount), rewards, discount, tolerance, start
    )
    values[:, ~course.allowed] = rewards.out
    values[:, course.goal] = rewards.goal
    return values


def landing_value(reward: float, rewards: Rewards, discount: float) -> float:
    """Return the value at which an ordinary step into a cell is worth exactly `reward`."""
    return (reward - rewards.step) / discount


def optimal_values(
    space: StateSpace,
    stencils: Stencils,
    rewards: Rewards,
    discount: float,
    tolerance: float,
    start: Floats | None,
) -> Floats:
    """Return optimal values. Cells in which the episode has ended hold their `landing_value`."""
    # From below, values settle as fast as episodes end; from above, only as fast as the discount.
    worst = min(rewards.goal, rewards.out, rewards.step / (1 - discount))
    goal, out = (landing_value(reward, rewards, discount) for reward in rewards[:2])
    table = ValueTable(space, stencils, worst if start is None else start, goal, out)
    table.converge(tolerance, most_sweeps=100 / (1 - discount))
    return table.values


def _checked_outcomes(outcomes: Outcomes, labels: list[int]) -> list[Floats]:
    """Return the outcome arrays by terrain, then action."""
    arrays: list[Floats] = []
    action_counts = set()
    for label in labels:
        known = outcomes if isinstance(outcomes, Mapping) else range(len(outcomes))
        if label not in known or len(by_action := outcomes[label]) == 0:
            raise InputError(f"the course has terrain {label}, but outcomes has none for it")
        action_counts.add(len(by_action))
        for action in by_action if isinstance(by_action, Mapping) else range(len(by_action)):
            name = f"outcomes[{label}][{action!r}]"
            try:
                samples = np.asarray(by_action[action], np.float64)
            except (TypeError, ValueError):
                raise InputError(f"{name} must be rows of three numbers") from None
            if samples.ndim != 2 or samples.shape[1] != 3 or len(samples) == 0:
                raise InputError(f"{name} must have shape (n, 3) with n > 0, not {samples.shape}")
            if not np.isfinite(samples).all():
                raise InputError(f"{name} holds NaN or infinity")
            arrays.append(samples)
    if len(action_counts) > 1:
        raise InputError("outcomes must give the same number of actions for every terrain")
    return arrays
