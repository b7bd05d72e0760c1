"""A navigation task or a mission in the simulator."""

import numpy as np

from surefoot.clock import Clock
from surefoot.experiments.navigate.rig import FloorRig
from surefoot.robots import Robot
from surefoot.tasks.mission import MissionTask
from surefoot.tasks.navigate import NavigateTask
from surefoot.tasks.tracked import TrackedSection
from surefoot.wiring.devices import nxt_robot
from surefoot.wiring.simulated.floor import calibrate, set_stage, simulated_arena
from surefoot_sim.arena import Arena
from surefoot_sim.clock import VirtualClock
from surefoot_sim.nxt.body import WheeledBody
from surefoot_sim.nxt.brick import VirtualBrick
from surefoot_sim.nxt.link import VirtualPort
from surefoot_sim.stage import Body, Stage


def simulated_floor_rig(task: NavigateTask, seed: int, stream: int = 0) -> tuple[FloorRig, Stage]:
    """Return a rig whose robot is not yet connected, and the truth behind it.

    Each `stream` of a seed has the same floor and camera, but its own noise in the robot.
    """
    if isinstance(task, MissionTask):
        from surefoot.wiring.simulated.mission import simulated_mission_rig  # which loads MuJoCo

        return simulated_mission_rig(task, seed, stream)
    clock = VirtualClock()
    # The learner's generator is seeded with `seed` itself; these are independent of it.
    floor_rng, robot_rng, stage_rng = np.random.default_rng(seed).spawn(3)
    robot_rng = np.random.default_rng([seed, stream]) if stream else robot_rng
    arena = simulated_arena(task, floor_rng)
    robot, body = _simulated_robot(task, arena, clock, robot_rng)
    stage = set_stage(task, arena, body, clock, stage_rng)
    return FloorRig(robot, stage.camera, calibrate(stage), stage, clock), stage


def _simulated_robot(
    task: NavigateTask, arena: Arena, clock: Clock, rng: np.random.Generator
) -> tuple[Robot, Body]:
    section, (link_rng, body_rng) = task.robot, rng.spawn(2)
    if isinstance(section, TrackedSection):
        from surefoot.wiring.simulated.tracked import simulated_robot  # which loads MuJoCo
        from surefoot_sim.tracked import World

        world = World(lambda x, y: arena.ground_at(x, y).friction)
        return simulated_robot(section, world, clock, int(body_rng.integers(2**32)))
    brick = VirtualBrick(clock, sag=task.simulation.battery_sag)
    left, right = map("ABC".index, section.motors)
    body = WheeledBody(brick, arena, (left, right), section.wheel_diameter, body_rng)
    return nxt_robot(section, lambda: VirtualPort(brick, clock, link_rng), clock), body
