"""Drives the episodes of a navigation run or a mission, from wherever its record ends."""

from contextlib import suppress
from typing import Any

import numpy as np

from surefoot.arrays import Picture
from surefoot.errors import InputError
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
from surefoot.navigate.episodes import run_episode
from surefoot.runs.console import Console
from surefoot.runs.record import Recorder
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
            course = self._survey(world, console)

            def remaining_episodes() -> None:
                history, limit = run.history(), task.learning.step_limit
                navigator = run.navigator(course, history.learned_steps)
                for number in range(len(history.endings), task.learning.episodes):
                    if not self._prepare(number, navigator, console):
                        return
                    rig.begin_episode(number)
                    for events in run_episode(number, course, navigator, world, limit):
                        record(*events)

            with_discards(run, remaining_episodes, record)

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

    def _survey(self, world: RobotWorld, console: Console) -> Course:
        """Return the course with its terrains: as the run stored it, or else found and stored."""
        run, camera, blank = self._run, world.overhead, self._blank
        photo, hidden, grid = None, list[Disc](), grid_of(blank)
        if camera:
            photo = world.photograph_floor(camera)
            floor, radius = (
                floor_in(photo, camera.calibration, blank),
                HIDES * self._task.robot.marker.size,
            )
            hidden = [(x, y, radius) for x, y, _ in camera.places_in(photo) if console.unattended]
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
