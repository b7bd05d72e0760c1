"""Whole experiments in process, with faults put between the simulator and the host."""

import dataclasses
import math
from collections import deque

import numpy as np
import pytest

from support.rigs import built_in
from surefoot.errors import DeviceError, InputError
from surefoot.navigate import Navigator
from surefoot.navigate.app.experiment import FloorExperiment
from surefoot.navigate.app.run import NavigateRun
from surefoot.navigate.app.simulated import simulated_floor_rig
from surefoot.navigate.app.task import LearningSection
from surefoot.navigate.episodes import Ended, Stepped
from surefoot.poses.overhead import OverheadCamera
from surefoot.runs.console import Console
from surefoot.runs.record import Paused, Resumed, Stopped
from surefoot.runs.run import open_run
from surefoot.vision.aim import view_of

STEPS = 6


class Experiment(Console):
    """Runs one short episode. From its third move, `fault(frame)` alters frames for a while."""

    def __init__(self, folder, fault=None, seconds=6.0):
        learning = LearningSection(episodes=1, step_limit=STEPS, returns=False)
        self.task = built_in().model_copy(update={"learning": learning})
        rig, self.stage = simulated_floor_rig(self.task, 0)
        view = view_of(self.stage.camera.read()[0])
        calibration = dataclasses.replace(rig.overhead.calibration, view=view)
        self.rig = dataclasses.replace(
            rig, poses=OverheadCamera(self, calibration, self.task.robot.marker, rig.clock)
        )
        self.run = NavigateRun.new(folder, "test", self.task, 0)
        self.fault, self.seconds, self.until = fault, seconds, -1.0
        self.frames = deque(maxlen=30)
        self.steps, self.errors = 0, []

    def read(self):
        frame = self.stage.camera.read()
        if self.rig.clock.now() < self.until:
            return self.fault(self, frame)
        self.frames.append(frame)
        return frame

    def show(self, event):
        if isinstance(event, Stepped):
            self.errors.append(math.dist(event.next_pose[:2], self.stage.body.true_pose()[:2]))
            self.steps += 1
            if self.steps == 2 and self.fault:
                self.frames.append(self.stage.camera.read())  # one that the host has not seen
                self.until = self.rig.clock.now() + self.seconds

    def go(self):
        with self.rig.robot:
            FloorExperiment(self.run).carry_on(self.rig, self)
        return self.run.events()


def covered(_, frame):
    return np.random.default_rng(int(frame[1] * 99)).integers(
        9, size=frame[0].shape, dtype=np.uint8
    ), frame[1]


def frozen(experiment, frame):
    return experiment.frames[-1][0], frame[1]


def stale(experiment, frame):
    return frame[0], experiment.frames[-1][1]


def unplugged(_, frame):
    return None


def twin_marker(_, frame):
    picture, time = frame
    return np.hstack([picture[:, :320]] * 2), time


def resized(_, frame):
    return frame[0][::2, ::2].copy(), frame[1]


def while_(**changes):
    def fault(experiment, _):
        stage = experiment.stage
        before = {name: getattr(stage, name) for name in changes}
        vars(stage).update(changes)
        frame = stage.camera.read()
        vars(stage).update(before)
        return frame

    return fault


def bumped(_, frame):
    return np.roll(frame[0], 3, axis=1), frame[1]


@pytest.fixture
def observed(monkeypatch):
    calls, observe = [], Navigator.observe
    monkeypatch.setattr(Navigator, "observe", lambda self, *a: calls.append(a) or observe(self, *a))
    return calls


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        (covered, "marker is lost"),
        (frozen, "frozen"),
        (stale, "too late"),
        (unplugged, "no pictures"),
        (twin_marker, "more than one"),
        (resized, "320x240"),
        (while_(twin=(1.5, 0.3)), "more than one"),
        (while_(lift=0.08), "picked up"),
        (bumped, "camera has moved"),
    ],
)
def test_a_bad_view_pauses_the_run_and_teaches_nothing(tmp_path, observed, fault, cause):
    experiment = Experiment(tmp_path, fault)
    events = experiment.go()
    steps = [event for event in events if isinstance(event, Stepped)]
    assert [step.learned for step in steps] == [True, True, False, True, True, True]
    assert observed == [step[1:4] for step in steps if step.learned]
    assert cause in next(event for event in events if isinstance(event, Paused)).reason
    assert Resumed() in events
    assert max(experiment.errors) < 0.003


def test_a_robot_carried_to_the_goal_waits_to_be_let_go_and_earns_nothing(tmp_path, observed):
    def carried_off(experiment, frame):
        experiment.stage.body.place(1.57, 0.94, 0)
        return covered(experiment, frame)

    experiment, asked = Experiment(tmp_path, carried_off), []
    experiment.stage.stand_clear = lambda: asked.append(experiment.steps)
    assert experiment.go()[-1] == Ended(0, "limit", 3, -0.03)
    assert (asked, len(observed)) == ([2], 2)


def test_a_robot_put_down_a_little_way_off_pauses_the_run(tmp_path, observed):
    def nudged(experiment, _):
        x, y, heading = experiment.stage.body.true_pose()
        experiment.stage.body.place(
            x - 0.12 * math.sin(heading), y + 0.12 * math.cos(heading), heading
        )
        experiment.until = -1
        return experiment.stage.camera.read()

    events = Experiment(tmp_path, nudged).go()
    steps = [event for event in events if isinstance(event, Stepped)]
    assert [step.learned for step in steps][:3] == [True, True, False]
    assert observed == [step[1:4] for step in steps if step.learned]
    assert "wheels could" in next(event for event in events if isinstance(event, Paused)).reason


@pytest.mark.parametrize("lag", [0.4, 0.9, 2.0])
def test_a_camera_that_buffers_more_than_it_is_said_to_gives_true_poses(tmp_path, lag):
    experiment, past = Experiment(tmp_path), deque([(-math.inf, (0, 0, 0))])
    body, clock = experiment.stage.body, experiment.rig.clock
    sleep, true_pose = clock.sleep, body.true_pose

    def remembering(seconds):
        sleep(seconds)
        past.append((clock.now(), true_pose()))

    def late_frame():
        body.true_pose = lambda: next(
            pose for then, pose in reversed(past) if then < clock.now() - lag
        )
        frame = experiment.stage.camera.read()
        del body.true_pose
        return frame

    def place_and_step_back(start):
        place(start)
        remembering(0)
        remembering(3)

    place, clock.sleep = experiment.stage.place_robot, remembering
    experiment.read, experiment.stage.place_robot = late_frame, place_and_step_back
    experiment.go()
    assert len(experiment.errors) == STEPS
    assert max(experiment.errors) < 0.005


def test_a_moments_fault_needs_no_pause_and_a_step_limit_is_an_ordinary_step(tmp_path, observed):
    events = Experiment(tmp_path, covered, seconds=2.5).go()
    assert not any(isinstance(event, Paused) for event in events)
    assert len(observed) == STEPS
    assert events[-1] == Ended(0, "limit", STEPS, -0.06)


def test_a_fault_that_lasts_ends_the_run_with_its_record_and_report(tmp_path):
    experiment = Experiment(tmp_path, covered, seconds=math.inf)
    with pytest.raises(DeviceError, match="marker is lost"):
        experiment.go()
    events = experiment.run.events()
    assert sum(isinstance(event, Stepped) for event in events) == 2
    assert isinstance(events[-1], Stopped)
    open_run(tmp_path).write_report()
    assert "stopped after 0 of 1 episodes" in experiment.run.report_path.read_text()


def test_a_record_cut_in_mid_line_opens_and_a_damaged_one_is_named(tmp_path):
    run = (experiment := Experiment(tmp_path)).run
    events, record = experiment.go(), run.record.path.read_bytes()
    run.record.path.write_bytes(record[:-9])
    assert open_run(tmp_path).events() == events[:-1]
    for damage in (b"[]", b"{", b'{"event": "step", "time": 1}', b"\xff", b"7"):
        run.record.path.write_bytes(damage + b"\n" + record)
        with pytest.raises(InputError, match="line 1 "):
            run.events()


def placing(experiment, *mistakes):
    """Have the person make each mistake in turn, and then put the robot down properly."""
    stage, left = experiment.stage, list(mistakes)
    place = stage.place_robot

    def place_robot(start):
        stage.lift = 0.0
        place(start)
        if left:
            left.pop(0)(stage)

    stage.place_robot = place_robot


def test_an_episode_waits_until_the_robot_is_really_at_the_start(tmp_path):
    placing(
        experiment := Experiment(tmp_path),
        lambda stage: stage.body.place(0.9, 0.7, 0.0),
        lambda stage: stage.body.place(0.4, 0.4, 1.57),
    )
    first, second, started, *_ = experiment.go()
    assert first.reason.endswith("move it 0.50 m back, then move it 0.30 m to its right")
    assert second.reason.endswith("turn it 90° to its right")
    assert started.pose == pytest.approx((0.4, 0.4, 0), abs=0.15)


def test_a_robot_held_over_the_start_does_not_drive(tmp_path):
    placing(experiment := Experiment(tmp_path), lambda stage: setattr(stage, "lift", 0.15))
    with pytest.raises(DeviceError, match="picked up"):
        experiment.go()
    assert experiment.steps == 0


def test_the_floor_is_not_photographed_with_the_robot_on_it(tmp_path):
    stage = (experiment := Experiment(tmp_path)).stage
    stage.place_robot((0.7, 0.7, 0))
    answers = [stage.clear_floor, lambda: None]
    stage.clear_floor = lambda: answers.pop()()
    assert experiment.go()[0] == Paused("the robot is still on the course")
    assert not answers
