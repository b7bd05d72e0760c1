import math

import numpy as np
import pytest

from support.toy_world import RESOLUTION, Ground, ToyWorld, X, Y, box, random_world
from surefoot.errors import InputError
from surefoot.navigate import Course, Navigator
from surefoot.navigate.agents import AGENTS

MOVES = {"left": (0, 0.5), "forward": (0.1, 0), "right": (0, -0.5)}
FLOOR = box(0.05, 0.05, 1.87, 1.39)


def world(allowed=FLOOR, goal=(1.6, 0.3), start=(0.3, 0.3, 0), terrain=X < 0, grounds=None, **more):
    course = Course(terrain, allowed, np.hypot(X - goal[0], Y - goal[1]) < 0.1, RESOLUTION)
    grounds = grounds or {0: Ground()}
    moves = more.pop("moves", MOVES)
    return ToyWorld(course, start, moves, grounds, np.random.default_rng(0), **more)


def ends(world, episodes, **settings):
    navigator = Navigator(world.course, world.moves, **settings)
    return [world.episode(navigator)[0] for _ in range(episodes)]


def test_the_default_agent_succeeds_from_the_first_episode():
    results = [end for seed in range(10) for end in ends(random_world(seed), 1)]
    assert results.count("goal") >= 9


def test_it_goes_round_a_strip_that_one_step_would_clear():
    strip = world(FLOOR & ~box(0.951, 0, 0.954, 1.1), goal=(1.15, 0.3), start=(0.75, 0.3, 0))
    assert ends(strip, 4) == ["goal"] * 4


def test_it_takes_the_long_way_once_the_short_one_proves_slippery():
    ice = box(0.45, 0, 1.45, 0.7)
    grounds = {0: Ground(), 1: Ground(noise=0.45)}
    fork = world(FLOOR & ~box(0.7, 0.25, 1.2, 0.9), (1.65, 0.2), terrain=ice, grounds=grounds)
    assert ends(fork, 8)[2:] == ["goal"] * 6


def test_it_takes_the_long_way_round_ice_that_it_cannot_see():
    grounds = {0: Ground(), 1: Ground(noise=0.5)}
    allowed, ice = FLOOR & ~box(0.7, 0.25, 1.2, 0.9), box(0.55, 0, 1.35, 0.6)
    fork = world(allowed, (1.65, 0.2), terrain=ice, grounds=grounds)
    navigator = Navigator(fork.course.replace(terrain=X < 0), MOVES)
    results = [fork.episode(navigator) for _ in range(7)]
    assert all(end == "goal" and steps > 25 for end, steps in results[3:])
    assert navigator.learned_map().mattered == ["place"]


def test_its_body_passes_between_walls_that_are_little_wider():
    walls = box(0.8, 0, 1.2, 0.6) | box(0.8, 0.82, 1.2, 2)
    door = world(goal=(1.5, 0.5), start=(0.4, 0.4, 0), grounds={0: Ground(noise=0.01)})
    course = door.course.replace(walls=walls, footprint=(0.17, 0.15))
    navigator, pose = Navigator(course, MOVES), door.start
    outline = np.mgrid[-0.085:0.085:30j, -0.075:0.075:30j].reshape(2, -1).T @ (1, 1j)
    for _ in range(150):
        action = navigator.act(pose)
        navigator.observe(pose, action, pose := door.step(pose, action))
        body = (complex(*pose[:2]) + outline * np.exp(1j * pose[2])) / RESOLUTION
        assert not walls[body.imag.astype(int), body.real.astype(int)].any()
        if pose[0] > 1.35:
            return
    pytest.fail("never got through")


def test_it_does_not_line_up_for_ever_before_a_narrow_way_onto_new_ground():
    allowed = FLOOR & ((abs(X - 0.85) > 0.3) | (abs(Y - 0.6) < 0.04))
    grounds = {0: Ground(), 1: Ground()}
    gap = world(allowed, (1.35, 0.6), (0.3, 0.6, 0), X > 0.8, grounds)
    assert gap.episode(Navigator(gap.course, MOVES, seed=2), limit=120)[0] != "limit"


def test_it_tries_ground_that_might_be_quicker():
    """The straight way is known to be slow; nothing is known of the ground beside it."""
    grounds = {0: Ground(reach=0.4), 1: Ground(reach=1.3)}
    lanes = world(goal=(1.7, 0.4), start=(0.2, 0.4, 0), terrain=Y > 0.55, grounds=grounds)
    navigator = Navigator(lanes.course, MOVES)
    steps = [lanes.episode(navigator)[1] for _ in range(6)]
    assert steps[-1] < 0.8 * 1.4 / 0.04


def test_it_keeps_succeeding_as_the_battery_sags():
    passage = FLOOR & ((X < 1.2) | (abs(Y - 1.0) < 0.07))
    assert ends(world(passage, goal=(1.65, 1.0), sag=0.5), 20) == ["goal"] * 20


def test_it_turns_from_an_edge_before_trying_an_unknown_action():
    """Only a very first try can be unlucky here."""
    results = []
    for seed in range(8):
        edge = world(start=(0.12, 0.7, math.pi))
        results.append(edge.episode(Navigator(edge.course, MOVES, seed=seed)))
    assert all(end == "goal" or steps == 1 for end, steps in results)
    assert sum(end == "goal" for end, _ in results) >= 4


def test_any_number_of_terrains_and_actions():
    moves = {n: (0.03 * (n % 4), 0.4 * (n // 4 - 1)) for n in range(12)}
    grounds = {10 * n: Ground(reach=0.6 + 0.06 * n) for n in range(10)}
    stripes = world(terrain=10 * (X / 0.192).astype(int), grounds=grounds, moves=moves)
    assert ends(stripes, 2) == ["goal"] * 2


def test_a_goal_smaller_than_a_step_is_hit():
    course = Course(X < 0, FLOOR, np.hypot(X - 1, Y - 0.7) < 0.02, RESOLUTION)
    small = ToyWorld(course, (0.3, 0.3, 0), MOVES, {0: Ground()}, np.random.default_rng(0))
    assert ends(small, 3) == ["goal"] * 3


def test_ram_rmax_tries_each_pair_ten_times_and_then_succeeds():
    open_floor = world(start=(0.6, 0.7, 0), goal=(1.6, 0.7))
    navigator = Navigator(open_floor.course, MOVES, "ram-rmax")
    pose = open_floor.start
    for action, count in (("left", 10), ("forward", 10), ("right", 9)):
        for _ in range(count):
            navigator.observe(pose, action, open_floor.step(pose, action))
    assert {navigator.act(pose) for _ in range(10)} == {"right"}
    navigator.observe(pose, "right", open_floor.step(pose, "right"))
    assert navigator.act(pose) == "forward"
    assert [open_floor.episode(navigator)[0] for _ in range(5)].count("goal") >= 4


def test_ram_rmax_tallies_moves_that_are_under_half_a_cell():
    """From a state's centre, both of these would be rounded to standing still."""
    course = Course(X < 0, FLOOR, X > 1.2, RESOLUTION)
    moves = {"turn": (0, 0, 0.25), "creep": (0.015, 0, 0)}
    navigator = Navigator(course, moves, "ram-rmax")
    for action in [*moves] * 40:
        navigator.observe((1, 0.7, 0), action, np.add((1, 0.7, 0), moves[action]))
    assert {navigator.act((1, 0.7, 0)) for _ in range(10)} == {"creep"}
    assert {navigator.act((1, 0.7, -2)) for _ in range(10)} == {"turn"}


@pytest.mark.parametrize(
    ("settings", "knows_elsewhere"),
    [
        ({"agent": "ram-rmax", "terrain": False}, True),
        ({"agent": "ram-rmax"}, False),
        ({"agent": "rmax", "terrain": False}, False),
    ],
)
def test_what_is_learned_carries_over_only_within_a_type(settings, knows_elsewhere):
    halves = world(terrain=X > 1, grounds={0: Ground(), 1: Ground()})
    navigator = Navigator(halves.course, MOVES, **settings)
    here, elsewhere = (0.5, 0.7, 0), (1.4, 0.7, 0)
    for action in ["left", "forward"] * 10:
        navigator.observe(here, action, halves.step(here, action))
    chosen = {navigator.act(elsewhere) for _ in range(30)}
    assert chosen == ({"right"} if knows_elsewhere else set(MOVES))
    assert {navigator.act(here) for _ in range(30)} == {"right"}


def test_fitted_q_learns_a_corridor():
    course = Course(X < 0, FLOOR, X > 0.7, RESOLUTION)
    moves = {"on": (0.1, 0), "back": (-0.1, 0)}
    line = ToyWorld(
        course, (0.35, 0.7, 0), moves, {0: Ground(noise=0.01)}, np.random.default_rng(1)
    )
    navigator = Navigator(course, moves, "fitted-q")
    for x in np.arange(0.1, 0.7, 0.05):
        for action in moves:
            navigator.observe((x, 0.7, 0), action, line.step((x, 0.7, 0), action))
    assert [line.episode(navigator)[0] for _ in range(3)] == ["goal"] * 3


@pytest.mark.parametrize("agent", AGENTS.built_in)
def test_the_same_seed_gives_the_same_steps_whether_or_not_values_are_looked_at(agent):
    def run(peek):
        toy = random_world(3)
        navigator = Navigator(toy.course, toy.moves, agent, seed=5)
        toy.episode(navigator, limit=40)
        if peek:
            assert np.isfinite(navigator.value_map().values).any()
        return toy.episode(navigator, limit=40), toy.rng.random()

    assert run(peek=False) == run(peek=True)


@pytest.mark.parametrize("agent", AGENTS.built_in)
def test_poses_just_off_the_course_are_coped_with(agent):
    navigator = Navigator(world().course, MOVES, agent)
    for pose in [(-0.01, 0.5, 0), (1.93, 1.45, 7), (0.02, 0.02, -9), (1.6, 0.3, 0)] * 12:
        action = navigator.act(pose)
        assert action in MOVES
        navigator.observe(pose, action, (pose[0] - 0.1, pose[1], pose[2]))


@pytest.mark.parametrize("misread", [(1.7, 1.3, 0), (9.0, 3.0, 0), (-999, -999, 0)])
def test_one_misread_pose_changes_nothing(misread):
    def second_episode(glitch):
        toy = world()
        navigator = Navigator(toy.course, MOVES)
        toy.episode(navigator)
        if glitch:
            navigator.observe(toy.start, "forward", misread)
            navigator.observe(toy.start, "left", misread)
        return toy.episode(navigator)

    assert second_episode(glitch=True) == second_episode(glitch=False)


@pytest.mark.parametrize("shape", [(120, 160), (60, 80), (7, 300), (30, 40)])
def test_a_course_that_is_allowed_up_to_its_edges(shape):
    """Grid centres then fall on the edges of course cells."""
    goal = np.zeros(shape, bool)
    goal[:, -10:] = True
    course = Course(goal * 0, np.ones(shape), goal, 0.01)
    navigator, pose = Navigator(course, ["on", "wait"]), (0.05, shape[0] * 0.005, 0)
    for _ in range(shape[1]):
        action = navigator.act(pose)
        navigator.observe(pose, action, pose := (pose[0] + 0.04 * (action == "on"), *pose[1:]))
        if pose[0] > (shape[1] - 10) * 0.01:
            return
    pytest.fail("never reached the goal")


def test_a_robot_that_never_moves_is_still_given_actions():
    navigator = Navigator(world().course, MOVES)
    tried = set()
    for _ in range(30):
        tried.add(action := navigator.act((0.5, 0.5, 0)))
        navigator.observe((0.5, 0.5, 0), action, (0.5, 0.5, 0))
    assert tried == set(MOVES)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda n: n.act((math.nan, 0.5, 0)), "NaN"),
        (lambda n: n.act((0.5, 0.5)), "three numbers"),
        (lambda n: n.act((500, 500, 0)), "outside the bounds.*metres"),
        (lambda n: n.observe((0.5, 0.5, 0), "left", (0.5, math.inf, 0)), "next_pose"),
        (lambda n: n.observe((0.5, 0.5, 0), "jump", (0.5, 0.5, 0)), "no action 'jump'"),
    ],
)
def test_bad_calls_are_named_and_teach_nothing(call, cause):
    toy, twin = world(), world()
    navigator = Navigator(toy.course, MOVES)
    with pytest.raises(InputError, match=cause):
        call(navigator)
    assert toy.episode(navigator) == twin.episode(Navigator(twin.course, MOVES))


def test_a_walled_off_goal_an_unknown_agent_and_repeated_actions_are_refused():
    course = world(FLOOR & ~box(1, 0, 1.1, 2)).course
    with pytest.raises(InputError, match="cannot be reached"):
        Navigator(course, MOVES).act((0.3, 0.3, 0))
    with pytest.raises(InputError, match="ram-rmax"):
        Navigator(course, MOVES, "best")
    with pytest.raises(InputError, match="different names"):
        Navigator(course, ("a", "a"))
