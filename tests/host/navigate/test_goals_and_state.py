"""New goals, the chance of arriving, frozen learning, saved states and combinations of actions."""

import json
import math

import numpy as np
import pytest

from surefoot.errors import InputError
from surefoot.geometry import Pose
from surefoot.navigate import Course, Navigator
from surefoot.navigate.agents import AGENTS

Y, X = (np.mgrid[:60, :80] + 0.5) * 0.02
ACTIONS = ("left", "forward", "right")
MOVES = {
    "left": (0, 0.5),
    "forward": (0.1, 0),
    "right": (0, -0.5),
    "back": (-0.1, 0),
    "dash": (0.3, 0),
}
BACK, DASH = {"back": {"forward": -1}}, {"dash": {"forward": 3}}
START = Pose(0.3, 0.6, 0)


def disc(x, y):
    return np.hypot(X - x, Y - y) < 0.1


FLOOR = Course((X > 0.8).astype(int), Y > 0.1, disc(1.35, 0.6), 0.02)


def episode(navigator, pose=START, noise=0.02, seed=0):
    """Return how it ended, the actions taken, and the last pose."""
    rng, actions = np.random.default_rng(seed), []
    while len(actions) < 80:
        actions.append(action := navigator.act(pose))
        ahead, turn = MOVES[action] * rng.normal(1, noise, 2)
        heading = pose.heading + turn + rng.normal(0, noise)
        after = Pose(pose.x + ahead * np.cos(heading), pose.y + ahead * np.sin(heading), heading)
        navigator.observe(pose, action, after)
        if end := navigator.course.ending(pose, after):
            return end, actions, after
        pose = after
    return "limit", actions, pose


def practised(course=FLOOR, episodes=2, noise=0.02, **settings):
    navigator = Navigator(course, ACTIONS, **settings)
    for seed in range(episodes):
        episode(navigator, noise=noise, seed=seed)
    return navigator


def restored(navigator, **settings):
    return Navigator.from_state(json.loads(json.dumps(navigator.state())), **settings)


@pytest.mark.parametrize("agent", ["surefoot", "follower"])
def test_it_drives_straight_to_a_new_goal_with_what_it_has_learned(agent):
    navigator = practised(agent=agent)
    navigator.set_goal(disc(0.3, 0.9))
    end, actions, pose = episode(navigator, Pose(1.25, 0.9, math.pi))
    assert end == "goal"
    assert math.dist(pose[:2], (0.3, 0.9)) < 0.12
    assert len(actions) <= 11


def test_it_arrives_facing_the_way_it_was_asked_to():
    navigator = practised()
    navigator.set_goal(disc(1.0, 0.6), facing=math.pi)
    end, _, pose = episode(navigator)
    assert end == "goal"
    assert math.cos(pose.heading) < -0.96


def test_on_open_ground_it_goes_backwards_only_when_it_may():
    navigator, pose = practised(FLOOR, 3, combinations=BACK), Pose(0.8, 0.6, 0)
    for reversing in (False, True):
        navigator.set_goal(disc(0.6, 0.6), reversing=reversing)
        assert (navigator.act(pose) == "back") == reversing


def test_it_backs_out_of_a_dead_end_between_walls():
    walls = (X > 0.9) & ((abs(Y - 0.6) > 0.14) | (X > 1.5))
    course = FLOOR.replace(walls=walls, footprint=(0.3, 0.14), goal=disc(1.25, 0.6))
    navigator, inside = practised(course, 3, combinations=BACK), Pose(1.25, 0.6, 0)
    navigator.set_goal(disc(0.4, 0.6))
    assert navigator.chance(inside) > 0.5
    for each in (restored(navigator), navigator):
        end, actions, _ = episode(each, inside)
        assert end == "goal"
        assert actions[0] == "back"


@pytest.mark.parametrize(
    ("goal", "facing"), [(X < 0, None), (Y < 0.1, None), ((1, 1), None), (X > 1, math.nan)]
)
def test_a_bad_goal_is_refused_and_the_old_one_stays(goal, facing):
    navigator = Navigator(FLOOR, ACTIONS)
    with pytest.raises(InputError):
        navigator.set_goal(goal, facing)
    assert np.array_equal(navigator.course.goal, FLOOR.goal)


def test_the_chance_is_nil_before_any_step_high_in_the_open_and_nil_when_cut_off():
    course = FLOOR.replace(allowed=FLOOR.allowed & (abs(Y - 1) > 0.02))
    assert Navigator(course, ACTIONS).chance(START) == 0
    navigator = practised(course)
    assert 0.97 < navigator.chance(START) <= 1
    assert navigator.chance((0.3, 1.1, 0)) == 0
    with pytest.raises(InputError, match="only the agent surefoot"):
        Navigator(course, ACTIONS, "follower").chance(START)


def test_the_chance_on_a_bridge_is_lower_for_a_robot_that_proves_erratic():
    bridge = FLOOR.replace(allowed=abs(Y - 0.6) < 0.12, goal=X > 1.2)
    steady, erratic = Navigator(bridge, ["forward"]), Navigator(bridge, ["forward"])
    for seed in range(8):
        episode(steady, noise=0.02, seed=seed)
        episode(erratic, noise=0.15, seed=seed)
    assert 0 < erratic.chance(START) < steady.chance(START) - 0.2


def test_a_frozen_navigator_drives_but_learns_nothing_until_it_thaws():
    navigator = practised()
    state, values = navigator.state(), navigator.value_map().values
    navigator.frozen = True
    assert episode(navigator)[0] == "goal"
    for frozen in (True, False):
        navigator.frozen = frozen
        for _ in range(10):
            navigator.observe(START, "forward", (0.33, 0.6, 0.4))
        assert (navigator.state()["steps"] == state["steps"]) == frozen
        assert np.array_equal(navigator.value_map().values, values, equal_nan=True) == frozen


def test_a_restored_navigator_acts_much_as_the_original_does():
    layers = {"height": np.where(X > 1, np.nan, Y), "tiles": (X * 4).astype(int)}
    original = practised(FLOOR.replace(layers=layers), 3)
    copy = restored(original)
    assert np.array_equal(copy.course.layers["height"], layers["height"], equal_nan=True)
    poses = np.random.default_rng(0).uniform((0.2, 0.3, -3), (1.1, 1, 3), (40, 3))
    assert sum(copy.act(pose) == original.act(pose) for pose in poses) >= 34
    assert copy.chance(START) == pytest.approx(original.chance(START), abs=0.02)


@pytest.mark.parametrize("agent", AGENTS.built_in)
def test_every_agent_keeps_its_steps_through_a_new_goal_and_a_saved_state(agent):
    navigator = Navigator(FLOOR.replace(origin=(-0.1, 0.1)), ACTIONS, agent, 7, terrain=False)
    navigator.observe(START, "forward", (0.4, 0.6, 0))
    navigator.set_goal(disc(0.5, 0.9), facing := 1.0 if agent == "surefoot" else None)
    copy = restored(navigator)
    assert copy.state() == navigator.state()
    assert len(copy.state()["steps"]) == 1
    assert np.array_equal(copy.course.goal, disc(0.5, 0.9))
    assert (copy.course.origin, copy.course.facing) == ((-0.1, 0.1), facing)
    assert copy.act(START) == navigator.act(START)


def test_an_agent_of_ones_own_is_given_again_and_is_taught_the_same_steps():
    seen = []

    class Mine:
        def __init__(self, course, actions, seed):
            seen.clear()

        def observe(self, *step):
            seen.append(step)

    navigator = Navigator(FLOOR, ACTIONS, Mine)
    navigator.observe(*(step := (START, "left", (0.3, 0.6, 0.5))))
    with pytest.raises(InputError, match="agent of your own"):
        restored(navigator)
    seen.clear()
    restored(navigator, agent=Mine)
    assert seen == [step]


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda state: state.pop("course"), "course"),
        (lambda state: state.update(format=2), "format"),
        (lambda state: state.update(agent="mine:Agent"), "agent of your own"),
        (lambda state: state["course"]["goal"].update(data="AAAA"), "damaged"),
        (lambda state: state["steps"].append([START, "jump", START, False]), "no action 'jump'"),
        (lambda state: state["steps"].append([START, "left", [math.nan] * 3, False]), "steps"),
    ],
)
def test_a_damaged_state_is_refused_by_name(damage, cause):
    damage(state := Navigator(FLOOR, ACTIONS).state())
    with pytest.raises(InputError, match=cause):
        Navigator.from_state(state)


def test_long_moves_wait_until_the_ground_is_known_and_then_save_steps():
    navigator = Navigator(FLOOR, ACTIONS, combinations=DASH | BACK)
    ends, actions, _ = zip(*(episode(navigator, seed=seed) for seed in range(4)), strict=True)
    assert ends == ("goal",) * 4
    assert set(actions[0][:4]) <= set(ACTIONS)
    assert "dash" in actions[-1]
    assert len(actions[-1]) <= 7


@pytest.mark.parametrize(
    ("combinations", "agent"),
    [
        ({"dash": {"jump": 2}}, "surefoot"),
        ({"dash": {"forward": math.nan}}, "surefoot"),
        ({"dash": {}}, "surefoot"),
        ({"left": {"forward": 2}}, "surefoot"),
        (DASH, "follower"),
    ],
)
def test_bad_combinations_are_refused(combinations, agent):
    with pytest.raises(InputError):
        Navigator(FLOOR, ACTIONS, agent, combinations=combinations)


def test_a_state_keeps_the_names_of_actions_or_refuses_them():
    course = Course(np.zeros((8, 8), int), np.ones((8, 8)), np.eye(8), 0.1)
    actions = Navigator.from_state(Navigator(course, np.arange(3)).state()).actions
    assert [(type(name), name) for name in actions] == [(int, 0), (int, 1), (int, 2)]
    with pytest.raises(InputError, match="text or numbers"):
        Navigator(course, [b"left", b"right"]).state()


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"seed": None}, "whole number"),
        ({"combinations": ["far"]}, "dictionary"),
        ({"combinations": {"far": 3}}, "amounts"),
        ({"combinations": {"far": {"on": 1e300}}}, "up to 100"),
    ],
)
def test_settings_that_make_no_sense_are_named(settings, cause):
    with pytest.raises(InputError, match=cause):
        Navigator(
            Course(np.zeros((8, 8), int), np.ones((8, 8)), np.eye(8), 0.1), ["on"], **settings
        )


def test_it_backs_away_from_a_wall_that_every_other_move_would_touch():
    course = FLOOR.replace(walls=(abs(X - 0.75) < 0.05) & (Y < 0.9), footprint=(0.17, 0.15))
    navigator = Navigator(course, ["on", "turn"], combinations={"back": {"on": -1}})
    for _ in range(5):
        navigator.observe((0.3, 0.6, 0), "on", (0.38, 0.6, 0))
        navigator.observe((0.3, 0.6, 0), "turn", (0.32, 0.6, 0.4))
    assert navigator.act((0.605, 0.6, 0)) == "back"
