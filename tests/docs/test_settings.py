"""The tables of task files against what is read from a file that says as little as it can."""

import math
import re
import tomllib

import pytest

from docs.pages import PAGES, TEXTS, names, spans, tables
from docs.terminal import verb
from surefoot.climb.app.task import ClimbTask
from surefoot.mission.app.task import MissionTask
from surefoot.navigate.app.task import NavigateTask
from surefoot.robots.tracked.board.settings import BoardFile
from surefoot.robots.tracked.settings import TrackedSetupTask
from surefoot.tasks.task import built_in_files

BOX = {"box": [0, 0, 1, 1]}
COURSE = {"course": {"bounds": BOX, "goal": BOX, "start": [0.5, 0.5, 0]}}
NAVIGATE = NavigateTask, COURSE | {"camera": {}}
BY_POSE = NavigateTask, COURSE | {"robot": {"kind": "a:Rover"}, "pose": {"kind": "a:Mocap"}}
BY_ROS = NavigateTask, COURSE | {"robot": {"kind": "ros2"}, "pose": {"kind": "ros2"}}
CLIMB = ClimbTask, {"obstacle": {"rise": 0.1}}
MISSION = MissionTask, COURSE
TRACKED = TrackedSetupTask, {"ground": {"stairs": [{"x": 1, "rise": 0.1}]}}
BY_WIFI = TrackedSetupTask, {"robot": {"mqtt": {}}}

# For each table with a column of defaults, in the page's order: the task, and the place in it.
TABLES = {
    "tasks.md": [
        (NAVIGATE, "course"),
        (NAVIGATE, "terrain"),
        (NAVIGATE, "learning"),
        (NAVIGATE, "robot"),
        (TRACKED, "robot"),
        (NAVIGATE, "robot.marker"),
        (NAVIGATE, "camera"),
        (BY_POSE, "pose"),
        (NAVIGATE, "simulation.floor"),
    ],
    "kits.md": [((NavigateTask, COURSE | {"robot": {"kind": "differential"}}), "robot.body")],
    "ros2.md": [(BY_ROS, "robot"), (BY_ROS, "pose")],
    "climbing.md": [(CLIMB, "")],
    "mission.md": [(MISSION, ""), (MISSION, "")],
    "tracked.md": [
        (BY_WIFI, "robot.mqtt"),
        (TRACKED, "robot.limits"),
        (TRACKED, "robot.body"),
        (TRACKED, "robot.noise"),
        (TRACKED, "ground.stairs"),
    ],
}
# These follow from other settings, so the tables give them in words.
DERIVED = {
    "climbing.md": {"obstacle.gap", "learning.trials", "robot"},
    "mission.md": {"climbing.highest_drop", "robot.actions", "robot.marker.size"},
    "tasks.md": {"body", "slip", "scatter", "veer", "sticking", "friction"},
}
PI = {"−π": -math.pi, "1.5π": 1.5 * math.pi}  # noqa: RUF001


def look_up(settings, path):
    """A list of tables stands for its first."""
    for key in filter(None, path.split(".")):
        settings = (settings[0] if isinstance(settings, list) else settings)[key]
    return settings


def is_given(settings, path):
    try:
        look_up(settings, path)
    except KeyError:
        return False
    return True


def keys_in(cell):
    """In "`a.b`, `c`", the second is `a.c`."""
    first, *others = (name.strip("[]") for name in spans(cell))
    return [first, *(re.sub(r"\w+$", name, first) for name in others)]


def agrees(shown, default):
    if shown == "none":
        return default in (None, [], {})
    if shown in PI:
        return default == PI[shown]
    value = tomllib.loads(f"value = {shown.strip('`')}")["value"]
    is_long = isinstance(default, float) and len(str(default)) > 10
    return value == (round(default, len(shown.partition(".")[2])) if is_long else default)


@pytest.mark.parametrize("page", [page for page in PAGES if page != "terrain.md"])
def test_each_default_is_as_the_table_says(page):
    with_defaults = [rows[1:] for rows in tables(page) if rows[0][1] == "Default"]
    for rows, ((kind, given), place) in zip(with_defaults, TABLES.get(page, []), strict=True):
        settings = look_up(kind.model_validate(given).model_dump(mode="json"), place)
        for cell, defaults, *_ in rows:
            values = {key: look_up(settings, key) for key in keys_in(cell)}
            if values.keys() & DERIVED.get(page, set()):
                continue
            for key, shown in zip(values, re.split(r", (?![^\[]*\])", defaults), strict=True):
                required = is_given(given, f"{place}.{key}")
                assert shown == "required" if required else agrees(shown, values[key]), key


@pytest.mark.parametrize(
    "kind", [NavigateTask, ClimbTask, MissionTask, TrackedSetupTask, BoardFile]
)
def test_every_key_is_explained(kind):
    code = " ".join(span for text in TEXTS.values() for span in spans(text))
    if kind is BoardFile:  # whose example explains the wiring
        code += verb("flash", "--example", "esp32").stdout
    schema = kind.model_json_schema()
    keys = {
        key for each in (schema, *schema["$defs"].values()) for key in each.get("properties", ())
    }
    assert keys <= set(re.findall(r"\w+", code))


def test_the_built_in_tasks_are_listed():
    assert set(names("tasks.md", "`ledge`")) == set(built_in_files("navigate"))
    assert set(names("mission.md", "`upstairs`")) == set(built_in_files("mission"))
