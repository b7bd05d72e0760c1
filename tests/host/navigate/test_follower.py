import math
from functools import partial

import numpy as np
import pytest

from support.toy_world import RESOLUTION, Ground, ToyWorld, X, Y, box
from surefoot.errors import InputError
from surefoot.geometry import Displacement, Pose, apply_outcome
from surefoot.navigate import Course, Navigator
from surefoot.navigate.agents.follower import Follower, nominal_move
from surefoot_sim.arena import Arena, Surface
from surefoot_sim.wheels import Chassis

MOVES = {"a": (0, 0, 0.4), "b": (0.08, 0, 0), "c": (0, 0, -0.4)}
TOLD = partial(Follower, moves=MOVES)
FLOOR, GOAL = box(0.05, 0.05, 1.87, 1.39), np.hypot(X - 1.5, Y - 0.3) < 0.08


def path_of(course, start, agent=TOLD):
    """Drive a robot whose moves are exactly nominal, and return its poses up to the goal."""
    navigator, poses = Navigator(course, MOVES, agent), [Pose(*start)]
    for _ in range(150):
        action = navigator.act(poses[-1])
        poses.append(apply_outcome(poses[-1], Displacement(*MOVES[action])))
        navigator.observe(poses[-2], action, poses[-1])
        if ending := course.ending(*poses[-2:]):
            assert ending == "goal"
            return np.array(poses)
    pytest.fail("never reached the goal")


@pytest.mark.parametrize("agent", ["follower", TOLD])
def test_it_goes_round_a_thin_strip_with_noisy_moves(agent):
    course = Course(X < 0, FLOOR & ~box(0.951, 0, 0.954, 1.1), GOAL, RESOLUTION)
    moves = {name: (ahead, turn) for name, (ahead, _, turn) in MOVES.items()}
    world = ToyWorld(course, (0.6, 0.3, 2), moves, {0: Ground(noise=0.1)}, np.random.default_rng(0))
    navigator = Navigator(course, moves, agent)
    assert [world.episode(navigator)[0] for _ in range(3)] == ["goal"] * 3


def test_it_keeps_to_the_middle_of_a_gap_wherever_the_origin_is():
    allowed = FLOOR & ~(box(0.9, 0, 1.1, 2) & (abs(Y - 0.9) > 0.1))
    here = path_of(Course(X < 0, allowed, GOAL, RESOLUTION), (0.3, 0.3, 0))
    assert abs(here[abs(here[:, 0] - 1) < 0.08, 1] - 0.9).max() < 0.04
    moved = path_of(Course(X < 0, allowed, GOAL, RESOLUTION, (-3, 6)), (-2.7, 6.3, 0))
    assert moved - (-3, 6, 0) == pytest.approx(here)


def test_a_wide_body_takes_the_far_door():
    walls = box(0.9, 0, 1, 2) & (abs(Y - 0.3) > 0.17) & (abs(Y - 1.05) > 0.33)
    for footprint, is_far in (((0.05, 0.05), False), ((0.4, 0.36), True)):
        course = Course(X < 0, FLOOR, GOAL, RESOLUTION, walls=walls, footprint=footprint)
        assert (path_of(course, (0.4, 0.3, 0))[:, 1].max() > 0.8) == is_far


@pytest.mark.parametrize("agent", ["follower", TOLD])
def test_it_learns_nothing_once_it_has_its_moves(agent):
    navigator, pose = Navigator(Course(X < 0, FLOOR, GOAL, RESOLUTION), MOVES, agent), (1, 0.3, 0)
    for moves, times in ((MOVES, 3), (dict(zip("bca", MOVES.values(), strict=True)), 30)):
        for action in [*moves] * times:
            navigator.observe(pose, action, np.add(pose, moves[action]))
        assert navigator.act(pose) == "b"


@pytest.mark.parametrize("travel", [(0.08, 0.08), (0, 0.2), (0.05, -0.03), (-0.1, -0.04)])
def test_a_nominal_move_is_what_wheels_do_on_perfect_ground(travel):
    arena = Arena([Surface()], np.zeros((1, 1), np.uint8), np.zeros((1, 1, 3), np.uint8), (0, 0), 1)
    chassis = Chassis(arena, 0.12, 0.12, np.random.default_rng(0))
    for _ in range(100):
        chassis.roll(*np.divide(travel, 100))
    assert nominal_move(*travel, 0.12) == pytest.approx(chassis.pose, abs=1e-5)


@pytest.mark.parametrize(
    "moves", [{"a": (0, 0, 1)}, MOVES | {"b": (1, 0)}, MOVES | {"b": (math.nan, 0, 0)}, 3]
)
def test_bad_moves_are_refused(moves):
    with pytest.raises(InputError, match="ahead, left, turn"):
        Navigator(Course(X < 0, FLOOR, GOAL, RESOLUTION), MOVES, partial(Follower, moves=moves))
