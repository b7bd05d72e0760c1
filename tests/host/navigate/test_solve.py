import math
from concurrent.futures import ThreadPoolExecutor

import numba
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from surefoot.errors import InputError
from surefoot.geometry import Displacement, Pose, apply_outcome, outcome_between, wrap_angle
from surefoot.navigate import Course, Rewards, solve
from surefoot.navigate.planning import schedule


def naive_solve(course, outcomes, headings, discount, rewards):
    """A dense transition matrix, built state by state, and policy iteration."""
    shape, size = (headings, *course.terrain.shape), course.resolution
    count, actions = math.prod(shape), len(outcomes[0])
    moves, pay = np.zeros((actions, count, count)), np.zeros((actions, count))
    for state, (k, row, col) in enumerate(np.ndindex(shape)):
        pose = Pose((col + 0.5) * size, (row + 0.5) * size, math.tau * k / headings)
        for action, prediction in enumerate(outcomes[course.terrain[row, col]]):
            for outcome in prediction:
                x, y, heading = apply_outcome(pose, Displacement(*outcome))
                to = round(heading / math.tau * headings) % headings, int(y // size), int(x // size)
                if not (0 <= to[1] < shape[1] and 0 <= to[2] < shape[2] and course.allowed[to[1:]]):
                    pay[action, state] += rewards.out / len(prediction)
                elif course.goal[to[1:]]:
                    pay[action, state] += rewards.goal / len(prediction)
                else:
                    pay[action, state] += rewards.step / len(prediction)
                    moves[action, state, np.ravel_multi_index(to, shape)] += discount / len(
                        prediction
                    )
    values, states = np.zeros(count), np.arange(count)
    while True:
        policy = (pay + moves @ values).argmax(axis=0)
        better = np.linalg.solve(np.eye(count) - moves[policy, states], pay[policy, states])
        if np.allclose(better, values, rtol=0, atol=1e-10):
            return better.reshape(shape)
        values = better


def random_problem(seed):
    rng = np.random.default_rng(seed)
    shape = rng.permutation([rng.integers(1, 6), rng.integers(2, 40)])
    allowed, goal = rng.random(shape) < 0.9, rng.random(shape) < 0.05
    allowed[-1, -1] = goal[-1, -1] = True
    terrains, actions = rng.integers(1, 4, 2)
    spread = np.array([0.1, 0.1, 2]) * rng.choice([0.3, 1, 30])
    outcomes = [
        [rng.normal(0, spread, (rng.integers(1, 8), 3)) for _ in range(actions)]
        for _ in range(terrains)
    ]
    course = Course(rng.integers(terrains, size=shape), allowed, goal, 0.1)
    return course, outcomes, int(rng.integers(1, 7)), rng.choice([0.5, 0.9, 0.99])


@pytest.mark.parametrize("seed", range(40))
def test_values_match_a_naive_solver(seed):
    course, outcomes, headings, discount = random_problem(seed)
    rewards = Rewards() if seed % 4 else Rewards(goal=2, out=-0.5, step=-0.03)
    values = solve(course, outcomes, headings, discount, rewards=rewards)
    live = course.allowed & ~course.goal
    expected = naive_solve(course, outcomes, headings, discount, rewards)
    np.testing.assert_allclose(values[:, live], expected[:, live], atol=1e-4)
    assert (values[:, course.goal] == rewards.goal).all()
    assert (values[:, ~course.allowed] == rewards.out).all()


@pytest.mark.parametrize("guess", [-3.0, 0.0, 1.0])
def test_a_warm_start_ends_at_the_same_values(guess):
    course, outcomes, headings, _ = random_problem(3)
    cold = solve(course, outcomes, headings)
    warm = solve(course, outcomes, headings, start=np.full(cold.shape, guess))
    np.testing.assert_allclose(warm, cold, atol=1e-4)


def test_long_runs_of_one_terrain_match_a_naive_solver():
    rng, cols = np.random.default_rng(0), np.arange(150)
    terrain = np.array([cols > 70, cols > 300, (cols > 20) & (cols < 30)])
    course = Course(terrain.astype(int), rng.random((3, 150)) < 0.97, terrain & (cols > 145), 0.1)
    outcomes = [[rng.normal(0, (1, 0.03, 1), (5, 3)) for _ in range(2)] for _ in range(2)]
    live = course.allowed & ~course.goal
    expected = naive_solve(course, outcomes, 2, 0.99, Rewards())
    np.testing.assert_allclose(solve(course, outcomes, 2)[:, live], expected[:, live], atol=1e-4)


@pytest.mark.parametrize(("cols", "turn"), [(5, 0.2), (90, 0.2), (90, 3.0)])
def test_threads_and_other_solves_leave_the_values_exactly_the_same(monkeypatch, cols, turn):
    rng = np.random.default_rng(cols)
    goal = np.zeros((60, cols), bool)
    goal[40:44, :4] = True
    course = Course(rng.integers(2, size=goal.shape), rng.random(goal.shape) < 0.98, goal, 0.1)
    means = (0.2, 0, 0), (0, 0, 0.5), (0, 0, -0.5)
    outcomes = [[rng.normal(mean, (0.1, 0.05, turn), (9, 3)) for mean in means] for _ in range(2)]
    whole = solve(course, outcomes, 12)

    monkeypatch.setattr(schedule, "LEAST_SHARED_WORK", 0)
    monkeypatch.setattr(schedule, "BLOCK_WORK", 400)
    monkeypatch.setattr(numba.config, "NUMBA_NUM_THREADS", 1)
    alone = solve(course, outcomes, 12)
    np.testing.assert_allclose(alone, whole, atol=1e-4)
    for threads in (2, 5):
        monkeypatch.setattr(numba.config, "NUMBA_NUM_THREADS", threads)
        with ThreadPoolExecutor(2) as callers:
            for values in callers.map(lambda _: solve(course, outcomes, 12), range(2)):
                np.testing.assert_array_equal(values, alone)


def corridor():
    goal = np.arange(5)[None] == 4
    return Course(np.array([[7, 7, -2, -2, 99]]), np.ones((1, 5)), goal, 1.0)


def test_labels_and_actions_may_be_keys():
    ahead = {"go": [[1.0, 0, 0]]}
    values = solve(corridor(), {7: ahead, -2: ahead}, headings=2)
    assert values[0, 0, 2:4] == pytest.approx([-0.01 + 0.99, 1])
    assert values[1, 0, 0] == pytest.approx(-1)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"outcomes": {7: [[[1, 0, 0]]]}}, "terrain -2"),
        ({"outcomes": {7: [[[1, 0, 0]]], -2: [[[1, 0]]]}}, r"outcomes\[-2\]\[0\].*shape"),
        ({"outcomes": {7: [[[1, 0, 0]]], -2: [[[math.nan, 0, 0]]]}}, "NaN"),
        ({"outcomes": {7: [[[1, 0, 0]]], -2: [[[1, 0, 0]]] * 2}}, "same number of actions"),
        ({"headings": 0}, "headings"),
        ({"discount": 1}, "discount"),
        ({"tolerance": 0}, "tolerance"),
        ({"start": np.zeros(3)}, "start"),
    ],
)
def test_bad_arguments_are_named(change, cause):
    good = {"outcomes": {7: [[[1, 0, 0]]], -2: [[[1, 0, 0]]]}}
    with pytest.raises(InputError, match=cause):
        solve(corridor(), **good | change)


def test_eta_gives_the_papers_example():
    direction = math.radians(315)
    outcome = Displacement(2 * math.cos(direction), 2 * math.sin(direction), math.radians(314))
    x, y, heading = apply_outcome(Pose(35, 25, math.radians(90)), outcome)
    assert (round(x), round(y), round(math.degrees(heading))) == (36, 26, 44)


poses = st.builds(Pose, *[st.floats(-10, 10)] * 3)


@given(poses, poses)
def test_an_outcome_leads_back_to_the_pose_it_came_from(pose, next_pose):
    x, y, heading = apply_outcome(pose, outcome_between(pose, next_pose))
    assert (x, y) == pytest.approx(next_pose[:2], abs=1e-9)
    assert wrap_angle(heading - next_pose.heading) == pytest.approx(0, abs=1e-9)
