"""A move and the look after it, on whole simulated rigs whose camera is late."""

import math
import queue
import threading
import time
from contextlib import suppress
from dataclasses import replace

import pytest

from surefoot.clock import WallClock
from surefoot.geometry import wrap_angle
from surefoot.navigate.app.simulated import simulated_floor_rig
from surefoot.navigate.app.task import NavigateTask
from surefoot.navigate.app.world import RobotWorld
from surefoot.poses.overhead import OverheadCamera
from surefoot.robots import Travel
from surefoot.robots.settings import MarkerSection
from surefoot.runs.record import Paused
from surefoot.vision.camera import LiveCamera
from surefoot_sim.stream import serve_camera

MOVES = {"turn": (0, 0.045), "step": (0.08, 0.08), "curve": (0.16, 0.205), "back": (-0.08, -0.08)}
MOVES["stride"] = (0.45, 0.45)


def floor(kind="nxt", latency=0.2, adapt=lambda rig, stage: rig):
    task = NavigateTask(
        course={"bounds": {"box": [0.1, 0.1, 0.9, 0.6]}, "goal": {"circle": [0.8, 0.2, 0.05]}}
        | {"start": [0.2, 0.3, 0]},
        robot={"kind": kind, "actions": MOVES},
        simulation={"camera_latency": latency},
    )
    (rig, stage), events = simulated_floor_rig(task, 0), []
    rig = adapt(rig, stage)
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


@pytest.mark.parametrize(
    ("kind", "latency", "owned_up_to"),
    [("nxt", 0.2, 0.2), ("xrp", 0.2, 0.2), ("xrp", 0.5, 0), ("nxt", 1.4, 0.3)],
)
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


@pytest.mark.parametrize(("kind", "seconds"), [("nxt", 1.45), ("xrp", 1.15)])
def test_little_simulated_time_is_lost_between_moves(kind, seconds):
    world, rig, *_ = floor(kind)
    with rig.robot:
        world.reset()
        world.step("step")
        began = rig.clock.now()
        assert all(world.step("step").trusted for _ in range(5))
        assert rig.clock.now() - began < 5 * seconds


class Lockstep:
    """A camera that the watcher's thread reads in simulated time, a frame for each sleep."""

    def __init__(self, rig, stage):
        self.stage, self.clock, self.sleep = stage, rig.clock, rig.clock.sleep
        self.frames, self.asking = queue.Queue(), threading.Semaphore(0)
        self.on_frame, self.frozen = lambda: None, None

    def read(self):
        if threading.current_thread() is threading.main_thread():
            self.clock.sleep = self.sleep  # the move is over
            vars(self.stage).update(lift=0, covered=False)
            return self.stage.camera.read()
        self.asking.release()
        with suppress(queue.Empty):
            return self.frames.get(timeout=0.3)

    def feed(self, seconds):
        self.sleep(seconds)
        self.on_frame()
        self.clock.sleep = lambda seconds: None
        picture, taken = self.stage.camera.read()
        self.clock.sleep = self.feed
        self.frozen = picture if self.frozen is True else self.frozen
        if self.asking.acquire(timeout=0.02):
            self.frames.put((picture if self.frozen is None else self.frozen, taken))


@pytest.mark.parametrize(
    ("kind", "trouble"), [("nxt", "picked up"), ("xrp", "hidden"), ("nxt", "frozen")]
)
def test_a_stride_stops_short_for_a_hand_or_a_lost_marker_and_teaches_nothing(kind, trouble):
    def watched(rig, stage):
        camera, calibration = Lockstep(rig, stage), rig.overhead.calibration
        poses = OverheadCamera(camera, calibration, MarkerSection(), rig.clock, real_time=True)
        return replace(rig, poses=poses)

    def interfere():
        if stage.body.true_pose()[0] > 0.25:
            stage.lift, stage.covered = 0.15 * (trouble == "picked up"), trouble == "hidden"
            if trouble == "frozen" and camera.frozen is None:
                camera.frozen = True

    world, rig, stage, events = floor(kind, 0, watched)
    camera = rig.overhead.camera
    with rig.robot:
        world.reset()
        camera.on_frame, rig.clock.sleep = interfere, camera.feed
        assert not world.step("stride").trusted
        assert 0.25 < stage.body.true_pose()[0] < 0.5
        assert isinstance(events[0], Paused)
        assert trouble in events[0].reason
        assert rig.robot.move(Travel(0.05, 0.05)).ending == "done"
