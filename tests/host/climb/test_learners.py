"""Whole runs in the simulator. tests/bench/climb.py has the figures over many seeds.

The high step is learned in tests/docs/test_climbing.py.
"""

import pytest

from support.climbing import climb_task, first_climb, without_model, without_plan
from surefoot.climb.app.demonstrations import demonstrations
from surefoot.climb.app.experiment import learn_and_check
from surefoot.climb.app.history import ClimbHistory
from surefoot.climb.app.run import new_learner
from surefoot.climb.app.simulated import simulated_climb_rig
from surefoot.navigate.app.simulation_settings import SURFACES


def run(task, seed, logs=()):
    learner, events = new_learner(task, seed, logs), []
    learn_and_check(learner, task, simulated_climb_rig(task, seed), events.append)
    return learner, ClimbHistory.of(events)


@pytest.mark.parametrize(("rise", "steps", "scale"), [(0.12, 1, 1.25), (0.15, 5, 1)])
def test_low_steps_and_stairs_are_climbed_forwards(rise, steps, scale):
    learner, history = run(climb_task(rise, steps, scale), 2)
    assert learner.learned
    assert not learner.manoeuvre().backwards
    assert history.success_rate >= 0.95


def test_stairs_are_learned_from_ice():
    learner, events = new_learner(task := climb_task(0.14, 4), 1), []
    rig = simulated_climb_rig(task, 1, floor=SURFACES["ice"])
    learn_and_check(learner, task, rig, events.append)
    assert learner.learned
    assert ClimbHistory.of(events).success_rate >= 0.9


@pytest.mark.parametrize(
    ("ablation", "rise", "steps"), [(without_model, 0.15, 5), (without_plan, 0.3, 1)]
)
def test_it_takes_longer_without_the_model_or_without_the_plan(ablation, rise, steps):
    def total(most):
        """Return the trials to three first climbs, or stop once they are over `most`."""
        trials = 0
        for seed in (1, 2, 5):
            budget = min(8, most - trials)
            trials += first_climb(climb_task(rise, steps), seed, budget) or budget + 1
            if trials > most:
                break
        return trials

    whole = total(27)
    with ablation():
        assert total(whole) > whole


def test_the_papers_method_climbs_from_an_operators_driving_and_closes_the_loop():
    task = climb_task(0.12, method="paper", play=0, trials=80)
    learner, history = run(task, 0, demonstrations(task, 0, 5))
    passes = [stage for stage in history.stages() if stage.name.startswith("pass")]
    assert [(stage.name, stage.climbs >= 3) for stage in passes] == [
        ("pass 1", True),
        ("pass 2", True),
    ]
    assert learner.explain()[1][-1].controls == {"travel": 1}
    assert history.success_rate >= 0.9
