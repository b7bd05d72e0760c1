"""Climb tasks, runs and stand-ins for an operator, shared by tests and benchmarks."""

import math
from contextlib import contextmanager
from unittest import mock

import numpy as np

from surefoot.cli.simulated_site import simulated_climb_rig
from surefoot.climb import frontier
from surefoot.climb.atlas import Atlas
from surefoot.climb.explorer import Explorer
from surefoot.climb.robot_model import COLUMNS
from surefoot.climb.trials import Move
from surefoot.experiments.climb import RigGround, new_learner, skill_of
from surefoot.robots.tracked import Option
from surefoot.tasks.climb import ClimbTask


def climb_task(rise, steps=1, scale=1.0, **learning):
    """The rise and the stairs' run are scaled with the robot."""
    obstacle = {"rise": rise * scale, "steps": steps, "run": 0.28 * scale}
    return ClimbTask(obstacle=obstacle, robot={"body": {"scale": scale}}, learning=learning)


def first_climb(task, seed, budget):
    """Return the trials that the task's method takes to get up once, or None."""
    ground = RigGround(simulated_climb_rig(task, seed), task.robot.limits, lambda event: None)
    learner = new_learner(task, seed)
    return next(
        (n for n in range(1, budget + 1) if ground.run_trial(learner).end == "climbed"), None
    )


def without_model():
    """The planner still routes to the frontier nearest the goal, but has no rules."""
    return mock.patch.object(Explorer, "_model", return_value=None)


@contextmanager
def without_plan():
    """The model still ranks the actions untried where the robot is, but there are no routes."""
    with (
        mock.patch.object(Atlas, "transitions", return_value=[]),
        mock.patch.object(frontier, "_neighbours", return_value=[]),
    ):
        yield


def log_of(rig, backwards):
    return dict(zip(COLUMNS, np.array([(*seen, backwards) for seen in rig.seen]).T, strict=True))


def flat_sweep(seed, rate=None):
    """Turn the flippers once round, clockwise from upright, far from any step."""
    settings = {"obstacle": {"rise": 0.1, "gap": 3}, "robot": {"limits": {"flipper_min": -5}}}
    rig = simulated_climb_rig(ClimbTask(**settings), seed)
    rig.begin(backwards=False)
    rig.run(Option(30, flipper=-5, flipper_rate=rate), lambda seen: seen.flipper < -1.5 * math.pi)
    return log_of(rig, False)


def demonstrations(task, seed, count):
    """Return logs of an operator who knows the manoeuvre, and never drives it twice alike."""
    rig, draw = simulated_climb_rig(task, seed, stream=2), np.random.default_rng(seed).uniform
    backwards, logs = task.obstacle.rise > 0.4 * task.wheelbase, []

    def flippers(least, most):
        return Move("flipper", math.radians(draw(least, most)))

    def reverse():
        return Move("travel", -draw(1.2, 1.6) * task.wheelbase)

    for _ in range(count):
        if backwards:
            moves = [flippers(210, 245), reverse(), flippers(-80, -20), reverse(), flippers(0, 60)]
        else:
            moves = [flippers(20, 55), Move("travel", 2.4 * task.wheelbase + 1.8 * task.last_edge)]
        rig.begin(backwards)
        rig.run_skill(skill_of(moves, task.robot.limits))
        logs.append(log_of(rig, backwards))
    return logs
