"""Whole missions in the simulator. Each test changes only the course."""

import copy
import json

import pytest

from support.missions import cross, save_low_skill
from surefoot.errors import InputError
from surefoot.mission.app.world import skill_for
from surefoot.robots.tracked import Option, Skill, Until
from surefoot.robots.tracked.settings import LimitsSection

PLATFORM = {
    "course": {
        "bounds": {"box": [0.3, 0.3, 5.8, 4.6]},
        "goal": {"circle": [5.1, 1.0, 0.3]},
        "start": [1.0, 1.0, 0.0],
    },
    "obstacles": [{"x": 2.4, "y": 1.4, "rise": 0.12, "width": 3.2, "landing": 1.5}],
}
OPEN_FLOOR = {"course": PLATFORM["course"]}
AT_ITS_END = {"goal": {"circle": [5.1, 3.4, 0.3]}, "start": [1.0, 3.4, 0.0]}
SAND = {"patches": [{"surface": "sand", "slip": 0.6, "area": {"box": [1.6, 2.9, 4.6, 5.0]}}]}


def platform(course=(), obstacle=(), **tables):
    table = copy.deepcopy(PLATFORM) | tables
    table["course"].update(course)
    table["obstacles"][0].update(obstacle)
    return table


@pytest.fixture
def go(tmp_path):
    skills = [save_low_skill(tmp_path / "skill.json")]

    def run(table, crossings, **climbing):
        judge = cross(table, tmp_path / "run", 0, crossings, **{"skills": skills} | climbing)
        assert max(judge.pose_errors, default=0) < 0.02, "on an obstacle as on the floor"
        assert max(judge.tilts, default=0) < 0.03, "it never stops against or over an edge"
        assert judge.summary["learning_trials"] == 0
        return judge

    return run


@pytest.mark.parametrize(
    ("table", "crossings", "climbs"),
    [
        pytest.param(platform(), 1, True, id="long detour"),
        pytest.param(platform(AT_ITS_END), 2, False, id="short detour"),
        pytest.param(platform(AT_ITS_END, simulation=SAND), 2, True, id="slippery detour"),
        pytest.param(platform(obstacle={"rise": 0.45}), 2, False, id="too high"),
    ],
)
def test_the_route_follows_the_course(go, table, crossings, climbs):
    last = go(table, crossings).crossings[-1]
    assert (last["end"], "climb 1" in last["route"]) == ("goal", climbs)


def test_it_learns_no_skill_for_a_short_detour(go):
    assert go(platform(AT_ITS_END), 2, skills=[]).summary["reached"]


def test_a_skill_serves_another_step_at_another_angle(go):
    course = {"goal": {"circle": [3.4, 3.4, 0.3]}, "start": [1.0, 1.0, -1.0]}
    step = {"x": 3.9, "y": 2.3, "heading": 2.0, "width": 1.8, "landing": 1.9}
    (crossing,) = go(platform(course, step), 1).crossings
    assert (crossing["end"], crossing["route"]) == ("goal", ["climb 1"])


def test_it_comes_down_a_flight_that_it_starts_on(go):
    course = {"start": [4.6, 1.4, 2.0], "goal": {"circle": [1.0, 1.4, 0.3]}}
    (crossing,) = go(platform(course, {"steps": 4, "landing": 2.4}), 1).crossings
    assert (crossing["end"], crossing["route"]) == ("goal", ["descend 1"])


@pytest.mark.parametrize(
    ("table", "route"), [(platform(), "climb 1"), (OPEN_FLOOR, "cross dropout")]
)
def test_a_dropout_zone_is_crossed_in_one_run(go, table, route):
    (crossing,) = go(table | {"radio": {"dropout": {"box": [1.9, -1, 4.2, 6]}}}, 1).crossings
    assert (crossing["end"], crossing["route"], crossing["mishaps"]) == ("goal", [route], [])


@pytest.mark.parametrize(
    ("retrace", "end", "mishap"), [(0, "out", "silent"), (3, "goal", "retraced")]
)
def test_an_unmarked_dropout_is_met_and_then_avoided(go, retrace, end, mishap):
    hole = {"simulation": {"dropout": {"circle": [3.2, 0.9, 0.35]}}, "radio": {"retrace": retrace}}
    first, *_, last = go(OPEN_FLOOR | hole, 3).crossings
    assert (first["end"], first["mishaps"][0]) == (end, mishap)
    assert (last["end"], last["mishaps"]) == ("goal", [])


def test_an_unmarked_dropout_at_the_only_step_is_climbed_beside(go):
    hole = {"dropout": {"circle": [2.7, 1.0, 0.3]}}
    first, second = go(platform(obstacle={"width": 9}, simulation=hole), 2).crossings
    assert (first["route"], first["mishaps"]) == (["climb 1"], ["silent"])
    assert (second["end"], second["route"][0]) == ("goal", "climb 1")


def test_it_backs_away_from_a_climb_that_failed_and_drives_round(go):
    icy = {"patches": [{"surface": "ice", "scatter": 0, "area": {"box": [1.7, -1, 2.4, 2.9]}}]}
    (crossing,) = go(platform(simulation=icy), 1).crossings
    assert (crossing["end"], crossing["mishaps"], set(crossing["route"])) == (
        "goal",
        [],
        {"climb 1"},
    )


def test_with_no_way_and_no_skill_it_does_not_set_out(go):
    judge = go(platform(obstacle={"width": 9, "rise": 0.2}), 1, trials=0)
    assert (judge.summary["blocked"], judge.crossings, judge.run.finished()) == (True, [], True)


def test_a_robot_slower_than_the_task_says_is_refused(go, monkeypatch):
    slow = LimitsSection(speed=0.1).for_executor()
    monkeypatch.setattr(LimitsSection, "for_executor", lambda _: slow)
    with pytest.raises(InputError, match=r"put `limits.speed = 0.1`"):
        go(platform(), 1)


def test_a_passage_that_fell_short_is_no_success_even_if_it_got_through(go, monkeypatch):
    def with_a_short_end(traversal, limits):
        too_far = Option(0.1, until=Until("distance", ">=", 1))
        return Skill.sequence([*skill_for(traversal, limits).steps, too_far])

    monkeypatch.setattr("surefoot.mission.app.world.skill_for", with_a_short_end)
    judge = go(platform(), 1)
    steps = [
        json.loads(line) for line in (judge.run.path / "record.jsonl").read_text().splitlines()
    ]
    assert [step["learned"] for step in steps if step.get("action") == "climb 1"] == [False]
    assert judge.summary["reached"]


@pytest.mark.parametrize(("landing", "end", "carries"), [(3.0, "goal", 0), (1.2, "unsure", 1)])
def test_it_returns_down_a_step_but_not_up_a_far_edge(tmp_path, landing, end, carries):
    table = {
        "course": {
            "bounds": {"box": [0.3, 0.3, 4.8, 2.7]},
            "goal": {"circle": [4.3, 1.5, 0.3]},
            "start": [1.0, 1.5, 0],
        },
        "obstacles": [{"x": 2.3, "y": 1.5, "rise": 0.12, "width": 4, "landing": landing}],
        "learning": {"returns": True},
    }
    judge = cross(table, tmp_path / "run", 0, 2, skills=[save_low_skill(tmp_path / "skill.json")])
    assert [each["end"] for each in judge.crossings] == ["goal"] * 2
    assert [each["end"] for each in judge.summary["returns"]] == [end]
    assert judge.summary["carries"] == carries
    made = {step.action for step in judge.run.history().learned_steps}
    assert ("descend 1" in made) == (end == "goal")
