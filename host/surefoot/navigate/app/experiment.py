"""Drives the episodes of a navigation run or a mission, from wherever its record ends."""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from surefoot.arrays import Picture
from surefoot.errors import InputError
from surefoot.geometry import Pose
from surefoot.navigate import Course, Navigator
from surefoot.navigate.app.course import (
    blank_course,
    check_coordinates,
    check_in_view,
    floor_in,
    floor_on,
    surveyed_course,
)
from surefoot.navigate.app.grids import grid_of
from surefoot.navigate.app.inheritance import Inheritance, floor_of
from surefoot.navigate.app.layers import check_maps
from surefoot.navigate.app.painting import Disc, paint_on, painted_over
from surefoot.navigate.app.rig import FloorRig
from surefoot.navigate.app.run import FloorRun
from surefoot.navigate.app.terrain import painted_terrain
from surefoot.navigate.app.world import RobotWorld
from surefoot.navigate.episodes import Ended, Stepped, run_episode
from surefoot.navigate.trips import Place, TripEnded, Trips
from surefoot.runs.console import Console
from surefoot.runs.record import BatchRecorder, Event, Recorder
from surefoot.runs.recording import recording, with_discards
from surefoot.settings.shapes import Shape
from surefoot.setup.calibrating import tie_course
from surefoot.vision.calibration import Calibration
from surefoot.vision.likeness import changed_places

HIDES = 2.0  # marker sizes from its centre, within which a robot may hide the floor
MOST_CHANGE = 0.04  # of the ground within the bounds


class FloorExperiment:
    """Drives a run's remaining episodes. Making one checks all that needs no device."""

    def __init__(self, run: FloorRun[Any]) -> None:
        self._run, self._task = run, run.manifest.task
        self._blank = blank_course(self._task)
        if not run.has_floor:
            check_maps(self._task, self._blank, None)
        elif self._task.course.map:
            run.check_same_map()
        earlier = None if run.has_floor else self._task.learning.earlier
        self._inheritance = Inheritance(earlier, self._task) if earlier else None
        run.agent()  # a plug-in that cannot be imported is named before the robot is touched

    def carry_on(self, rig: FloorRig, console: Console) -> None:
        """Drive the episodes. One that was cut off keeps its steps, and is driven again."""
        run, task = self._run, self._task
        if rig.overhead:
            self._check_view(rig.overhead.calibration)
        with recording(run, rig.clock, rig.robot, console) as record:
            world = self._open_world(rig, record)
            if in_place := self._may_drive_back():
                self._restore(rig)
                _make_way(rig)
            course, discarded = self._survey(world, console, in_place), False

            def remaining_episodes() -> None:
                nonlocal discarded
                if discarded and self._may_drive_back():  # whoever discarded may be at the robot
                    _make_way(rig)
                discarded, limit = True, task.learning.step_limit
                navigator = self._navigator(course)
                trips = Trips(navigator, world, world.goal_radius, limit)
                for number in range(len(run.history().endings), task.learning.episodes):
                    if not self._prepare(number, navigator, console):
                        return
                    pose = (
                        self._drive_back(world, trips, record) if self._may_drive_back() else None
                    )
                    rig.begin_episode(number)
                    for events in run_episode(number, course, navigator, world, limit, pose):
                        record(*events)
                    if self._may_drive_back() and not run.finished() and _was_handled(events):
                        rig.operator.stand_clear()
                if task.learning.drives_back:
                    run.ready = run.events(), navigator

            with_discards(run, remaining_episodes, record)

    def go(
        self,
        rig: FloorRig,
        console: Console,
        waypoints: Sequence[Place],
        frozen: bool,
        on_chance: Callable[[float], None],
    ) -> float:
        """Drive through the waypoints until one is missed. Return the chance that it had."""
        run, learning = self._run, self._task.learning
        if rig.overhead:
            self._check_view(rig.overhead.calibration)
        with recording(run, rig.clock, rig.robot, console) as record:
            world = self._open_world(rig, record)
            self._restore(rig)
            try:
                navigator = self._navigator(self._survey(world, console, True), sent=True)
                navigator.frozen = frozen or learning.frozen
                trips = Trips(navigator, world, world.goal_radius, learning.step_limit)
                pose = self._find_on_course(world)
                chance = trips.chance_through(pose, waypoints)
            except InputError as error:  # nothing has moved, so the robot needs no stopping
                refusal = error
            else:
                console.say(f"The chance of arriving is {math.floor(100 * chance)}%.")
                on_chance(chance)
                for place in waypoints:
                    for events in trips.run(max(run.history().paths), "go", pose, place):
                        record(*events)
                    if not (_has_arrived(events) and (found := world.find())):
                        break
                    pose = found
                run.ready = run.events(), navigator
                return chance
        raise refusal

    def _navigator(self, course: Course, *, sent: bool = False) -> Navigator[str]:
        """Return the learner as the record has it. One that was kept lets a go set off at once."""
        run = self._run
        kept, run.ready = run.ready, None
        if sent and kept and kept[0] is run.events():
            return kept[1]
        return run.navigator(course, run.history().learned_steps, sent=sent)

    def _may_drive_back(self) -> bool:
        return self._task.learning.drives_back and bool(self._run.history().paths)

    def _restore(self, rig: FloorRig) -> None:
        """Put a simulated robot and floor as the record left them."""
        history = self._run.history()
        rig.begin_episode(max(history.paths))
        if history.pose and self._blank.allows(history.pose):
            rig.restore(history.pose)

    def _drive_back(self, world: RobotWorld, trips: Trips, record: BatchRecorder) -> Pose | None:
        """Return the robot's pose at the start, or None if it needs carrying there."""
        (x, y, heading), pose = self._task.course.start, world.find()
        if pose and not world.is_at_start(pose):
            for events in trips.run(
                max(self._run.history().paths), "return", pose, (x, y), heading
            ):
                record(*events)
            trips.finish()
            pose = world.find() if _has_arrived(events) else None
        return pose if pose and world.is_at_start(pose) else None

    def _find_on_course(self, world: RobotWorld) -> Pose:
        if pose := world.find():
            return pose
        if self._task.robot.simulated:
            return world.reset()
        raise InputError("the robot is not to be seen within the bounds; put it on the course")

    def _check_view(self, calibration: Calibration) -> None:
        """Check the course against the camera, and tie a hand-written one to its coordinates."""
        task, file, coordinates = self._task, self._run.task_file, calibration.coordinates
        if coordinates and file and task.camera and not all(map(task.course.made_in, task.parts())):
            with suppress(OSError):  # a task that cannot be written can still be run
                tie_course(file, task.camera.calibration, coordinates)
        check_coordinates(task, calibration)
        check_in_view(task.course, calibration)
        if not self._run.has_floor:  # refuses a bad picture before anyone has walked anywhere
            painted_terrain(task.terrain, self._blank, calibration)
            check_maps(task, self._blank, calibration)

    def _survey(self, world: RobotWorld, console: Console, in_place: bool) -> Course:
        """Return the course with its terrains: as the run stored it, or else found and stored."""
        run, camera, blank = self._run, world.overhead, self._blank
        photo, hidden, grid = None, list[Disc](), grid_of(blank)
        if camera:
            photo = world.photograph_floor(camera, as_it_is=in_place)
            floor, radius = (
                floor_in(photo, camera.calibration, blank),
                HIDES * self._task.robot.marker.size,
            )
            if in_place or console.unattended:
                hidden = [(x, y, radius) for x, y, _ in camera.places_in(photo)]
            if run.has_floor:
                return self._same_course(floor, hidden)
        elif run.has_floor:
            return run.load_floor()[0]
        else:
            floor = floor_on(grid, self._task.terrain.map)
            if not self._task.terrain.map:
                console.say("No camera is used, so the only terrains are those of terrain.edits.")
        if hidden:
            console.say("The floor under the robot is taken to be like that around it.")
        floor, earlier = painted_over(floor, hidden, grid), self._inheritance
        course = surveyed_course(self._task, blank, camera.calibration if camera else None, floor)
        inherited = earlier.samples_for(course, floor, console.say) if earlier else []
        run.save_floor(course, photo, floor, inherited, hidden)
        return course

    def _open_world(self, rig: FloorRig, record: Recorder) -> RobotWorld:
        return RobotWorld(self._task, self._blank, rig, record)

    def _prepare(self, number: int, navigator: Navigator[str], console: Console) -> bool:
        """Make ready for an episode, and tell whether there is any use in driving it."""
        return True

    def _same_course(self, floor: Picture, hidden: list[Disc]) -> Course:
        """Return the stored course, unless the floor has changed where both pictures show it."""
        course, before = self._run.load_floor()
        unseen = [Shape(circle=disc) for disc in (*hidden, *self._run.hidden_floor())]
        floor = np.where(paint_on(grid_of(course), unseen)[..., None], before, floor)
        places, share = changed_places(floor_of(course, before), floor)
        if share > MOST_CHANGE:
            x, y = places[np.linalg.norm(places - places.mean(axis=0), axis=1).argmin()]
            x, y = np.add((x, y), course.origin)
            raise InputError(
                f"the floor has changed since the run began: {share:.0%} of it looks different, "
                f"around ({x:.2f}, {y:.2f}). Put it back as in {self._run.path / 'photo.png'}, "
                "or start a new run with --from"
            )
        return course


def _make_way(rig: FloorRig) -> None:
    if rig.operator.present:
        rig.operator.make_way()


def _has_arrived(events: Sequence[Event]) -> bool:
    return isinstance(events[-1], TripEnded) and events[-1].end == "goal"


def _was_handled(events: Sequence[Event]) -> bool:
    """Tell whether an episode's last events show that somebody may have the robot in hand."""
    match events:
        case [Stepped(learned=False), Ended(end="limit")]:
            return True
    return False
