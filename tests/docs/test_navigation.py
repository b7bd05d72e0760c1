"""tasks.md, navigation.md and python.md."""

import json
import math
import tomllib
from pathlib import Path

import pytest

from docs.pages import commands, names, spans, table, tries
from docs.records import events
from docs.terminal import check_output, enter, verb
from surefoot.navigate.agents import AGENTS


@tries(task="tasks.md toml 1", block="tasks.md sh 1")
def test_the_whole_task_is_driven_and_its_result_has_the_keys_listed(task, block):
    Path("task.toml").write_text(task)
    (navigate,) = commands(block)
    result = json.loads(enter(f"{navigate} --json"))
    (episode,) = result["episodes"]
    *middle, radius = tomllib.loads(task)["course"]["goal"]["circle"]
    assert episode["end"] == "goal"
    assert math.dist(events(result["run"], "step")[-1]["next_pose"][:2], middle) < radius + 0.003
    listed = spans(dict(table("navigation.md", "`--no-returns`"))["`--json`"])
    assert set(listed) == {*result, *episode, "goal", "out", "limit"}


@tries(block="navigation.md sh 2", shown="navigation.md output 2")
def test_the_robot_goes_where_it_is_sent(block, shown):
    verb("navigate", "--episodes", 1)
    enter(*commands(block), shown=shown)
    assert math.dist(events("runs/paper-001", "trip_step")[-1]["next_pose"][:2], (1.1, 0.3)) < 0.06


def test_the_agents_are_listed():
    assert tuple(names("navigation.md", "`rmax`")) == tuple(AGENTS.built_in)


@tries(program="python.md python 1", shown="python.md output 1")
def test_the_loop_ends_in_the_goal_and_the_values_rise_toward_it(program, shown, capsys):
    exec(program, made := {})
    check_output(shown, capsys.readouterr().out)
    x, y, _ = made["pose"]
    assert made["course"].goal[int(y * 100), int(x * 100)]
    facing_it = made["values"][0, 60]
    assert facing_it[30] < facing_it[100] < facing_it[150] == 1


@pytest.mark.parametrize("module", names("python.md", "`surefoot.navigate`"))
def test_the_modules_that_are_listed_exist(module):
    __import__(module)
