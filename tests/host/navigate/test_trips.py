"""Returns and goes, judged by where the simulated robot truly is."""

import csv
import dataclasses
import json
import math
import shutil
import tomllib
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest

from support.commands import in_process
from support.yard import YARD
from surefoot.daemon.run_routes import csv_of
from surefoot.errors import NeedsPersonError
from surefoot.geometry import Displacement, Pose, apply_outcome
from surefoot.navigate import Course, Navigator
from surefoot.navigate.app.experiment import FloorExperiment
from surefoot.navigate.app.run import NavigateRun
from surefoot.navigate.app.simulated import simulated_floor_rig
from surefoot.navigate.app.task import NavigateTask
from surefoot.navigate.episodes import Arrival, Ended, Started, Stepped
from surefoot.navigate.trips import TripEnded, Trips, TripStarted, TripStepped
from surefoot.runs.console import Console, DiscardWanted, Person
from surefoot.runs.run import open_run


class Yard(Console):
    """A run with a real person's part. `happen` is told of each event and request."""

    def __init__(self, folder, **learning):
        self.task = NavigateTask(**tomllib.loads(YARD), learning=learning)
        self.rig, self.stage = simulated_floor_rig(self.task, 0)
        self.run, self.log = NavigateRun.new(folder, "yard", self.task, 0), []
        self.happen = lambda what: None
        self.stage.place_robot(self.task.course.start)

    def show(self, event):
        self.log.append(event)
        if isinstance(event, Started):
            x, y, heading = self.stage.body.true_pose()
            assert math.dist((x, y), (-0.25, 0)) < 0.065
            assert math.cos(heading) > math.cos(0.3)
        self.happen(event)

    def ask(self, request):
        if self.unattended:
            raise NeedsPersonError(request)
        self.log.append(request)
        self.happen(request)
        if request.startswith("Take the robot off"):
            self.stage.clear_floor()
        elif request.startswith("Put the robot"):
            self.stage.place_robot(self.task.course.start)

    def drive(self, *, unattended=False):
        """Return the first word of each request, and the kind of each event but the steps."""
        self.unattended, self.log = unattended, []
        person = Person(self.rig.robot, self)
        rig = dataclasses.replace(self.rig, operator=person, restore=lambda pose: None)
        with rig.robot:
            rig.robot.rearm()
            FloorExperiment(self.run).carry_on(rig, self)
        told = [one for one in self.log if not isinstance(one, Stepped)]
        return [one.split()[0] if isinstance(one, str) else type(one) for one in told]


EPISODE, RETURN = [Started, Ended], [TripStarted, TripEnded]


def test_a_whole_run_finishes_with_nobody_there(tmp_path):
    yard = Yard(tmp_path, episodes=3)
    began = yard.rig.clock.now()
    assert yard.drive(unattended=True) == EPISODE + (RETURN + EPISODE) * 2
    run = open_run(tmp_path)
    summary, rows = run.summary(), list(csv.DictReader(csv_of(run).splitlines()))
    assert [one["end"] for one in summary["episodes"] + summary["returns"]] == ["goal"] * 5
    assert summary["carries"] == 0
    assert summary["robot_seconds"] == pytest.approx(yard.rig.clock.now() - began, rel=0.15)
    for trip, drives in (("", summary["episodes"]), ("return", summary["returns"])):
        own = [row for row in rows if row["trip"] == trip]
        assert len(own) == sum(one["steps"] for one in drives)
        assert all(bool(row["episode"]) != bool(trip) for row in own)
    assert not any("backwards" in row["action"] for row in rows if not row["trip"])
    assert len(run.history().learned_steps) == len(rows)


def test_after_a_stop_or_a_discard_it_drives_back_only_once_it_has_asked(tmp_path):
    def stop_on_the_way(event):
        if isinstance(event, TripStepped):
            raise KeyboardInterrupt

    def fall_and_discard(what):
        if isinstance(what, Ended) and what.episode == 1 and not discarded:
            yard.stage.body.place(0.45, 0, 0)  # between the yard and the island
        elif str(what).startswith("Put") and not discarded:
            discarded.append(yard.stage.body.place(0.1, 0.1, 2))
            raise DiscardWanted

    yard, discarded = Yard(tmp_path, episodes=3), []
    yard.happen = stop_on_the_way
    with suppress(KeyboardInterrupt):
        yard.drive()
    yard.happen = fall_and_discard
    log = yard.drive()
    assert log[:6] == ["Step", *RETURN, *EPISODE, "Put"]
    assert log[7:] == ["Step", *(RETURN + EPISODE) * 2]
    assert [one["end"] for one in yard.run.summary()["returns"]] == [None, "goal", "goal", "goal"]


def test_a_robot_with_no_way_back_stays_still_and_is_carried(tmp_path):
    yard = Yard(tmp_path, episodes=2)
    yard.happen = lambda event: isinstance(event, Ended) and yard.stage.body.place(0.6, 0, 0)
    assert yard.drive() == ["Take", "Put", *EPISODE, *RETURN, "Put", *EPISODE]
    summary = yard.run.summary()
    assert [(one["end"], one["steps"]) for one in summary["returns"]] == [("unsure", 0)]
    assert summary["carries"] == 1


def test_a_trip_stops_when_its_chance_collapses():
    class Slide:
        def step(self, action):
            return Arrival(Pose(0.9, 0.5, 0), False, indirect=True)

    x = np.indices((50, 50))[1] * 0.02
    moves = {"on": (0.05, 0, 0), "left": (0, 0, 0.4), "right": (0, 0, -0.4)}
    navigator = Navigator(Course(0 * x.astype(int), abs(x - 0.7) > 0.1, x < 0.1, 0.02), moves)
    here = Pose(0.4, 0.5, 3)
    for action in [*moves] * 8:
        navigator.observe(here, action, apply_outcome(here, Displacement(*moves[action])))
    (started,), *_, (ended,) = Trips(navigator, Slide(), 0.05, 9).run(0, "go", here, (0.2, 0.5))
    assert started.chance > 0.9
    assert ended == TripEnded(0, "unsure", 1)


def test_a_run_by_the_papers_protocol_is_refused_sent_and_evaluated(tmp_path):
    (task := tmp_path / "yard.toml").write_text(YARD)
    run, told = tmp_path / "run", ("--episodes", 2, "--no-returns", "--json")
    result = json.loads(in_process("navigate", task, "--out", run, *told).stdout)
    assert (result["carries"], result["returns"]) == (1, [])
    history = open_run(run).history()
    assert {step.action for step in history.learned_steps} == {"left", "forward", "right"}

    record = (run / "record.jsonl").read_bytes()
    for place, words in (("0.6", "no safe way"), ("-9", "may not stand"), ("nan", "an x and a y")):
        assert words in in_process("go", run, "--to", 0, 0, "--to", place, 0, status=2).stderr
    assert (run / "record.jsonl").read_bytes() == record

    done = in_process("go", run, "--to", -0.1, 0, "--to", -0.3, -0.15, "--frozen", "--json")
    result, after = json.loads(done.stdout), open_run(run).history()
    assert done.stderr.index("chance of arriving") < done.stderr.index("Go to")
    assert result["reached"]
    assert math.dist(result["pose"][:2], (-0.3, -0.15)) < 0.06
    assert after.trips[0].path[0] == pytest.approx(history.pose, abs=0.01)
    assert after.learned_steps == history.learned_steps

    in_process("go", run, "--to", -0.4, 0.1)
    assert len(open_run(run).history().learned_steps) > len(history.learned_steps)
    frozen = Yard(tmp_path / "frozen", episodes=2, earlier=run, frozen=True)
    frozen.drive()
    assert (frozen.run.history().goals, frozen.run.history().learned_steps) == (2, [])


def test_a_run_from_before_returns_keeps_its_protocol(tmp_path):
    old = shutil.copytree(Path(__file__).parents[2] / "formats/1/navigate", tmp_path / "old")
    run = open_run(old)
    assert not run.manifest.task.combinations()
    assert not run.manifest.task.learning.drives_back
    assert (run.summary()["carries"], run.summary()["robot_seconds"] > 0) == (1, True)
