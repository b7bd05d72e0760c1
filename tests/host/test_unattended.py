"""`--unattended`: a run starts if the robot is in place, and ends if it needs a person."""

import dataclasses

import numpy as np
import pytest

from support.climbing import climb_task
from support.rigs import built_in
from support.side_room import SideRoom
from surefoot.cli.terminal import Terminal
from surefoot.climb.app.camera_rig import CameraSupervisor
from surefoot.errors import DeviceError, NeedsPersonError
from surefoot.navigate.app.course import blank_course, floor_in, surveyed_course
from surefoot.navigate.app.experiment import FloorExperiment
from surefoot.navigate.app.run import NavigateRun
from surefoot.navigate.app.simulated import simulated_floor_rig
from surefoot.runs.console import Console, Person
from surefoot.settings.loading import overridden
from surefoot.vision.camera import next_picture


def drive(run, rig, console):
    """Carry a run on with a real person's part, on a simulated rig."""
    rig = dataclasses.replace(rig, operator=Person(rig.robot, console))
    FloorExperiment(run).carry_on(rig, console)


def test_a_robot_at_the_start_is_photographed_where_it_stands_and_drives_one_episode(tmp_path):
    task = overridden(built_in(), learning={"episodes": 3, "step_limit": 12, "returns": False})
    (rig, stage), run = simulated_floor_rig(task, 0), NavigateRun.new(tmp_path, "test", task, 0)
    terminal = Terminal(3, unattended=True)
    clear = floor_in(next_picture(stage.camera), rig.overhead.calibration, blank_course(task))
    true = surveyed_course(task, blank_course(task), rig.overhead.calibration, clear)
    with rig.robot:
        for episodes in (1, 2):
            stage.place_robot(task.course.start)
            with pytest.raises(NeedsPersonError, match="not at the start"):
                drive(run, rig, terminal)
            assert len(run.history().endings) == episodes
        course = run.load_floor()[0]
        assert np.mean((course.terrain == true.terrain)[true.allowed]) > 0.97
        FloorExperiment(run).carry_on(rig, Console())  # with somebody to clear the floor
    assert run.finished()


def test_a_climb_starts_only_in_place_and_is_never_rearmed(tmp_path):
    room = SideRoom(task := climb_task(0.12), tmp_path)
    robot, ask = room.rig.robot, Terminal(1, unattended=True).ask
    supervisor = CameraSupervisor(task, robot, room.view, ask, present=False)
    with pytest.raises(NeedsPersonError, match="further from the obstacle"):
        supervisor.place_robot(backwards=False)
    room.stage.place_robot(task.start)
    supervisor.place_robot(backwards=False)
    robot.stop()
    with pytest.raises(DeviceError, match="was stopped"):
        supervisor.place_robot(backwards=False)
