"""A navigation experiment from the first photograph to the last episode."""

from collections.abc import Callable

from surefoot.arrays import Ints
from surefoot.experiments.floor import found_terrain
from surefoot.experiments.rig import Rig
from surefoot.experiments.watched_robot import WatchedRobot
from surefoot.navigate import Course
from surefoot.navigate.episodes import run_episode
from surefoot.runs.events import Event
from surefoot.runs.navigate_run import NavigateRun


def navigate(
    blank: Course,
    painted: Ints | None,
    rig: Rig,
    run: NavigateRun,
    watch: Callable[[Event], None],
) -> None:
    """Record each event in `run`, then show it to `watch`."""
    task = run.manifest.task
    with run.experiment(rig.clock, rig.robot, watch) as report:
        world = WatchedRobot(task, blank, rig, report)
        photo = world.photograph_floor()
        floor = rig.calibration.floor_view(photo, blank.terrain.shape, blank.resolution)
        terrain = found_terrain(task.terrain, blank, floor) if painted is None else painted
        course = Course(terrain, blank.allowed, blank.goal, blank.resolution)
        run.save_floor(course, photo, floor)

        navigator = run.new_navigator(course)
        for number in range(task.learning.episodes):
            for event in run_episode(number, course, navigator, world, task.learning.step_limit):
                report(event)
