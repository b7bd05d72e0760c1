"""`surefoot navigate` as with a real NXT: a serial port, a camera stream and a person."""

import json
import math
import signal
import subprocess
import time

from support.commands import COMMAND
from support.live_rig import calibrate, live_rig, on_stage
from surefoot.navigate.app.task import NavigateTask
from surefoot.settings.loading import load

TASK = """
[course]
bounds = { box = [0.2, 0.2, 1.7, 1.2] }
goal = { box = [1.5, 0.2, 1.7, 1.2] }
start = [0.7, 0.7, 0.0]
[learning]
step_limit = 2
"""


def test_an_episode_is_driven_and_a_kill_in_mid_move_releases_the_motors(tmp_path):
    (path := tmp_path / "task.toml").write_text(TASK)
    with live_rig(load(NavigateTask, path)) as (brick, stage, sections):
        path.write_text(TASK + sections)
        calibration = calibrate(path, stage)
        command = [*COMMAND, "navigate", path, "--out", tmp_path / "run", "--no-returns"]
        pipe = subprocess.PIPE
        with subprocess.Popen(command, stdin=pipe, stderr=pipe, text=True) as host:

            def await_request(words):
                assert any(words in line for line in host.stderr)

            def press_enter():
                print(file=host.stdin, flush=True)

            try:
                await_request("Take the robot off")
                stage.clear_floor()
                press_enter()
                await_request("Put the robot at (0.7, 0.7)")
                stage.place_robot(on_stage(stage, calibration, (0.7, 0.7, 0)))
                press_enter()
                await_request("Put the robot at")
                truth = stage.body.true_pose()
                press_enter()
                deadline = time.monotonic() + 60
                while not any(motor.command.power and motor.running for motor in brick.motors):
                    assert time.monotonic() < deadline
                    time.sleep(0.01)
            finally:
                host.send_signal(signal.SIGTERM)
            assert "Traceback" not in host.stderr.read()
        assert host.returncode == 130
        assert all(motor.command.mode == 0 for motor in brick.motors)

    events = [json.loads(line) for line in (tmp_path / "run/record.jsonl").read_text().splitlines()]
    steps = [event for event in events if event["event"] == "step"]
    assert len(steps) == 2
    assert math.dist(on_stage(stage, calibration, steps[-1]["next_pose"])[:2], truth[:2]) < 0.01
    assert events[-1]["event"] == "stop"
    assert (tmp_path / "run/report.html").exists()
