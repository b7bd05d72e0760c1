"""The poses of this episode, which are used to break out of loops.

The grid's values can promise a better route after one more turn, which the exact look-ahead never
finds. Discounting revisited places makes the robot take the least bad way out.
"""

import math
from collections import deque

import numpy as np

from surefoot.arrays import Floats
from surefoot.geometry import Pose, wrap_angle
from surefoot.navigate import constants as const
from surefoot.navigate.agents.agent import Transition
from surefoot.navigate.experience import Experience


class RecentPoses:
    def __init__(self, experience: Experience) -> None:
        self._experience = experience
        self._poses: deque[Pose] = deque(maxlen=const.RECENT_POSES)
        self._end: Pose | None = None
        self._lingerings = 0

    @property
    def _half_turn(self) -> float:
        """The steps that it takes to turn round, which a place may fairly take."""
        return math.pi / max(self._experience.widest_turn, 0.1)

    def impatience(self, pose: Pose) -> float:
        """Return a factor on the cost of steps, which grows each time that the robot lingers.

        At a narrow place the grid always promises a slightly better line-up, however long it takes.
        """
        if not self._poses:
            self._lingerings = 0
        reach = const.LINGERING_REACH * self._experience.stride
        nearby = sum(math.dist(pose[:2], seen[:2]) < reach for seen in self._poses)
        self._lingerings = max(self._lingerings, int(nearby / const.LINGERING / self._half_turn))
        return float(const.IMPATIENCE ** min(self._lingerings, const.MOST_LINGERINGS))

    def extend(self, step: Transition) -> None:
        self._poses.append(step.pose)
        self._end = step.next_pose
        if step.ending:
            self._poses.clear()

    def resume_at(self, pose: Pose) -> None:
        """Forget the poses if the robot has been carried, as it is to the start."""
        if self._end and math.dist(pose[:2], self._end[:2]) > self._experience.stride:
            self._poses.clear()

    def revisit_discount(self, ends: Floats) -> Floats | float:
        """Return the factor on each end's value: under 1 where the robot has lingered."""
        stride, widest_turn = self._experience.stride, self._experience.widest_turn
        half_turn = self._half_turn
        if len(self._poses) == 0 or len(ends) == 0:
            return 1.0
        recent = np.array(self._poses)
        recent = recent[np.hypot(*(recent - ends.mean(axis=0))[:, :2].T) < stride]
        gaps = (ends[:, :1] - recent[:, 0]) ** 2 + (ends[:, 1:2] - recent[:, 1]) ** 2
        near = gaps < (stride / 3) ** 2
        alike = np.cos(ends[:, 2:] - recent[:, 2]) > math.cos(max(widest_turn, 0.1) / 3)
        repeats = (alike & (gaps < (stride / 8) ** 2)).sum(axis=1)  # of the very same pose
        needless = np.maximum(near.sum(axis=1) - half_turn, 0) + np.maximum(repeats - 1, 0)
        return np.asarray(np.exp(-const.REVISIT_PENALTY * needless**const.REVISIT_POWER))

    def macro_bonus(self, pose: Pose) -> float:
        """Return the factor on macros' action values, which grows with each return to this pose."""
        near, alike = self._experience.stride / 6, self._experience.widest_turn / 6
        returns = sum(
            math.dist(pose[:2], seen[:2]) < near
            and abs(wrap_angle(pose.heading - seen.heading)) < alike
            for seen in self._poses
        )
        return 1 + const.MACRO_BONUS * returns
