"""The course on the page is the one that runs: across calibrations, refusals and devices."""

import numpy as np
import pytest
from playwright.sync_api import expect

from support.daemon import browsing, serving, until
from support.live_rig import live_rig
from support.rigs import built_in
from support.visitor import Visitor

COURSE = """
[course]
bounds = { box = [0.1, 0.1, 1.2, 0.8] }
forbidden = [
    { circle = [0.6, 0.7, 0.05] },  # table leg
]
goal = { box = [1.0, 0.1, 1.2, 0.8] }
start = [0.3, 0.4, 0.0]
resolution = 0.01
[terrain]
edits = [{ area = { box = [0.7, 0.2, 0.9, 0.4] } }]  # polished
"""
PARTS = {"bounds", "forbidden", "goal", "start", "edits"}


class Lab:
    def __init__(self, daemon, stage, path, sections):
        self.daemon, self.stage, self.path, self.sections = daemon, stage, path, sections

    def calibrate(self, left):
        """Take coordinates whose origin is so far along the floor."""
        corners = np.array([(left, 0.2, 0), (1.7, 0.2, 0), (1.7, 1.2, 0), (left, 1.2, 0)])
        pixels = self.stage.camera.project(corners).tolist()
        self.daemon.call("POST", "calibrate", {"pixels": pixels, "width": 1.7 - left, "depth": 1})

    def write(self, course=COURSE):
        self.calibrate(0.2)
        self.path.write_text(course + self.sections)

    def start_and_stop(self):
        self.daemon.call("POST", "rearm")
        self.daemon.call("POST", "start")
        self.daemon.open_request("Take the robot off")
        self.daemon.call("POST", "stop")
        self.daemon.idle()

    @property
    def task(self):
        return self.daemon.call("GET", "task")

    def flags(self, parts):
        until(lambda: set(self.task["stale"]) == parts)


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    path = tmp_path_factory.mktemp("lab") / "task.toml"
    with live_rig(built_in("paper")) as (_, stage, sections):
        path.write_text(sections)
        with serving(path, path.parent) as daemon:
            yield Lab(daemon, stage, path, sections)


def draw(you, tool, *places):
    expect(you.page.locator("#course .bounds")).to_be_visible()
    if you.button(tool).get_attribute("aria-pressed") != "true":
        you.press(tool)
    with you.page.expect_response(lambda response: response.request.method == "PUT"):
        you.drag(*places)


def undo(you, card):
    you.page.locator(f"#undo-{card}").click()


def test_each_part_stays_flagged_until_it_is_redrawn_or_kept(lab):
    lab.write()
    with browsing(lab.daemon) as page:
        (you := Visitor(page)).open_tab("Set up")
        draw(you, "Goal", (0.95, 0.2), (1.15, 0.7))
        lab.calibrate(0.45)
        you.sees("#course-note", "earlier calibration")
        undo(you, "course")
        until(lambda: lab.task["course"]["goal"] == [{"box": [1.0, 0.1, 1.2, 0.8]}])
        lab.flags(PARTS)
        draw(you, "Bounds", (0.05, 0.05), (1.22, 0.9))
        lab.flags(PARTS - {"bounds"})
        undo(you, "course")
        lab.flags(PARTS)
        draw(you, "Bounds", (0.05, 0.05), (1.22, 0.9))
        draw(you, "Keep out", (0.5, 0.1), (0.6, 0.2))
        expect(page.locator("#course .forbidden.unchecked")).to_have_count(2)
        you.sees("#course-note", "orange: keep-outs, goal, start, terrain corrections.")
        you.photograph("recalibrated")
        you.press("Remove keep-outs")
        lab.flags(PARTS - {"bounds", "forbidden"})
        undo(you, "course")
        lab.flags(PARTS - {"bounds"})

        you.open_tab("Run")
        you.sees("#status", "Not ready")
        expect(you.button("Start")).to_be_disabled()
        you.photograph("not-ready")
        lab.daemon.call("POST", "start")
        assert "forbidden, goal, start, edits" in lab.daemon.idle()["error"]
        you.open_tab("Set up")
        you.sees("#trouble", "earlier calibration")
        you.press("Keep it")
        you.sees("#course-note", "Saved")
    assert (lab.task["stale"], len(lab.task["edits"])) == ({}, 1)
    assert "# table leg" in lab.path.read_text()


def test_a_wall_is_saved_unless_the_body_would_touch_it_at_the_start(lab):
    lab.write()
    with browsing(lab.daemon) as page:
        (you := Visitor(page)).open_tab("Set up")
        draw(you, "Wall", (0.36, 0.3), (0.4, 0.5))  # clear of the marker, but not of the nose
        you.sees("#toast", "That wall was not added")
        draw(you, "Wall", (-0.05, -0.05), (0.5, 0.05))
        expect(page.locator("#course .walls:not(.unsaved)")).to_have_count(1)
        you.photograph("wall")
    assert lab.task["course"]["walls"][0]["box"] == pytest.approx(
        [-0.05, -0.05, 0.5, 0.05], abs=0.01
    )


def test_what_is_refused_is_not_on_show_for_a_run_and_undo_takes_only_your_own(lab):
    lab.write()
    with browsing(lab.daemon) as page:
        (you := Visitor(page)).open_tab("Set up")
        draw(you, "Keep out", (0.2, 0.3), (0.4, 0.5))  # over the start
        you.sees("#toast", "not added: the start is on forbidden ground")
        draw(you, "Keep out", (0.5, 0.1), (0.6, 0.2))
        you.press("Find terrains")
        expect(page.locator("#terrain")).to_be_visible()
        draw(you, "Paint new", (0.2, 0.6), (0.4, 0.7))
        draw(you, "Goal", (1.3, 0.3), (1.4, 0.5))  # outside the bounds
        you.sees("#course-note", "Not saved")
        you.photograph("unsaved")
        you.open_tab("Run")
        you.sees("#trouble", "not saved")
        expect(page.locator("#course .goal")).to_have_attribute(
            "points", "1,-0.1 1.2,-0.1 1.2,-0.8 1,-0.8"
        )
        expect(page.locator("#course .forbidden")).to_have_count(2)
        you.photograph("unsaved-run")
        course, edits = lab.task["course"], lab.task["edits"]
        leg, _ = course["forbidden"]

        # Somebody at another device adds to both lists.
        theirs = {"box": [0.8, 0.6, 0.9, 0.7]}
        lab.daemon.call("PUT", "course", course | {"forbidden": [*course["forbidden"], theirs]})
        lab.daemon.call("PUT", "terrain/edits", [*edits, {"area": theirs}])
        you.open_tab("Set up")
        undo(you, "course")
        you.sees("#course-note", "Saved")
        undo(you, "course")
        until(lambda: lab.task["course"]["forbidden"] == [leg, theirs])
        undo(you, "terrain")
        until(lambda: lab.task["edits"] == [edits[0], {"area": [theirs]}])

        draw(you, "Start", (0.3, 0.2), (0.5, 0.2))
        lab.daemon.call("PUT", "course", lab.task["course"] | {"start": [0.2, 0.2, 1]})
        undo(you, "course")
        you.sees("#toast", "changed elsewhere")
        assert lab.task["course"]["start"] == [0.2, 0.2, 1]


def test_the_last_runs_course_gives_way_to_the_one_that_would_now_run(lab):
    lab.write()
    lab.start_and_stop()
    with browsing(lab.daemon) as page:
        Visitor(page).sees("#run-name", "stopped")
        lab.daemon.call("PUT", "course", lab.task["course"] | {"forbidden": []})
        expect(page.locator("#result")).to_be_hidden()
        expect(page.locator("#course .goal")).to_be_visible()
        expect(page.locator("#course .forbidden")).to_have_count(0)


def test_a_hand_written_course_that_has_run_is_flagged_though_its_calibration_is_deleted(lab):
    lab.write()
    lab.start_and_stop()
    lab.path.with_name("calibration.toml").unlink()
    lab.calibrate(0.45)
    assert set(lab.task["stale"]) == PARTS
