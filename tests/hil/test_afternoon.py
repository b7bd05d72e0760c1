"""From an unboxed robot to a finished experiment, in Chromium, by serial port and camera stream."""

import csv
import math

import numpy as np
import pytest
import tomlkit
from playwright.sync_api import expect

from support.climbing import climb_task
from support.commands import surefoot
from support.daemon import browsing, serving, until
from support.live_rig import live_rig, on_stage
from support.programs import free_port
from support.rigs import built_in
from support.visitor import Visitor
from surefoot.robots.tracked.settings import BrokerSection
from surefoot.runs.run import open_run
from surefoot.vision.calibration_file import load_calibration


def unboxed(folder, sections, *options):
    """Return a task from `init`, with the port and the camera's address filled in."""
    surefoot("init", path := folder / "kitchen.toml", *options)
    task = tomlkit.parse(path.read_text())
    task["robot"].pop("port", None)
    for name, settings in tomlkit.parse(sections).unwrap().items():
        task[name].update(settings)
    if not options:  # on a floor, where this person carries the robot
        task.setdefault("learning", {})["returns"] = False
    path.write_text(tomlkit.dumps(task))
    return path


def powered(brick):
    return any(motor.command.power and motor.running for motor in brick.motors)


def test_the_afternoon_with_an_nxt(tmp_path):
    with (
        live_rig(built_in("paper")) as (brick, stage, sections),
        serving(task := unboxed(tmp_path, sections), tmp_path) as daemon,
        browsing(daemon) as page,
    ):
        you = Visitor(page)
        you.sees("#status", "Ready")
        assert "other" in surefoot("doctor", task, status=1).stdout  # the daemon has the robot
        calibration = calibrate(you, stage, tmp_path)
        left, right, *_ = map(float, daemon.get("floor.jpg").headers["X-Extent"].split())
        width = str(right - left)
        expect(page.locator("#backdrop")).to_have_attribute("width", width)

        def here(x, y):
            return calibration.locate(stage.camera.project(np.array([(x, y, 0.0)])))[0].tolist()

        for tool, stroke in (
            ("Bounds", [(0.3, 0.3), (1.6, 1.1)]),
            ("Goal", [(1.05, 0.32), (1.5, 1.08)]),
            ("Start", [(0.85, 0.7), (1.1, 0.7)]),
        ):
            if you.button(tool).get_attribute("aria-pressed") != "true":
                you.press(tool)
            you.drag(*(here(*place) for place in stroke))
            expect(you.button(tool)).to_have_attribute("aria-pressed", "false")
        you.sees("#course-note", "Saved")
        you.press("Check everything")
        expect(page.locator("#findings li")).to_have_count(7)
        expect(page.locator("#findings .failed")).to_have_count(0)

        stage.clear_floor()
        you.press("Find terrains")
        you.press("Repaint")
        you.drag(here(1.4, 0.5))
        you.drag(here(0.35, 0.35), here(0.6, 0.55))
        until(lambda: "edits" in tomlkit.parse(task.read_text()).get("terrain", {}))
        you.photograph("setup")

        start = on_stage(stage, calibration, daemon.call("GET", "task")["course"]["start"])
        assert math.dist(start[:2], (0.85, 0.7)) < 0.02
        run_two_episodes(you, daemon, stage, brick, start)
        drive_by_hand(you, stage, brick)
        replay_and_export(you, tmp_path)

        surefoot("calibrate", task, "--afresh", "--distance", 1.02 * apart(calibration), input="\n")
        daemon.call("POST", "start")
        assert "earlier calibration" in daemon.idle()["error"]
        you.open_tab("Set up")
        you.press("Keep it")
        you.sees("#course-note", "Saved")


def apart(calibration):
    return math.dist(calibration.markers[1][0], calibration.markers[2][0])


def calibrate(you, stage, folder):
    """By clicks first, and then by the markers."""
    you.press("Click four corners")
    expect(you.page.locator("#stage")).to_be_visible()
    corners = np.array([(0.3, 0.3, 0), (1.5, 0.3, 0), (1.5, 1.1, 0), (0.3, 1.1, 0)])
    for x, y in stage.camera.project(corners).tolist():
        you.drag((x + 0.5, -y - 0.5))
    for name, size in (("width", 1.2), ("depth", 0.8), ("camera_height", stage.camera.position[2])):
        you.page.fill(f"[name={name}]", f"{size:.2f}")
    you.photograph("corners")
    you.press("Calibrate")
    you.sees("#calibration", "Calibrated")
    clicked = load_calibration(path := folder / "calibration.toml")
    middle = clicked.locate(stage.camera.project(np.array([(0.9, 0.7, 0.0)])))
    assert middle[0] == pytest.approx((0.6, 0.4), abs=0.015)
    you.press("Calibrate from markers")
    return until(lambda: (found := load_calibration(path)).markers and found)


def run_two_episodes(you, daemon, stage, brick, start):
    def clear_floor():
        you.sees("#request", "Take the robot off")
        stage.clear_floor()
        you.press("Done, carry on")

    def put_back():
        you.sees("#request", "Put the robot")
        stage.place_robot(start)
        you.press("The robot is back at the start")
        until(lambda: powered(brick), 0.005)

    you.open_tab("Run")
    you.page.fill("[name=episodes]", "2")
    you.press("Start")
    clear_floor()
    put_back()
    you.sees("#figures", "1 of 2")
    you.photograph("running")
    put_back()
    you.press("Pause")
    you.sees("#trouble", "Paused")
    you.press("Discard last episode")
    expect(you.page.locator("#curve rect")).to_have_count(1)
    you.sees("#trouble", "Paused")
    daemon.call("POST", "ready", {"request": daemon.open_request("nobody is holding")})
    put_back()
    you.page.keyboard.press("Escape")
    you.sees("#status", "Stopped")
    assert all(motor.command.mode == 0 for motor in brick.motors)
    you.press("Resume")
    you.sees("#request", "re-armed")
    you.press("Done, carry on")
    clear_floor()
    put_back()
    you.page.get_by_label("Value").check()
    you.sees("#run-name", "finished")
    expect(you.page.locator("#values")).to_be_visible()
    you.page.get_by_label("Value").uncheck()
    you.page.get_by_label("As learned").check()
    you.sees("#learned-key", "Ground A: a straight move goes")
    expect(you.page.locator("#learned")).to_be_visible()
    expect(you.page.locator("#curve rect")).to_have_count(2)
    assert you.page.locator("#model path").count() >= 6
    assert daemon.idle()["error"] is None
    you.photograph("finished")


def drive_by_hand(you, stage, brick):
    you.open_tab("Drive")
    before = stage.body.true_pose()
    expect(you.button("Backwards")).to_be_enabled()
    you.button("Left").hover()  # which no other button may cover
    you.page.keyboard.down("ArrowDown")
    until(lambda: math.dist(stage.body.true_pose()[:2], before[:2]) > 0.05)
    you.page.keyboard.up("ArrowDown")
    you.sees("#status", "Ready")
    assert not powered(brick)
    you.photograph("drive")


def replay_and_export(you, folder):
    history = open_run(folder / "runs/kitchen-001").history()
    assert history.goals == 2
    you.page.set_viewport_size({"width": 390, "height": 640})
    you.open_tab("Past runs")
    you.page.locator("#round").fill("0")
    you.sees("#round-label", "Episode 1 reached the goal")
    you.page.locator("#scrub").fill("1")
    x, y, _ = history.paths[0][1]
    assert f"translate({x} {-y})" in you.page.locator("#track .robot").get_attribute("transform")
    with you.page.expect_download() as download:
        you.press("Export CSV")
    rows = list(csv.DictReader(download.value.path().read_text().splitlines()))
    assert [row["end"] for row in rows if row["end"]] == ["goal", "goal"]
    you.page.mouse.wheel(0, 5000)
    expect(you.button("STOP")).to_be_in_viewport(ratio=1)
    assert you.page.evaluate("document.documentElement.scrollWidth") == 390


def test_a_tracked_robot_is_shown_a_step_from_a_phone_and_then_tries_it(tmp_path):
    task = climb_task(0.07)
    robot = task.robot.model_copy(update={"mqtt": BrokerSection(port=free_port())})
    with (
        live_rig(task.model_copy(update={"robot": robot})) as (_, stage, sections),
        serving(unboxed(tmp_path, sections, "--climb", 0.07), tmp_path) as daemon,
        browsing(daemon, 390, 780, has_touch=True) as page,
    ):
        you = Visitor(page)

        def put_back():
            while True:
                you.sees("#request", "the robot")
                request = daemon.call("GET", "state")["request"]
                if placing := request and "Put the robot" in request["text"]:
                    stage.place_robot(task.start, "away" in request["text"])
                if request:
                    you.sees("#request", request["text"])
                    page.locator("#ready").tap()
                if placing:
                    return

        you.sees("#status", "Ready")
        you.press("Calibrate from markers")
        you.sees("#calibration", "Calibrated")
        you.open_tab("Drive")
        you.press("Record a take")
        put_back()
        you.button("Flippers forward").hover()
        expect(you.button("Flippers forward")).to_be_enabled()
        page.mouse.down()
        until(lambda: stage.body.truth().flipper < 0.8)
        page.mouse.up()
        daemon.state_when(lambda state: state["reading"]["time"] > 4)
        you.photograph("play")
        you.press("End the take")
        you.sees("#takes", "so far: 1")
        assert stage.body.truth().flipper > 0

        you.open_tab("Run")
        expect(page.get_by_label("Learn from kitchen-001.csv")).to_be_checked()
        you.press("Start")
        put_back()
        expect(page.locator("#plan [aria-current]")).to_be_visible()
        until(lambda: b'"move"' in (tmp_path / "runs/kitchen-001/record.jsonl").read_bytes())
        you.photograph("climbing")
        you.button("STOP").tap()
        you.sees("#status", "Stopped")
        assert "re-arm" in daemon.call("POST", "drive", {"speed": 1}, status=409)["error"]
        you.press("Re-arm")
        you.sees("#status", "Ready")
