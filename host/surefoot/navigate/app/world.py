"""A robot and its pose source, as the `World` that the episode loop drives."""

import math
from collections import deque
from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeVar

import numpy as np

from surefoot.arrays import Picture
from surefoot.errors import DeviceError, InputError, NeedsPersonError, NotSeenError
from surefoot.geometry import (
    HEADING_NOISE,
    POSITION_NOISE,
    Displacement,
    Pose,
    has_moved,
    outcome_between,
)
from surefoot.navigate import Course
from surefoot.navigate.app.rig import FloorRig
from surefoot.navigate.app.task import FloorTask
from surefoot.navigate.episodes import Arrival
from surefoot.navigate.navigator import on_course
from surefoot.poses.overhead import OverheadCamera
from surefoot.robots import Travel
from surefoot.runs.record import Paused, Recorder, Resumed

Seen = TypeVar("Seen")

RETRY_PERIOD = 1.0  # seconds
MOST_PLACINGS = 10
NEAR, ASKEW = 0.1, 0.5  # metres and radians from the start, for a small robot
SIDES = ("to its left", "to its right")
SLIDE, COAST = 3.0, 0.05  # no move goes further than so many times its travel, plus so many metres
STALE = 1.0  # seconds after which a pose is checked before it is acted on
SKID, SPIN = 0.015, 0.2  # metres and radians, beyond what the wheels' travel explains
NARROWEST = 0.08  # metres between any robot's wheels
MOST_LAG = 2.0  # seconds that a buffered camera may be behind, beyond the move itself
PLAIN_TRAVEL = 3 * POSITION_NOISE  # metres of a wheel that must show in the pose
MOST_VISITED = 1000
MOST_IDLE_MOVES = 8  # stalled, cut short or not seen to happen, in a row


class RobotWorld:
    """Makes each move and locates the robot after it. Implements `World`.

    It pauses while the robot cannot be seen, and the step that led to a pause is not trusted.
    """

    def __init__(
        self,
        task: FloorTask,
        course: Course,
        rig: FloorRig,
        record: Recorder,
    ) -> None:
        self._course, self._rig, self._record = course, rig, record
        self._start, self._actions = Pose(*task.course.start), task.drives(sent=True)
        self._near = max(NEAR, 1.5 * task.robot.marker.size)
        # A trip arrives within a disc that an action cannot step over, and that is near enough.
        longest = max(abs(wheel) for travel in task.robot.actions.values() for wheel in travel)
        self.goal_radius = min(max(NEAR / 2, 0.6 * longest), 0.75 * self._near)
        self._idle_moves = 0
        self._visited: deque[Pose] = deque(maxlen=MOST_VISITED)  # in this episode
        self._in_doubt = False  # a pose source has misled, and has not followed a move since
        self._pose, self._seen_at = self._start, -math.inf

    @property
    def overhead(self) -> OverheadCamera | None:
        return self._rig.overhead

    def photograph_floor(self, camera: OverheadCamera, *, as_it_is: bool = False) -> Picture:
        """Return a picture of the course, with the robot off it if anyone is there to take it."""
        if as_it_is:
            return self._wait_for(camera.photograph)[0]
        if not self._rig.operator.present:
            return self._wait_for(partial(_photograph_with_robot, camera))[0]
        for _ in range(MOST_PLACINGS):
            self._rig.operator.clear_floor()
            photo = self._wait_for(camera.photograph)[0]
            gaps = (
                math.dist(pose[:2], self._course.nearest_allowed(pose)[:2])
                for pose in camera.places_in(photo)
            )
            if all(gap > self._near for gap in gaps):
                return photo
            self._record(Paused(trouble := "the robot is still on the course"))
        raise InputError(f"{trouble}; it must be out of the way for one photograph")

    def reset(self) -> Pose:
        for _ in range(MOST_PLACINGS):
            if present := self._rig.operator.present:
                self._rig.operator.place_robot(self._start)
            self._rig.poses.expect_start()
            pose, _ = self._locate(level=True)
            self._check_near()
            if not (trouble := self._misplacement(pose)):
                self._rig.poses.confirm_start()
                self._visited.clear()
                self._in_doubt = False
                return pose
            if not present:
                raise NeedsPersonError(trouble)
            self._record(Paused(trouble))
        raise InputError(f"{trouble}; if it cannot stand there, move the start")

    def find(self) -> Pose | None:
        """Return where the robot stands, if it is in view and free to drive from there."""
        try:
            pose = Pose(*(round(value, 5) for value in self._look_afresh()))
        except NotSeenError:
            return None
        self._pose, self._seen_at = pose, self._rig.clock.now()
        self._visited.clear()
        return None if self._course.ending(pose, pose) == "out" else pose

    def is_at_start(self, pose: Pose) -> bool:
        return not self._misplacement(pose)

    def _look_afresh(self) -> Pose:
        self._rig.poses.expect_start()  # which is as high as the rest of the floor
        return self._rig.poses.locate(level=True)

    def _misplacement(self, pose: Pose) -> str | None:
        """Return how to move a robot that is off the start, in its own frame; else None."""
        ahead, left, turn = outcome_between(pose, self._start)
        ways = [
            f"move it {abs(metres):.2f} m {names[metres < 0]}"
            for metres, names in ((ahead, ("forward", "back")), (left, SIDES))
            if math.hypot(ahead, left) > self._near and abs(metres) > self._near / 2
        ]
        ways += [f"turn it {abs(math.degrees(turn)):.0f}° {SIDES[turn < 0]}"] * (abs(turn) > ASKEW)
        if ways:
            return f"the robot is not at the start; {', then '.join(ways)}"
        if ending := self._course.ending(pose, pose):
            where = "in the goal" if ending == "goal" else "outside the bounds"
            if not self._course.clears_walls(pose, np.array([pose]))[0]:
                where = "too near a wall"
            return f"the robot was put down at ({pose.x:.3f}, {pose.y:.3f}), which is {where}"
        return None

    def step(self, action: str) -> Arrival:
        travel, before = Travel(*self._actions[action]), self._pose
        if self._rig.clock.now() > self._seen_at + STALE and self._has_shifted():
            self._check_near()
            return Arrival(self._pose, False, math.dist(before[:2], self._pose[:2]) > COAST)
        with self._rig.poses.watching() as suspicions:
            ending = self._rig.robot.move_while(travel, lambda: not suspicions).ending
            _, undisturbed = self._locate(level=True, after_move=True)
            if undisturbed and ending == "done" and any(travel):
                undisturbed = self._wait_out_lag(before)
        self._count_idle(ending == "done" and has_moved(before, self._pose))
        if undisturbed and not _is_explained(outcome_between(before, self._pose), travel):
            suspicions.append("the robot is not where its wheels could have taken it")
        if undisturbed and ending == "done" and any(travel) and self._pose == before:
            suspicions.append("the robot's pose is exactly as it was, so it may be stale")
        began_in_doubt = self._in_doubt
        if undisturbed:
            undisturbed = self._vouch(before, travel if ending == "done" else None, suspicions)
        self._check_near()
        carried = math.dist(before[:2], self._pose[:2]) > SLIDE * max(map(abs, travel)) + COAST
        if not undisturbed and self._course.ending(before, self._pose):
            carried = True  # neither the goal nor the boundary is then the robot's doing
        trusted = undisturbed and not (carried or began_in_doubt or ending == "stopped")
        return Arrival(self._pose, trusted, carried)

    def _vouch(self, before: Pose, travel: Travel | None, suspicions: list[str]) -> bool:
        """Tell whether the pose can be believed, and pause if not. `travel` is a finished move.

        The camera checks its own pictures for age. Of another source, only the poses tell.
        """
        self._visited.append(before)
        if not self.overhead:
            if travel and (fault := _source_fault(self._visited, self._pose, travel)):
                suspicions.append(fault)
            followed = travel and _follows(outcome_between(before, self._pose), travel)
            self._in_doubt = bool(suspicions) or (self._in_doubt and not followed)
        if suspicions:
            self._record(Paused(f"{suspicions[0]}. That step does not count"))
            self._rig.operator.stand_clear()
            self._locate(level=True)
            self._record(Resumed())
        return not suspicions

    def _check_near(self) -> None:
        """Refuse a pose source's pose that is far off the course. A camera sees no such place."""
        if not self.overhead:
            on_course(self._course, self._pose)

    def _wait_out_lag(self, before: Pose) -> bool:
        """Wait until a lagging camera shows the move. Tell whether the robot stayed in view."""
        deadline = self._rig.clock.now() + MOST_LAG
        while not has_moved(before, self._pose) and self._rig.clock.now() < deadline:
            if not self._locate(level=True)[1]:
                return False
        return True

    def _count_idle(self, moved: bool) -> None:
        self._idle_moves = 0 if moved else self._idle_moves + 1
        if self._idle_moves >= MOST_IDLE_MOVES:
            raise DeviceError(
                f"the robot has not finished any of its last {MOST_IDLE_MOVES} moves; check that "
                "its wheels are free, its motors plugged in, and the camera or pose source live"
            )

    def _has_shifted(self) -> bool:
        """Locate the robot again, and tell whether it has left where its action was chosen."""
        before, (now, _) = self._pose, self._locate(level=True)
        return has_moved(before, now)

    def _locate(self, *, level: bool = False, after_move: bool = False) -> tuple[Pose, bool]:
        """Return the robot's pose, and whether it was seen at the first try."""
        look = partial(self._rig.poses.locate, level=level)
        first = partial(self._rig.poses.locate_after_move, self._rig.robot.still_for)
        pose, at_once = self._wait_for(first if after_move else look)
        steady = at_once
        while not steady:  # whoever put things right may still have the robot in their hand
            self._rig.operator.stand_clear()
            pose, steady = self._wait_for(look)
        self._pose = Pose(*(round(value, 5) for value in pose))
        self._seen_at = self._rig.clock.now()
        return self._pose, at_once

    def _wait_for(self, look: Callable[[], Seen]) -> tuple[Seen, bool]:
        """Return what was seen, and whether it was seen at the first try."""
        clock, reason = self._rig.clock, None
        deadline = clock.now() + self._rig.operator.longest_pause
        while clock.now() < deadline:
            try:
                seen = look()
            except NotSeenError as trouble:
                if reason != (reason := str(trouble)):
                    self._record(Paused(reason))
                self._rig.robot.tend()
                self._rig.robot.check_armed()  # a stop ends the wait
                clock.sleep(RETRY_PERIOD)
            else:
                if reason:
                    self._record(Resumed())
                return seen, reason is None
        raise DeviceError(f"gave up waiting: {reason}")


def _photograph_with_robot(camera: OverheadCamera) -> Picture:
    """Return a picture in which the robot is found, so that it is not taken for floor."""
    if not camera.places_in(photo := camera.photograph()):
        raise NotSeenError("the robot's marker is not in view")
    return photo


def _source_fault(visited: Sequence[Pose], pose: Pose, travel: Travel) -> str | None:
    """Return why a pose after a move from the last of `visited` looks stale or false, if it does.

    A robot may well come back to where it has been, but only by going the way that its wheels ran.
    """
    outcome = outcome_between(visited[-1], pose)
    if abs(outcome.turn) > (max(*travel, 0) - min(*travel, 0)) / NARROWEST + SPIN:
        return "the robot's heading has jumped further than its wheels could have turned it"
    if _follows(outcome, travel):
        return None
    if not has_moved(visited[-1], pose):
        return "the robot's pose has hardly changed, so it may be stale"
    if not all(has_moved(earlier, pose) for earlier in visited):
        return "the robot's pose has gone back to an earlier one, so it may be stale"
    return None


def _follows(outcome: Displacement, travel: Travel) -> bool:
    """Tell whether the robot plainly went the way that its wheels ran, if they ran far enough."""
    asked = np.sign([sum(travel), travel.right - travel.left])
    shown = asked * (outcome.ahead / POSITION_NOISE, outcome.turn / HEADING_NOISE)
    sideways = abs(outcome.left) > abs(outcome.ahead) + POSITION_NOISE
    went_on = shown.max() > 1 and shown.min() > -1 and not sideways
    return bool(went_on or max(map(abs, travel)) < PLAIN_TRAVEL)


def _is_explained(outcome: Displacement, travel: Travel) -> bool:
    """Tell whether a move explains an outcome. Wheels may slip, or skid as far as they roll."""
    least, most = sorted((0, sum(travel) / 2))
    astray = math.hypot(outcome.ahead - min(max(outcome.ahead, least), most), outcome.left)
    rolled = [abs(wheel) for wheel in travel]
    return astray < max(rolled) + SKID and abs(outcome.turn) < sum(rolled) / NARROWEST + SPIN
