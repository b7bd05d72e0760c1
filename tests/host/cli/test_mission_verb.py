import json
import signal
import subprocess

import pytest

from support.commands import COMMAND, in_process, surefoot
from support.missions import built_in, save_low_skill
from support.programs import running, wait_until
from surefoot.errors import InputError
from surefoot.mission.app.experiment import MissionExperiment
from surefoot.mission.app.page import MissionView
from surefoot.mission.app.run import MissionRun
from surefoot.mission.app.task import MissionTask
from surefoot.runs.run import open_run
from surefoot.settings.loading import validate
from surefoot.tasks.task import built_in_files

ON_A_STEP = """
[course]
bounds = { box = [0.3, 0.3, 4.2, 2.7] }
goal = { circle = [3.5, 1.5, 0.3] }
start = [1.0, 1.5, 0.0]

[[obstacles]]
x = 2.3
y = 1.5
rise = 0.08
"""


def test_it_learns_through_a_kill(tmp_path):
    (task := tmp_path / "task.toml").write_text(ON_A_STEP)
    run = tmp_path / "run"
    command = (*COMMAND, "mission", task, "--crossings", "2", "--no-returns", "--out", run)
    with running(*command, stderr=subprocess.DEVNULL) as process:
        trials = run / "climb-1" / "record.jsonl"
        wait_until(lambda: trials.exists() and b'"finish"' in trials.read_bytes(), 200)
        assert "another process" in surefoot("resume", run, status=2).stderr
        assert not (run / "report.html").exists()
        process.send_signal(signal.SIGKILL)
    in_process("report", run / "climb-1")  # which must not pass for the end of its learning
    result = json.loads(in_process("resume", run, "--json").stdout)
    assert result["reached"]
    assert [each["route"] for each in result["crossings"]] == [["climb 1"]] * 2
    assert [each["learned"] for each in result["practice"]] == [True]
    assert "2 of 2" in (run / "report.html").read_text(encoding="utf-8")


def test_a_blocked_mission_is_finished_for_the_verb_and_for_the_page(tmp_path):
    (task := tmp_path / "task.toml").write_text(ON_A_STEP)
    result = in_process("mission", task, "--no-climbing", "--out", tmp_path / "run", "--json")
    assert json.loads(result.stdout)["blocked"]
    assert MissionView(open_run(tmp_path / "run")).summary()["finished"]


def checked(table, tmp_path):
    task = validate(MissionTask, table, "the task")
    return MissionExperiment(MissionRun.new(tmp_path / "run", "mission", task, 0), None)


def test_every_built_in_course_can_be_crossed(tmp_path):
    for name in built_in_files("mission"):
        assert checked(built_in(name), tmp_path)


@pytest.mark.parametrize(
    ("section", "change", "words"),
    [
        ("course", {"start": [2.9, 3, 0]}, "does not fit at the start"),
        ("course", {"goal": {"circle": [2.8, 3, 0.1]}}, "does not fit at the goal"),
        ("radio", {"dropout": {"circle": [6.2, 1.2, 0.5]}}, "goal is in a dropout zone"),
        ("radio", {"retrace": 17}, "radio.retrace"),
        ("climbing", {"highest_drop": 0.1}, "drives off nothing over 0.10 m"),
        ("climbing", {"skills": ["missing.json"]}, "cannot read"),
        ("robot", {"kind": "nxt"}, 'needs a robot with kind = "tracked"'),
        ("robot", {"actions": {"climb 1": [0.1, 0.1]}}, "rename it"),
        ("learning", {"agent": "rmax"}, "learning.agent"),
    ],
)
def test_mistakes_are_named_before_anything_is_written(tmp_path, section, change, words):
    table = built_in("high-wall")
    table[section] = table.get(section, {}) | change
    with pytest.raises(InputError, match=words):
        checked(table, tmp_path)
    assert not (tmp_path / "run").exists()


def test_a_skill_that_folds_the_flippers_right_under_is_refused(tmp_path):
    skill = save_low_skill(tmp_path / "skill.json")
    skill.write_text(skill.read_text().replace('"target": 0.9', '"target": -3.0'))
    with pytest.raises(InputError, match="safely be raised"):
        checked(built_in("high-wall") | {"climbing": {"skills": [skill]}}, tmp_path)


def test_another_robots_skill_is_refused(tmp_path):
    skills = [save_low_skill(tmp_path / "skill.json")]
    table = {"climbing": {"skills": skills}, "robot": {"body": {"flipper_length": 0.2}}}
    with pytest.raises(InputError, match=r"another body\.flipper_length"):
        checked(built_in("high-wall") | table, tmp_path)
