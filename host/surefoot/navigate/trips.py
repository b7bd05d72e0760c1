"""Trips: drives outside any episode, back to the start or to where the robot is sent."""

import math
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

import numpy as np

from surefoot.errors import InputError
from surefoot.geometry import Pose, place_in_words
from surefoot.navigate.episodes import End, Stepped, World, drive
from surefoot.navigate.navigator import Navigator

Purpose = Literal["return", "go"]
Place = tuple[float, float]

SAFE = 0.9  # the least chance of arriving with which the robot sets off
HOPELESS = 0.5  # and that under which it stops on the way


class TripStarted(NamedTuple):
    episode: int  # the last that was begun
    purpose: Purpose
    pose: Pose
    to: Place
    chance: float


class TripStepped(Stepped):
    """A step of a trip. It teaches as much as one of an episode."""

    __slots__ = ()


class TripEnded(NamedTuple):
    episode: int
    end: End | Literal["unsure"]
    steps: int


class Trips:
    """Aims a navigator at places, each of which is reached within `radius` metres."""

    def __init__(self, navigator: Navigator[str], world: World, radius: float, limit: int) -> None:
        self._navigator, self._world, self._step_limit = navigator, world, limit
        self._course = navigator.course
        self._radius = max(radius, self._course.resolution)
        self._aim: tuple[Place, float | None] | None = None
        self._chances: dict[Pose, float] = {}  # so that a go sets off as soon as it has told one

    def chance(self, pose: Pose, to: Place, facing: float | None = None) -> float:
        """Aim at a place, and return the chance of arriving there from the pose."""
        navigator, course = self._navigator, self._course
        if self._aim != (to, facing):
            ys, xs = ((np.arange(cells) + 0.5) * course.resolution for cells in course.goal.shape)
            x, y = np.subtract(to, course.origin)
            disc = (xs - x) ** 2 <= self._radius**2 - (ys[:, None] - y) ** 2  # no floats by cell
            navigator.set_goal(disc, facing, reversing=True)
            self._aim, self._chances = (to, facing), {}
        if navigator.course.ending(pose, pose) == "goal":
            return 1.0
        if pose not in self._chances:
            self._chances[pose] = navigator.chance(pose)
        return self._chances[pose]

    def chance_through(self, pose: Pose, waypoints: Sequence[Place]) -> float:
        """Return the chance of reaching them all in turn, or refuse one that has no safe way."""
        starts, chance = [pose], 1.0
        for x, y in waypoints:
            starts.append(Pose(x, y, math.atan2(y - starts[-1].y, x - starts[-1].x)))
            if not self._course.allows(starts[-1]):
                raise InputError(
                    f"the robot may not stand at {place_in_words(x, y)}; "
                    "choose a place within the bounds, and clear of walls and edges"
                )
        # The first comes last, so that its plan is ready.
        for start, to in reversed([*zip(starts, waypoints, strict=False)]):
            if (part := self.chance(start, to)) < SAFE:
                raise InputError(
                    f"the robot knows no safe way to {place_in_words(*to)}: its chance of arriving "
                    f"is {math.floor(100 * part)}%, and it needs {SAFE:.0%}. Choose another place, "
                    "or let it learn from more episodes"
                )
            chance *= part
        return chance

    def run(
        self, episode: int, purpose: Purpose, pose: Pose, to: Place, facing: float | None = None
    ) -> Iterator[tuple[TripStarted | TripStepped | TripEnded, ...]]:
        """Drive there if that is safe. Events come in groups, as those of an episode do."""
        navigator, chance, count = self._navigator, self.chance(pose, to, facing), 0
        yield (TripStarted(episode, purpose, pose, to, round(chance, 4)),)
        if navigator.course.ending(pose, pose) == "goal":
            yield (TripEnded(episode, "goal", 0),)
            return
        end, course, limit = None, navigator.course, self._step_limit
        if chance >= SAFE:
            steps = drive(episode, pose, course, navigator, self._world, limit, self._is_hopeless)
            for count, (step, end) in enumerate(steps, 1):
                last = (TripEnded(episode, end, count),) if end else ()
                yield (TripStepped(*step), *last)
        if not end:
            yield (TripEnded(episode, "unsure", count),)

    def finish(self) -> None:
        """Aim the navigator at its own goal again."""
        if self._aim:
            self._navigator.set_goal(self._course.goal, self._course.facing)
        self._aim = None

    def _is_hopeless(self, pose: Pose) -> bool:
        # The value is at hand, and is never above the chance, which takes some sweeps to find.
        return self._navigator.chosen_value < HOPELESS and self._navigator.chance(pose) < HOPELESS
