import math

import cv2
import numpy as np
import pytest

from support.climbing import climb_task
from support.tracked import drive, forwards, reversing
from surefoot.cli.simulated_site import simulated_climb_rig
from surefoot.climb.observations import TRIAL_SECONDS
from surefoot.climb.trials import Move
from surefoot.errors import DeviceError
from surefoot.experiments.camera_site import CameraSite
from surefoot.experiments.climb import skill_of
from surefoot.experiments.climb_rig import ClimbRig
from surefoot.vision.calibration import calibrate_from_height

PIXELS_PER_METRE, SIZE, ORIGIN = 300, (640, 480), (320, 400)


def trial(rig, options, backwards=False):
    rig.begin(backwards)
    for option in options:
        rig.run(option)
    return rig.end


def test_a_trial_ends_on_top_or_tipped_or_out_of_time():
    rig = simulated_climb_rig(climb_task(0.3), 0)
    assert trial(rig, reversing(), backwards=True) == "climbed"
    assert trial(rig, forwards(45, 20)) == "tipped"
    assert trial(rig, [drive(0.3, 60)]) == "unfinished"
    assert TRIAL_SECONDS - 1 < rig.seen[-1].time <= TRIAL_SECONDS
    assert rig.run(drive(0.3, 1)) == []


def test_a_skill_sent_alone_runs_unseen_and_is_judged_where_it_ends():
    task = climb_task(0.12)
    rig = simulated_climb_rig(task, 0)
    up = [Move("flipper", 0.7), Move("travel", 1.2)]
    for moves, end in ((up, "climbed"), ([*up, Move("travel", -1.2)], "unfinished")):
        rig.begin(backwards=False)
        assert rig.run_skill(skill_of(moves, task.robot.limits), alone=True).ending == "done"
        assert rig.end == end
        assert len(rig.seen) <= 5


class Room:
    """The simulated robot, under a side camera that draws its marker, with a person to carry it."""

    def __init__(self, task, slip=0.0):
        simulated = simulated_climb_rig(task, 0)
        self.task, self.simulator, self.clock = task, simulated.site.simulator, simulated.clock
        self.requests, self.slip, self.covered = [], slip, False
        codes = cv2.aruco.getPredefinedDictionary(cv2.aruco.DICT_4X4_50)
        self.marker = cv2.aruco.generateImageMarker(codes, 0, 36)
        places = np.array([(-1, 0), (1, 0), (1, 1), (-1, 1)], float)
        pixels = ORIGIN + places * (PIXELS_PER_METRE, -PIXELS_PER_METRE)
        calibration = calibrate_from_height(SIZE, 2.0, places, pixels)
        self.site = CameraSite(task, simulated.robot, self, calibration, self.clock, self.ask)
        fix = self.site.fix
        self.site.fix = lambda: (self.site.look(), fix())[1]
        self.rig = ClimbRig(simulated.robot, self.site, self.clock)

    def read(self):
        truth, picture = self.simulator.truth(), np.full((*SIZE[::-1], 3), 255, np.uint8)
        col = round(ORIGIN[0] + truth.x * PIXELS_PER_METRE) - 18
        row = round(ORIGIN[1] - truth.z * PIXELS_PER_METRE) - 18
        if not self.covered:
            picture[row : row + 36, col : col + 36] = self.marker[..., None]
        return picture, self.clock.now()

    def ask(self, request):
        self.requests.append(request)
        flipper = self.simulator.truth().flipper
        self.simulator.place(self.task.start - self.slip, 0, math.pi * ("away" in request), flipper)
        self.slip = 0.0


def test_with_a_real_camera_a_person_places_the_robot_and_the_pictures_judge_it():
    room = Room(climb_task(0.12), slip=0.2)
    assert trial(room.rig, forwards(45)) == "climbed"
    assert room.rig.seen[-1].x == pytest.approx(room.simulator.truth().x, abs=0.01)
    assert room.rig.seen[-1].z == pytest.approx(0.12, abs=0.015)
    assert "0.30 m from the obstacle, facing it" in room.requests[0]
    assert "nearer to" in room.requests[1]

    assert room.rig.begin(backwards=True).flipper == pytest.approx(math.pi / 2, abs=0.06)
    assert "raise its flippers" in room.requests[2]
    assert "facing away" in room.requests[3]


def test_losing_sight_of_the_robot_stops_it():
    room = Room(climb_task(0.12))
    room.rig.begin(backwards=False)
    room.covered = True
    with pytest.raises(DeviceError, match="lost the robot's marker"):
        room.rig.run(drive(-0.1, 10))
    room.clock.sleep(3)
    assert room.simulator.truth().x > room.task.start - 0.2
