"""Simulated missions for tests and benchmarks, with a judge who sees the truth."""

import math
import tomllib
from dataclasses import dataclass, field
from functools import partial

from support.climbing import climb_task
from surefoot.climb.app.skill import SkillFile
from surefoot.climb.trials import Checked, Manoeuvre, Move
from surefoot.geometry import wrap_angle
from surefoot.mission.app.experiment import MissionExperiment
from surefoot.mission.app.run import MissionRun
from surefoot.mission.app.simulated import practise, simulated_mission_rig
from surefoot.mission.app.task import MissionTask
from surefoot.navigate.episodes import Stepped
from surefoot.runs.console import Console
from surefoot.settings.loading import validate
from surefoot.tasks.task import built_in_files


def built_in(name):
    return tomllib.loads(built_in_files("mission")[name].read_text())


def save_low_skill(path):
    """Stand in for a skill that an earlier run learned at a step of 0.12 m."""
    manoeuvre = Manoeuvre(False, (Move("flipper", 0.9), Move("travel", 1.15)))
    SkillFile.of(climb_task(0.12), manoeuvre, True, [Checked("climbed", 4.7)] * 20).save(path)
    return path


@dataclass
class Judge(Console):
    run: MissionRun
    simulator: object
    pose_errors: list = field(default_factory=list)  # metres, after each step
    tilts: list = field(default_factory=list)  # radians, after each step
    askew: dict = field(default_factory=dict)  # radians at the start of each climb, by its name
    _heading: float = 0.0

    def show(self, event):
        truth = self.simulator.truth()
        if isinstance(event, Stepped):
            self.pose_errors.append(math.dist(event.next_pose[:2], truth[:2]))
            self.tilts.append(math.hypot(truth.pitch, truth.roll))
            if event.action.startswith("climb"):
                way_up = self.run.manifest.task.obstacles[int(event.action.split()[1]) - 1].heading
                error = wrap_angle(2 * (self._heading - way_up)) / 2
                self.askew.setdefault(event.action, []).append(abs(error))
        self._heading = truth.heading

    @property
    def summary(self):
        return self.run.summary()

    @property
    def crossings(self):
        return self.summary["crossings"]


def cross(table, folder, seed=0, crossings=None, **climbing):
    """Run the mission that a table describes, and return its judge.

    The robot is carried back, unless the table says otherwise.
    """
    table = table | {"learning": {"returns": False} | table.get("learning", {})}
    table = table | {"climbing": table.get("climbing", {}) | climbing}
    if crossings:
        table["learning"] = table["learning"] | {"episodes": crossings}
    task = validate(MissionTask, table, "the task")
    run = MissionRun.new(folder, "mission", task, seed)
    mission = MissionExperiment(run, partial(practise, task))
    rig, stage = simulated_mission_rig(task, seed)
    with rig.robot:
        mission.carry_on(rig, judge := Judge(run, stage.body))
    return judge
