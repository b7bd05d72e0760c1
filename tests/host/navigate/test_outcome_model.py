"""The default agent's model, taught steps from all over a floor whose truth the tests know."""

import ast
import math
from pathlib import Path

import numpy as np
import pytest

import surefoot
from surefoot.geometry import Displacement, Pose, wrap_angle
from surefoot.navigate import Course, constants
from surefoot.navigate.experience import NOWHERE, Experience
from surefoot.navigate.grounds import Scale, heading_terms
from surefoot.navigate.learned_map import learned_map
from surefoot.navigate.moves import Moves
from surefoot.navigate.planning.grid import Grid

Y, X = (np.mgrid[:150, :200] + 0.5) * 0.01
MOVES = np.array([(0.1, 0, 0), (0, 0, 0.5)])
FORWARD, TURN = range(2)
NOISE = np.array([0.003, 0.002, 0.02])


def floor(terrain=X < 0, **parts):
    return Experience(Course(terrain, X > 0, X > 1.9, 0.01, **parts), Moves.plain(2), 0)


def wander(experience, steps, drive=lambda pose, move: move, corners=(0, 0, 2, 1.5), seed=0):
    """Teach steps from random poses. `drive` gives the mean outcome, or that and a noise factor."""
    rng = np.random.default_rng([seed, experience.counts.sum()])
    for step in range(steps):
        pose = Pose(*rng.uniform((*corners[:2], -math.pi), (*corners[2:], math.pi)))
        action = TURN if step % 3 == 2 else FORWARD
        outcome = drive(pose, MOVES[action])
        mean, factor = outcome if isinstance(outcome, tuple) else (outcome, 1)
        experience.observe(pose, action, Displacement(*rng.normal(mean, NOISE * factor)))
    experience.model()
    return experience


def expected(experience, x, y, heading=0.0, action=FORWARD):
    """Return the mean and standard deviation of (ahead, left, turn)."""
    outcomes, weights = experience.predict(Pose(x, y, heading))[action]
    mean = weights @ outcomes
    return mean, np.sqrt(weights @ (outcomes - mean) ** 2)


def ahead(experience, x, y):
    return expected(experience, x, y)[0][0]


def as_learned(experience):
    return learned_map(experience, Grid(experience.features.course, 0.05, 1))


def slow_where(is_slow, gain=0.5):
    return lambda pose, move: move * (gain if is_slow(pose.x, pose.y) else 1)


def test_plain_ground_is_one_ground_on_which_nothing_matters():
    learned = as_learned(wander(floor(), 400))
    assert [ground.ahead for ground in learned.grounds] == pytest.approx([0.1], abs=0.001)
    assert learned.mattered == []


def test_spread_shrinks_toward_the_truth_as_samples_come():
    spot = (0.9, 0.9, 1.1, 1.1)
    spreads = [expected(wander(floor(), n, corners=spot), 1, 1)[1][0] for n in (1, 5, 30, 300)]
    assert spreads == sorted(spreads, reverse=True)
    assert spreads[1] > 0.01
    assert spreads[-1] == pytest.approx(0.003, abs=0.002)


def test_an_untried_terrain_is_guessed_to_be_alike_with_wider_spread():
    experience = wander(floor(X > 1), 90, corners=(0, 0, 0.9, 1.5))
    (known, narrow), (guessed, wide) = (expected(experience, x, 0.7) for x in (0.5, 1.7))
    assert guessed[0] == pytest.approx(known[0], abs=0.002)
    assert wide[0] > 3 * narrow[0]


def test_twelve_looks_that_drive_as_two_are_pooled():
    looks = (X // 0.5 + 4 * (Y // 0.5)).astype(int)
    experience = wander(floor(looks), 300, slow_where(lambda x, y: (x // 0.5 + y // 0.5) % 2))
    learned = as_learned(experience)
    assert sorted(g.ahead for g in learned.grounds) == pytest.approx([0.05, 0.1], abs=0.003)
    assert learned.mattered[0] == "terrain"
    assert [ahead(experience, x, 0.2) for x in (0.45, 0.55)] == pytest.approx([0.1, 0.05], abs=0.01)


def test_looks_that_differ_by_little_more_than_their_noise_are_told_apart_in_time():
    def drive(pose, move):
        return move * (0.8 if pose.x > 1 else 1), 4

    experience = wander(floor(X > 1), 500, drive)
    assert ahead(experience, 0.5, 0.7) - ahead(experience, 1.5, 0.7) == pytest.approx(
        0.02, abs=0.004
    )


def test_one_look_is_split_by_place():
    experience = wander(floor(), 300, slow_where(lambda x, y: math.hypot(x - 1.2, y - 0.8) < 0.35))
    assert ahead(experience, 1.2, 0.8) == pytest.approx(0.05, abs=0.012)
    assert ahead(experience, 0.4, 0.4) == pytest.approx(0.1, abs=0.004)
    assert as_learned(experience).mattered == ["place"]


def test_ground_that_is_erratic_for_one_action_is_suspected_for_the_others():
    experience, rng = wander(floor(X > 1), 60, corners=(0, 0, 0.9, 1.5)), np.random.default_rng(0)
    for y in np.linspace(0.2, 1.3, 20):
        outcome = Displacement(*rng.normal(MOVES[FORWARD], 15 * NOISE))
        experience.observe(Pose(1.5, y, 0), FORWARD, outcome)
    firm, icy = (expected(experience, x, 0.7, action=TURN)[1][2] for x in (0.5, 1.5))
    assert icy > 3 * firm


def test_a_pull_learned_facing_one_way_holds_facing_every_other():
    experience, rng = wander(floor(X > 1), 60, corners=(0, 0, 0.9, 1.5)), np.random.default_rng(0)
    for heading in rng.normal(0, 0.15, 12):
        slid = MOVES[FORWARD] - 0.05 * np.array([math.sin(heading), math.cos(heading), 0])
        experience.observe(Pose(1.5, 0.7, heading), FORWARD, Displacement(*rng.normal(slid, NOISE)))
    assert expected(experience, 1.5, 0.7, math.pi)[0][1] == pytest.approx(0.05, abs=0.015)
    assert expected(experience, 1.5, 0.7, -math.pi / 2)[0][0] == pytest.approx(0.15, abs=0.02)
    learned = as_learned(experience)
    assert "slope" in learned.mattered
    assert learned.grounds[-1].pull == pytest.approx((0, -0.05), abs=0.015)


def test_a_spill_on_well_known_ground_is_believed_after_two_steps():
    spot, drive = (0.9, 0.9, 1.1, 1.1), slow_where(lambda x, y: True, 0.3)
    experience = wander(wander(floor(), 200), 100, corners=spot)
    for _ in range(2):
        wander(experience, 1, drive, spot)
    assert ahead(experience, 1, 1) < 0.08
    assert ahead(experience, 0.3, 0.3) == pytest.approx(0.1, abs=0.005)
    assert "change" in as_learned(wander(experience, 10, drive, spot)).mattered


def test_a_layer_is_used_as_far_as_it_predicts_places_not_yet_driven():
    height = np.sin(X * 14) * np.sin(Y * 14)
    layers = {"height": height, "light": X + np.sin(Y * 5), "blank": X * np.nan}
    drive = slow_where(lambda x, y: math.sin(x * 14) * math.sin(y * 14) > 0.25)
    experience = wander(floor(layers=layers), 300, drive, (0, 0, 1, 1.5))
    high, low = ((13 * math.pi / 28, y * math.pi / 28) for y in (5, 7))
    assert [ahead(experience, *place) for place in (high, low)] == pytest.approx(
        [0.05, 0.1], abs=0.012
    )
    assert as_learned(experience).mattered[0] == "layer height"
    assert not {"layer light", "layer blank"} & {*as_learned(experience).mattered}


def test_a_large_robot_learns_that_it_turns_badly_astride_two_terrains():
    def drive(pose, move):
        reach = 0.24 * abs(math.cos(pose.heading)) + 0.09 * abs(math.sin(pose.heading))
        return np.array([-0.1, 0, 0]) if move[2] and abs(pose.x - 1) < reach else move

    experience = wander(floor(X > 1, footprint=(0.64, 0.24)), 500, drive, (0.5, 0, 1.5, 1.5))
    poses = [(0.7, 0.7, 0), (0.85, 0.7, 0), (1.15, 0.7, 0), (1.15, 0.7, math.pi / 2)]
    turns = [expected(experience, *pose, action=TURN)[0][2] for pose in poses]
    assert turns == pytest.approx([0.5, 0, 0, 0.5], abs=0.12)
    assert ahead(experience, 1, 0.7) == pytest.approx(0.1, abs=0.01)


def test_a_sagging_battery_is_followed_even_on_ground_not_seen_since():
    experience = wander(floor(X > 1), 120, slow_where(lambda x, y: x > 1))
    for gain in np.linspace(1, 0.7, 40):
        wander(experience, 6, slow_where(lambda x, y: True, gain), (0, 0, 0.9, 1.5))
    assert [ahead(experience, x, 0.7) for x in (0.5, 1.5)] == pytest.approx(
        [0.07, 0.035], abs=0.005
    )


def test_a_fresh_battery_is_noticed_within_a_few_steps():
    spot = (0.9, 0.9, 1.1, 1.1)
    experience = wander(floor(), 200, slow_where(lambda x, y: True, 0.7), spot)
    assert ahead(wander(experience, 12, corners=spot), 1, 1) == pytest.approx(0.1, abs=0.008)


def test_erratic_ground_is_not_taken_for_a_new_battery():
    assert wander(floor(), 200, lambda pose, move: (move, 20)).model().gain == pytest.approx(1, 0.1)


def test_a_long_move_is_believed_once_repeated_even_after_a_first_that_stuck():
    experience = floor()
    for distance in [0.005] + [0.1] * 12:
        experience.observe(Pose(1, 1, 0), FORWARD, Displacement(distance, 0, 0))
    assert ahead(experience, 1, 1) > 0.08


def test_a_half_turn_is_not_averaged_to_nothing():
    experience = floor()
    for turn in np.random.default_rng(0).normal(math.pi, 0.05, 40):
        experience.inherit(0, TURN, Displacement(0, 0, wrap_angle(turn)))
    outcomes, weights = experience.predict(NOWHERE, 0)[TURN]
    assert weights @ np.cos(outcomes[:, 2]) < -0.97


def test_a_long_run_keeps_few_steps_and_still_knows_a_hazard_met_once():
    experience = wander(floor(), 12, slow_where(lambda x, y: True, 0.2), (1.5, 1, 1.7, 1.2))
    wander(experience, 4000, corners=(0, 0, 1, 0.5))
    assert len(experience.steps.actions) < 1.1 * constants.STEPS_KEPT
    assert ahead(experience, 1.6, 1.1) < 0.04


def test_a_grounds_mean_is_the_one_that_a_plain_bayesian_regression_gives():
    rng = np.random.default_rng(0)
    actions, terms = rng.integers(2, size=30), heading_terms(rng.uniform(-3, 3, 30))
    outcomes = rng.normal(MOVES[actions] + 0.04 * terms[:, [2, 1, 0]] * (1, 1, 0), 3 * NOISE)
    scale = Scale(actions, outcomes, Moves.plain(2), 0.1)
    residuals = scale.residuals(actions, outcomes)
    fit = scale.fit(scale.moments(np.ones((1, 30), bool), actions, terms, residuals))
    shared = np.einsum("sxte,st->sxe", scale._basis[actions], terms).reshape(90, -1)
    own = constants.OWN_SPREAD * np.eye(6).reshape(2, 3, 6)[actions].reshape(90, 6)
    signal = shared @ shared.T + own @ own.T
    means = signal @ np.linalg.solve(
        signal + np.diag(fit.noise[0, actions].ravel()), residuals.ravel()
    )
    assert fit.pull_evidence[0] > 0
    assert fit.means(actions, terms).ravel() == pytest.approx(means, abs=1e-6)


def test_no_compiled_function_reads_a_tuning_constant():
    """numba's disk cache would keep the old value after `constants.py` was edited."""
    compiled = [
        source
        for path in Path(surefoot.__file__).parent.rglob("*.py")
        for node in ast.parse(path.read_text()).body
        if (source := ast.unparse(node)).startswith("@compiled")
    ]
    assert compiled
    assert [source for source in compiled if "const." in source] == []
