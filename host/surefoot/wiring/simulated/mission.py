"""A mission in the simulator: obstacles, ground on which tracks slip, and a radio with gaps."""

import cv2
import numpy as np

from surefoot.briefing.mission import obstacle_kind, obstacles_of
from surefoot.experiments.climb.experiment import Climbing
from surefoot.experiments.desk import Desk
from surefoot.experiments.navigate.rig import FloorRig
from surefoot.reports.climb import write_climb_report
from surefoot.runs.climb_run import ClimbRun
from surefoot.tasks.mission import MissionTask
from surefoot.tasks.shapes import Shape
from surefoot.tasks.simulation import PatchSection
from surefoot.wiring.simulated.climb import simulated_climb_rig
from surefoot.wiring.simulated.floor import calibrate, set_stage, simulated_arena
from surefoot.wiring.simulated.tracked import simulated_robot
from surefoot_sim.arena import Arena
from surefoot_sim.clock import VirtualClock
from surefoot_sim.stage import Stage
from surefoot_sim.tracked import Stairs, Truth, World


def covers(area: list[Shape], x: float, y: float) -> bool:
    outlines = (np.array(shape.outline(), np.float32) for shape in area)
    return any(cv2.pointPolygonTest(outline, (x, y), False) >= 0 for outline in outlines)


def mission_arena(task: MissionTask, rng: np.random.Generator) -> Arena:
    """The camera sees each obstacle as a wooden patch of floor, which hides nothing."""
    tops = [
        PatchSection(surface="wood", area=[Shape(polygon=obstacle.outline())])
        for obstacle in obstacles_of(task)
    ]
    simulation = task.simulation.model_copy(update={"patches": [*task.simulation.patches, *tops]})
    return simulated_arena(task.model_copy(update={"simulation": simulation}), rng)


def mission_world(task: MissionTask, arena: Arena) -> World:
    def slip(x: float, y: float) -> tuple[float, float]:
        ground = arena.ground_at(x, y)
        return ground.slip, ground.scatter

    stairs = [Stairs(**dict(each)) for each in task.obstacles]
    return World(lambda x, y: arena.ground_at(x, y).friction, stairs, slip)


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
    return FloorRig(robot, stage.camera, calibrate(stage), stage, clock), stage


def practise(task: MissionTask, run: ClimbRun, desk: Desk) -> None:
    """Learn on a copy of the obstacle, with the floor that lies before it."""
    climb, seed = run.manifest.task, run.manifest.seed
    kind = obstacle_kind(climb.obstacle)
    obstacle = next(each for each in obstacles_of(task) if each.kind == kind)
    foot = obstacle.place(climb.start / 2)
    patches = [patch for patch in task.simulation.patches if covers(patch.area, *foot)]
    floor = patches[-1] if patches else task.simulation.floor
    if not run.finished():
        run.report_path.unlink(missing_ok=True)  # or it would pass for the final one
        Climbing(run).carry_on(simulated_climb_rig(climb, seed, run.record.size, floor), desk)
    write_climb_report(run)
