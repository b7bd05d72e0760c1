"""Wires a task's devices, real or simulated, into a rig."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np

from surefoot.cli import tracked_rig
from surefoot.cli.given_calibration import given_calibration
from surefoot.cli.operator import TerminalOperator
from surefoot.cli.progress import Progress
from surefoot.cli.simulated_floor import calibrate, set_stage, simulated_arena
from surefoot.clock import Clock, WallClock
from surefoot.experiments.rig import Rig
from surefoot.robots import Robot
from surefoot.robots.nxt import NxtRobot, open_serial_port
from surefoot.robots.nxt.serial_socket import Port
from surefoot.tasks.navigate import NavigateTask
from surefoot.tasks.robot import NxtSection
from surefoot.tasks.tracked import TrackedSection
from surefoot.vision.camera import LiveCamera
from surefoot_sim.arena import Arena
from surefoot_sim.clock import VirtualClock
from surefoot_sim.nxt.body import WheeledBody
from surefoot_sim.nxt.brick import VirtualBrick
from surefoot_sim.nxt.link import VirtualPort
from surefoot_sim.stage import Body, Stage


@contextmanager
def open_rig(task: NavigateTask, seed: int, progress: Progress) -> Iterator[Rig]:
    """Connect everything. Whatever happens inside, the motors are released on the way out."""
    if task.robot.simulated:
        rig, _ = simulated_rig(task, seed)
        with rig.robot:
            yield rig
        return
    assert task.camera
    clock, calibration = WallClock(), given_calibration(task.camera)
    with _real_robot(task.robot, clock) as robot:
        robot.check_armed()  # before anyone has walked anywhere
        with LiveCamera(task.camera.source, task.camera.size, task.camera.latency, clock) as camera:
            yield Rig(robot, camera, calibration, TerminalOperator(robot, progress), clock)


def simulated_rig(task: NavigateTask, seed: int) -> tuple[Rig, Stage]:
    """Return a rig whose robot is not yet connected, and the truth behind it."""
    clock = VirtualClock()
    # The learner's generator is seeded with `seed` itself; these are independent of it.
    floor_rng, robot_rng, stage_rng = np.random.default_rng(seed).spawn(3)
    arena = simulated_arena(task, floor_rng)
    robot, body = _simulated_robot(task, arena, clock, robot_rng)
    stage = set_stage(task, arena, body, clock, stage_rng)
    return Rig(robot, stage.camera, calibrate(stage), stage, clock), stage


def _real_robot(section: NxtSection | TrackedSection, clock: Clock) -> Robot:
    if isinstance(section, TrackedSection):
        return tracked_rig.real_robot(section)
    name = section.port
    assert name
    return _nxt(section, lambda: open_serial_port(name), clock)


def _simulated_robot(
    task: NavigateTask, arena: Arena, clock: Clock, rng: np.random.Generator
) -> tuple[Robot, Body]:
    section, (link_rng, body_rng) = task.robot, rng.spawn(2)
    if isinstance(section, TrackedSection):
        from surefoot_sim.tracked import World  # MuJoCo loads only for this robot

        world = World(lambda x, y: arena.ground_at(x, y).friction)
        return tracked_rig.simulated_robot(section, world, clock, int(body_rng.integers(2**32)))
    brick = VirtualBrick(clock, sag=task.simulation.battery_sag)
    left, right = map("ABC".index, section.motors)
    body = WheeledBody(brick, arena, (left, right), section.wheel_diameter, body_rng)
    return _nxt(section, lambda: VirtualPort(brick, clock, link_rng), clock), body


def _nxt(section: NxtSection, open_port: Callable[[], Port], clock: Clock) -> NxtRobot:
    return NxtRobot(
        open_port,
        clock,
        motors=section.motors,
        wheel_diameter=section.wheel_diameter,
        power=section.power,
        min_volts=section.min_volts,
    )
