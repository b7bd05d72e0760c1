"""A robot under a camera, as the world that the episode loop drives."""

import math
from collections.abc import Callable
from typing import TypeVar

from surefoot.arrays import Picture
from surefoot.errors import DeviceError, InputError
from surefoot.experiments.rig import Rig
from surefoot.geometry import Pose, wrap_angle
from surefoot.navigate import Course
from surefoot.navigate.episodes import Arrival
from surefoot.robots import Travel
from surefoot.runs.events import Paused, Resumed
from surefoot.tasks.navigate import NavigateTask
from surefoot.vision.locator import Locator, NotSeenError
from surefoot.vision.markers import MarkerFinder

Seen = TypeVar("Seen")

RETRY_PERIOD = 1.0  # seconds
MOST_PLACINGS = 10
SLIDE, COAST = 3.0, 0.05  # no move goes further than so many times its travel, plus so many metres
STALE = 1.0  # seconds after which a pose is checked before it is acted on
SHIFT, SWIVEL = 0.01, 0.05  # metres and radians
MOST_IDLE_MOVES = 8  # stalled or cut short, in a row


class WatchedRobot:
    """Pauses while the robot cannot be seen. The step that led to a pause is not trusted."""

    def __init__(
        self,
        task: NavigateTask,
        course: Course,
        rig: Rig,
        report: Callable[[Paused | Resumed], None],
    ) -> None:
        self._course, self._rig, self._report = course, rig, report
        self._start, self._actions = Pose(*task.course.start), task.robot.actions
        marker = task.robot.marker
        finder = MarkerFinder(marker.dictionary, marker.id)
        self._locator = Locator(rig.camera, rig.calibration, finder, marker.height, rig.clock)
        self._idle_moves = 0
        self._pose, self._seen_at = self._start, -math.inf

    def photograph_floor(self) -> Picture:
        self._rig.operator.clear_floor()
        return self._wait_for(self._locator.photograph)[0]

    def reset(self) -> Pose:
        for _ in range(MOST_PLACINGS):
            self._rig.operator.place_robot(self._start)
            pose, _ = self._locate()
            if not (ending := self._course.ending(pose, pose)):
                return pose
            where = "in the goal" if ending == "goal" else "outside the bounds"
            trouble = f"the robot was put down at ({pose.x:.3f}, {pose.y:.3f}), which is {where}"
            self._report(Paused(trouble))
        raise InputError(f"{trouble}; move the start further from the edge")

    def step(self, action: str) -> Arrival:
        travel, before = Travel(*self._actions[action]), self._pose
        if self._rig.clock.now() > self._seen_at + STALE and self._has_shifted():
            return Arrival(self._pose, False, math.dist(before[:2], self._pose[:2]) > COAST)
        ending = self._rig.robot.move(travel).ending
        self._idle_moves = 0 if ending == "done" else self._idle_moves + 1
        if self._idle_moves >= MOST_IDLE_MOVES:
            raise DeviceError(
                f"the robot has not finished any of its last {MOST_IDLE_MOVES} moves ({ending}); "
                "check that its wheels are free and its motors plugged in"
            )
        pose, at_once = self._locate()
        carried = math.dist(before[:2], pose[:2]) > SLIDE * max(map(abs, travel)) + COAST
        return Arrival(pose, at_once and not carried and ending != "stopped", carried)

    def _has_shifted(self) -> bool:
        """After a pause, the action may have been chosen for a place that the robot has left."""
        before, (now, _) = self._pose, self._locate()
        turn = abs(wrap_angle(now.heading - before.heading))
        return math.dist(before[:2], now[:2]) > SHIFT or turn > SWIVEL

    def _locate(self) -> tuple[Pose, bool]:
        """Return the robot's pose, and whether that took no pause."""
        pose, at_once = self._wait_for(self._locator.locate)
        steady = at_once
        while not steady:  # whoever put things right may still have the robot in their hand
            self._rig.operator.stand_clear()
            pose, steady = self._wait_for(self._locator.locate)
        self._pose = Pose(*(round(value, 5) for value in pose))
        self._seen_at = self._rig.clock.now()
        return self._pose, at_once

    def _wait_for(self, look: Callable[[], Seen]) -> tuple[Seen, bool]:
        """Return what was seen, and whether that took no pause."""
        clock, reason = self._rig.clock, None
        deadline = clock.now() + self._rig.operator.longest_pause
        while clock.now() < deadline:
            try:
                seen = look()
            except NotSeenError as trouble:
                if reason != (reason := str(trouble)):
                    self._report(Paused(reason))
                self._rig.robot.tend()
                self._rig.robot.check_armed()  # a stop ends the wait
                clock.sleep(RETRY_PERIOD)
            else:
                if reason:
                    self._report(Resumed())
                return seen, reason is None
        raise DeviceError(f"gave up waiting: {reason}")
