"""The `World` of a mission: the tracked robot, among obstacles and gaps in its radio link."""

import math
from dataclasses import dataclass, replace

import numpy as np

from surefoot.arrays import Floats
from surefoot.climb.app.options import START_FLIPPER, options_of, steps_of
from surefoot.climb.app.placing import UPRIGHT
from surefoot.climb.trials import LEVEL, Move
from surefoot.errors import DeviceError
from surefoot.geometry import Pose
from surefoot.mission.app.course import FURTHEST_UNDER
from surefoot.mission.app.task import MissionTask
from surefoot.mission.layout import Layout
from surefoot.mission.navigator import MissionNavigator
from surefoot.mission.passages import Traversal
from surefoot.navigate import Course
from surefoot.navigate.app.rig import FloorRig
from surefoot.navigate.app.world import SLIDE, RobotWorld
from surefoot.navigate.episodes import Arrival, Mishap
from surefoot.poses.overhead import OverheadCamera
from surefoot.robots import Travel
from surefoot.robots.tracked import Option, Skill, Step, TrackedRobot, Until
from surefoot.robots.tracked.connecting import check_allowed
from surefoot.robots.tracked.motions import time_allowed
from surefoot.robots.tracked.session import Silence
from surefoot.robots.tracked.settings import LimitsSection
from surefoot.runs.record import Recorder
from surefoot.vision.calibration import Calibration

TRIMS = 2  # drives by which a passage that ended near its aim may be put right
MOST_RETREATS = 3  # from failed climbs, in one crossing
FOOTING = 0.1  # wheelbases of room with which a passage must end
TOO_SHORT = 0.005  # metres
LATENESS = 0.02  # seconds between passing a mark and slowing down
SETTLING = 0.1  # seconds


@dataclass(frozen=True, kw_only=True)
class RaisedCalibration(Calibration):
    """A calibration that allows for obstacles, on which the marker is nearer the camera."""

    layout: Layout

    def locate(self, pixels: Floats, height: float = 0.0) -> Floats:
        flat = super().locate
        if not height:  # the floor itself is meant
            return flat(pixels)
        places = [flat(pixels, height + level).mean(axis=0) for level in self.layout.levels]
        return flat(pixels, height + self.layout.height_under(places))


class MissionWorld(RobotWorld):
    """A `RobotWorld` that also runs passages, and reports tip-overs and lost links as mishaps."""

    navigator: MissionNavigator  # which says what each passage is, from where the robot stands

    def __init__(
        self,
        task: MissionTask,
        course: Course,
        layout: Layout,
        rig: FloorRig,
        record: Recorder,
    ) -> None:
        if flat := rig.overhead:
            raised = OverheadCamera(
                flat.camera,
                RaisedCalibration(**vars(flat.calibration), layout=layout),
                task.robot.marker,
                rig.clock,
                real_time=flat.real_time,
                start_height=layout.height_under(
                    [np.array(task.course.start[:2])] * len(layout.levels)
                ),
            )
            rig = replace(rig, poses=raised)
        super().__init__(task, course, rig, record)
        assert isinstance(rig.robot, TrackedRobot)
        rig.robot.check_can_climb()
        check_allowed(task.robot.limits, rig.robot.limits)
        self._robot, self._limits, self._layout = rig.robot, task.robot.limits, layout
        self._retrace = task.radio.retrace
        self._retreats = 0

    def reset(self) -> Pose:
        try:
            super().reset()
        except Silence:  # it was tended while it still lay out of range
            super().reset()
        return self._make_ready()

    def find(self) -> Pose | None:
        try:
            reading = self._robot.sense()
        except Silence:
            return None
        upset = "tilted" in (reading.latched, reading.hazard) or abs(reading.pitch) >= LEVEL
        upset |= abs(reading.flipper - START_FLIPPER) >= 2 * UPRIGHT  # a climb was broken off
        return self._make_ready() if not upset and super().find() else None

    def _look_afresh(self) -> Pose:
        return self._rig.poses.locate()  # it may stand on an obstacle

    def _make_ready(self) -> Pose:
        reading, self._retreats = self._robot.sense(), 0
        if reading.latched == "tilted":  # whoever set it upright has just let go
            self._robot.rearm()
        if abs(reading.flipper - START_FLIPPER) > UPRIGHT:
            if reading.flipper < FURTHEST_UNDER:
                raise DeviceError(
                    "the flippers are folded under the robot, and raising them could tip it; stand "
                    "it on a box, run `surefoot jog TASK --flipper 1.57`, and resume"
                )
            (option,) = options_of([Move("flipper", START_FLIPPER)], reading.flipper, self._limits)
            if (ending := self._robot.run_option(option).ending) != "done":
                raise DeviceError(f"the flippers did not rise ({ending}); check that they are free")
            self._locate()
        if self._retrace:
            self._robot.allow_retracing(self._retrace)
        return self._pose

    def step(self, action: str) -> Arrival:
        began, retraces = self._rig.clock.now(), self._robot.retraces
        try:
            arrival = super().step(action) if action in self._actions else self._pass(action)
        except Silence:
            arrival = self._after("silent")
        if self._robot.retraces > retraces:
            arrival = self._after("retraced")
        return arrival._replace(seconds=round(self._rig.clock.now() - began, 3))

    def _after(self, mishap: Mishap) -> Arrival:
        return Arrival(self._locate()[0], True, indirect=True, mishap=mishap)

    def _pass(self, action: str) -> Arrival:
        start = self._pose
        if self._has_shifted():
            return Arrival(self._pose, False, indirect=True)
        passage, traversal = (
            self.navigator.passages[action],
            self.navigator.traversal(action, start),
        )
        skill = skill_for(traversal, self._limits)
        ending = self._robot.run_skill(skill, finish_if_link_drops=traversal.alone).ending
        if ending in ("stopped", "fault"):
            self._robot.check_armed()
        believed = not self._in_doubt
        for trims_left in range(TRIMS, -1, -1):
            reading = self._robot.sense()
            if "tilted" in (reading.latched, reading.hazard):
                return self._after("tipped")
            pose, at_once = self._locate()
            if trims_left == TRIMS and ending == "done" and not self.overhead:
                run = -traversal.aim if traversal.backwards else traversal.aim
                gone = math.dist(start[:2], pose[:2])
                jumps = ["the robot's pose has jumped"] * (gone > SLIDE * traversal.aim)
                if not self._vouch(start, Travel(run, run), jumps):  # so it must not trim by it
                    self._check_near()
                    carried = bool(self._course.ending(self._pose, self._pose))
                    return Arrival(self._pose, False, carried, indirect=True)
            level = abs(reading.pitch) < LEVEL
            upright = abs(reading.flipper - START_FLIPPER) < 2 * UPRIGHT
            may_trim = trims_left and upright and ending in ("done", "failed")
            trim = self._trim(traversal, start, pose, level) if may_trim else 0
            if not (passage.is_open(pose, trim) and (options := straight(trim, self._limits))):
                break
            self._robot.run_skill(Skill.sequence(options), finish_if_link_drops=traversal.alone)
        safe = level and upright and self._course.allows(pose)
        # A run that was not made may count as a failure, but never as a success.
        by_luck = ending != "done" and safe and traversal.gone(start, pose) > traversal.entry
        trusted = (
            believed
            and at_once
            and not by_luck
            and ending not in ("link_lost", "refused", "unknown")
        )
        return Arrival(pose, trusted, indirect=True, mishap=None if safe else "stuck")

    def _trim(self, traversal: Traversal, start: Pose, pose: Pose, level: bool) -> float:
        """Return how far ahead to drive from near an edge: to the aim, or back from a failure."""
        course, length = self._course, self._layout.build.wheelbase
        way = -1 if traversal.backwards else 1
        gone = traversal.gone(start, pose)
        left = traversal.aim - gone
        room = course.clearance[course.cell_of(pose)] if course.allows(pose) else 0
        if room * course.resolution >= FOOTING * length:
            return 0
        if traversal.manoeuvre and gone < traversal.edges[0] and self._retreats < MOST_RETREATS:
            self._retreats += 1
            return -way * gone
        on_the_flight = traversal.manoeuvre and gone < traversal.edges[1]
        return 0 if on_the_flight or (left < 0 and not level) else way * left


def skill_for(traversal: Traversal, limits: LimitsSection) -> Skill:
    """Return a traversal as one skill, which begins and ends at rest with the flippers upright."""
    way = -1 if traversal.backwards else 1
    parts: list[Option | Step] = [*straight(way * traversal.lead, limits)]
    if traversal.manoeuvre:
        *climb, upright = steps_of(
            (*traversal.manoeuvre.moves, Move("flipper", START_FLIPPER)), START_FLIPPER, limits
        )
        parts += [*climb, Option(limits.speed / limits.acceleration), upright]
    return Skill.sequence([*parts, *straight(way * traversal.tail, limits)])


def straight(travel: float, limits: LimitsSection) -> list[Option]:
    """Return options that run the tracks this far, counting the way that they take to stop."""
    if abs(travel) < TOO_SHORT:
        return []
    speed = min(limits.speed, math.sqrt(limits.acceleration * abs(travel) / 2))
    stopping = speed / limits.acceleration
    mark = math.copysign(max(abs(travel) - speed * (stopping / 2 + LATENESS), 0), travel)
    until = Until("distance", ">=" if travel > 0 else "<=", mark)
    seconds = time_allowed(abs(travel) / speed + stopping / 2)
    drive = Option(seconds, speed=math.copysign(speed, travel), until=until)
    return [drive, Option(stopping + SETTLING)]
