import math
import tomllib

import gymnasium
import numpy as np
import pytest

from surefoot.errors import InputError
from surefoot.geometry import outcome_between
from surefoot.navigate.app.run import NavigateRun
from surefoot.navigate.app.simulated import simulated_arena
from surefoot.navigate.app.task import NavigateTask
from surefoot.navigate.episodes import Ended
from surefoot.runs.console import Console
from surefoot.runs.run import open_run
from surefoot.tasks.devices import RealDevices
from surefoot_sim.wheels import Chassis

TASK = """
[course]
bounds.box = [0.2, 0.2, 1.0, 0.8]
goal.box = [0.55, 0.2, 1.0, 0.8]
start = [0.35, 0.5, 0]
[learning]
agent = "follower"
episodes = 3
[[simulation.patches]]
area.box = [0.1, 0.1, 0.9, 0.9]
"""


def arena_of(more):
    task = NavigateTask.model_validate(tomllib.loads(TASK + more))
    return simulated_arena(task, np.random.default_rng(0))


def test_looks_and_physics_are_set_apart():
    def colour(arena):
        return arena.picture[120:200, 120:200].mean(axis=(0, 1))

    carpet, ice = arena_of(""), arena_of("surface = 'ice'")
    assert colour(ice) != pytest.approx(colour(carpet), abs=20)
    for disguise in ("seen = false", "look = 'Carpet'"):
        arena = arena_of(f"surface = 'ice'\n{disguise}")
        assert arena.surface_at(0.5, 0.5) == ice.surface_at(0.5, 0.5) != carpet.surface_at(0.5, 0.5)
        assert colour(arena) == pytest.approx(colour(carpet), abs=2)


@pytest.mark.parametrize("heading", [0, 1, math.pi])
def test_a_pull_is_fixed_in_the_room(heading):
    arena = arena_of("slip = 0\nscatter = 0\nveer = 0\npull = [0.1, -0.5]")
    chassis = Chassis(arena, 0.12, 0.12, np.random.default_rng(0))
    chassis.pose = (0.5, 0.5, heading)
    for _ in range(25):
        chassis.roll(0.004, 0.004)
    ahead = 0.1 * math.cos(heading), 0.1 * math.sin(heading)
    assert chassis.pose == pytest.approx((0.51 + ahead[0], 0.45 + ahead[1], heading))


def test_the_tracked_robot_refuses_a_pull():
    with pytest.raises(InputError, match="cannot feel a pull"):
        arena_of("pull = [0, 0.5]\n[robot]\nkind = 'tracked'")


LATE = TASK + "slip = 0.5\nfrom_episode = 3"


def test_a_late_patch_comes_in_its_episode_even_if_the_run_is_resumed(tmp_path):
    class Interrupting(Console):
        def show(self, event):
            if isinstance(event, Ended) and event.episode in (0, 2):
                raise KeyboardInterrupt

    task = NavigateTask.model_validate(tomllib.loads(LATE.replace("episodes = 3", "episodes = 4")))
    run = NavigateRun.new(tmp_path, "test", task, 0)
    for _ in range(2):
        with pytest.raises(KeyboardInterrupt):
            run.carry_on(RealDevices(task), Interrupting())
        run = open_run(tmp_path)
    run.carry_on(RealDevices(task), Console())
    firsts = [steps[0] for steps in run.history().steps.values()]
    assert {step.action for step in firsts} == {"forward"}  # it was told its moves
    strides = [outcome_between(step.pose, step.next_pose).ahead for step in firsts]
    assert strides == pytest.approx([0.08, 0.08, 0.04, 0.04], abs=0.01)


def test_an_environment_counts_episodes_from_its_seed(tmp_path):
    (path := tmp_path / "task.toml").write_text(LATE)
    with gymnasium.make("surefoot.environments:surefoot/Navigate-v0", task=path) as env:
        strides = [
            -env.reset(seed=seed)[1]["pose"].x + env.step(1)[-1]["pose"].x
            for seed in (0, None, None, 0)
        ]
    assert strides == pytest.approx([0.08, 0.08, 0.04, 0.08], abs=0.01)
