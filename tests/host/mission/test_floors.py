"""The terrains that a mission finds on its floor."""

import numpy as np
import pytest

from support.missions import built_in
from surefoot.mission.app.task import MissionTask
from surefoot.navigate.app.course import floor_in
from surefoot.navigate.app.terrain import terrain_of
from surefoot.navigate.app.world import RobotWorld
from surefoot.settings.loading import validate


@pytest.mark.parametrize(("name", "seed"), [("upstairs", 2), ("two-steps", 1)])
def test_a_small_hazard_is_a_terrain_but_an_obstacles_edges_and_corners_are_not(name, seed):
    task = validate(MissionTask, built_in(name), "a test")
    course, rig = task.open_course(), task.simulated_rig(seed)
    with rig.robot:
        photo = RobotWorld(task, course, rig, lambda _: None).photograph_floor(rig.overhead)
    floor = floor_in(photo, rig.overhead.calibration, course)
    assert terrain_of(task, course, None, floor).max() == 2
    floor[50:65, 50:65] = 240  # 30 cm square
    terrain = terrain_of(task, course, None, floor)
    assert np.sum(terrain == terrain[57, 57]) == pytest.approx(15 * 15, rel=0.2)
