"""A move and the look after it, on whole simulated rigs whose camera is late."""

import math
import time

import pytest

from surefoot.clock import WallClock
from surefoot.geometry import wrap_angle
from surefoot.navigate.app.simulated import simulated_floor_rig
from surefoot.navigate.app.task import NavigateTask
from surefoot.navigate.app.world import RobotWorld
from surefoot.vision.camera import LiveCamera
from surefoot_sim.stream import serve_camera

MOVES = {"turn": (0, 0.045), "step": (0.08, 0.08), "curve": (0.16, 0.205), "back": (-0.08, -0.08)}


def floor(kind="nxt", latency=0.2):
    task = NavigateTask(
        course={"bounds": {"box": [0, 0, 1.2, 0.9]}, "goal": {"circle": [1.1, 0.1, 0.05]}}
        | {"start": [0.2, 0.3, 0]},
        robot={"kind": kind, "actions": MOVES},
        simulation={"camera_latency": latency},
    )
    (rig, stage), events = simulated_floor_rig(task, 0), []
    return RobotWorld(task, task.open_course(), rig, events.append), rig, stage, events


def test_a_late_camera_shows_the_past_and_says_when_that_was():
    _, rig, stage, _ = floor()
    rig.clock.sleep(1)
    stage.place_robot((0.5, 0.5, 0))
    placed = rig.clock.now()
    for _ in range(12):
        picture, taken = stage.camera.read()
        assert rig.clock.now() - taken == pytest.approx(0.2)
        assert bool(rig.overhead.places_in(picture)) == (taken > placed)
    assert taken > placed


def test_a_served_camera_can_be_late():
    _, rig, stage, _ = floor(latency=0)
    with serve_camera(stage.camera, 0.4) as url, LiveCamera(url, (0, 0), 0, WallClock()) as camera:
        placed = time.monotonic()
        stage.place_robot((0.5, 0.5, 0))
        frames = filter(None, (camera.read() for _ in range(100)))
        assert any(rig.overhead.places_in(picture) for picture, _ in frames)
        assert time.monotonic() - placed > 0.39


@pytest.mark.parametrize("kind", ["nxt", "xrp"])
@pytest.mark.parametrize(("latency", "owned_up_to"), [(0.2, 0.2), (0.5, 0), (1.4, 0.3)])
def test_the_pose_after_a_move_is_the_one_at_rest(kind, latency, owned_up_to):
    world, rig, stage, events = floor(kind, latency)
    read = stage.camera.read
    with rig.robot:
        world.reset()
        stage.camera.read = lambda: (read()[0], rig.clock.now() - owned_up_to)
        for action in ("step", "turn", "curve", "back"):
            arrival = world.step(action)
            rig.clock.sleep(0.5)
            *place, heading = stage.body.true_pose()
            assert arrival.trusted
            assert math.dist(arrival.pose[:2], place) < 0.004
            assert abs(wrap_angle(arrival.pose.heading - heading)) < 0.02
    assert not events
