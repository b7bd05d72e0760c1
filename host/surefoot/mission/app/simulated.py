"""A mission in the simulator: obstacles, ground on which tracks slip, and a radio with gaps."""

import cv2
import numpy as np

from surefoot.climb.app.experiment import ClimbExperiment
from surefoot.climb.app.run import ClimbRun
from surefoot.climb.app.simulated import simulated_climb_rig
from surefoot.mission.app.course import obstacle_profile, obstacles_of
from surefoot.mission.app.task import MissionTask
from surefoot.navigate.app.rig import FloorRig
from surefoot.navigate.app.simulated import rig_on, set_stage, simulated_arena
from surefoot.navigate.app.simulation_settings import PatchSection
from surefoot.robots.tracked.simulated import simulated_robot
from surefoot.runs.console import Console
from surefoot.settings.shapes import Shape
from surefoot_sim.arena import Arena
from surefoot_sim.clock import VirtualClock
from surefoot_sim.stage import Stage
from surefoot_sim.tracked import Stairs, Truth, World


def covers(area: list[Shape], x: float, y: float) -> bool:
    outlines = (np.subtract(shape.outline(), (x, y)).astype(np.float32) for shape in area)
    return any(cv2.pointPolygonTest(outline, (0, 0), False) >= 0 for outline in outlines)


def mission_arena(task: MissionTask, rng: np.random.Generator) -> Arena:
    """Return the floor, on which the camera sees each obstacle as a flat wooden patch."""
    tops = [
        PatchSection(surface="wood", area=[Shape(polygon=obstacle.outline())])
        for obstacle in obstacles_of(task)
    ]
    simulation = task.simulation.model_copy(update={"patches": [*task.simulation.patches, *tops]})
    return simulated_arena(task.model_copy(update={"simulation": simulation}), rng)


def mission_world(task: MissionTask, arena: Arena) -> World:
    def slip(x: float, y: float) -> tuple[float, float]:
        surface = arena.surface_at(x, y)
        return surface.slip, surface.scatter

    stairs = [Stairs(**dict(each)) for each in task.obstacles]
    return World(lambda x, y: arena.surface_at(x, y).friction, stairs, slip)


def in_range(task: MissionTask, truth: Truth) -> bool:
    return not covers([*task.radio.dropout, *task.simulation.dropout], truth.x, truth.y)


def simulated_mission_rig(task: MissionTask, seed: int, stream: int = 0) -> tuple[FloorRig, Stage]:
    """Return what `simulated_floor_rig` does for navigation."""
    clock = VirtualClock()
    floor_rng, stage_rng = np.random.default_rng(seed).spawn(2)
    arena = mission_arena(task, floor_rng)
    body_seed = int(np.random.default_rng([seed, stream, 1]).integers(2**32))
    world = mission_world(task, arena)
    robot, simulator = simulated_robot(task.robot, world, clock, body_seed)
    simulator.place(*task.course.start)
    if task.radio.dropout or task.simulation.dropout:
        simulator.in_range = lambda truth: in_range(task, truth)
    stage = set_stage(task, arena, simulator, clock, stage_rng)
    axle_height = task.robot.body.scaled()["wheel_radius"]
    stage.elevation = lambda: simulator.truth().z - axle_height
    return rig_on(stage, robot, task, clock), stage


def practise(task: MissionTask, run: ClimbRun, console: Console) -> None:
    """Learn on a copy of the obstacle, with the floor that lies before it."""
    climb, seed = run.manifest.task, run.manifest.seed
    profile = obstacle_profile(climb.obstacle)
    obstacle = next(each for each in obstacles_of(task) if each.profile == profile)
    foot = obstacle.place(climb.start / 2)
    patches = [patch for patch in task.simulation.patches if covers(patch.area, *foot)]
    floor = patches[-1] if patches else task.simulation.floor
    if not run.finished():
        run.report_path.unlink(missing_ok=True)  # or it would pass for the final one
        ClimbExperiment(run).carry_on(
            simulated_climb_rig(climb, seed, run.record.size, floor.physics()), console
        )
    run.write_report()
