"""A task's simulated floor, with a robot on it and a calibrated camera above."""

import math
from functools import partial
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from surefoot.clock import Clock
from surefoot.errors import InputError
from surefoot.navigate.app.painting import paint
from surefoot.navigate.app.rig import FloorRig
from surefoot.navigate.app.simulation_settings import PatchSection
from surefoot.navigate.app.task import FloorTask
from surefoot.poses.overhead import OverheadCamera
from surefoot.robots import Robot
from surefoot.settings.shapes import extent_of
from surefoot.vision.calibration import Calibration, calibrate_floor
from surefoot.vision.lens_fitting import calibrate_lens
from surefoot.vision.markers import MarkerFinder
from surefoot.vision.pictures import read_picture
from surefoot_sim import textures
from surefoot_sim.arena import Arena, Surface
from surefoot_sim.cards import marker_card
from surefoot_sim.clock import VirtualClock
from surefoot_sim.stage import FloorActor, Stage

MARKER_PIXELS = 30  # along its side: 3 mm a pixel for the usual marker
SMALLEST_PICTURE, LONGEST_SIDE = (640, 480), 4000
CHESSBOARD = (9, 6)


def simulated_floor_rig(task: FloorTask, seed: int, stream: int = 0) -> tuple[FloorRig, Stage]:
    """Return a rig whose robot is not yet connected, and the truth behind it.

    Each `stream` of a seed has the same floor and camera, but its own noise in the robot.
    """
    clock = VirtualClock()
    # The learner's generator is seeded with `seed` itself; these are independent of it.
    floor_rng, robot_rng, stage_rng = np.random.default_rng(seed).spawn(3)
    robot_rng = np.random.default_rng([seed, stream]) if stream else robot_rng
    arena, sag = simulated_arena(task, floor_rng), task.simulation.battery_sag
    robot, body = task.robot.simulator().in_process(arena, clock, robot_rng, sag)
    stage = set_stage(task, arena, body, clock, stage_rng)
    return rig_on(stage, robot, task, clock), stage


def rig_on(stage: Stage, robot: Robot, task: FloorTask, clock: Clock) -> FloorRig:
    """Return the rig of a robot on a stage, whose camera is calibrated first."""
    camera = OverheadCamera(stage.camera, calibrate(stage), task.robot.marker, clock)
    if latency := task.simulation.camera_latency:
        stage.camera.delay(latency)
    return FloorRig(robot, camera, stage, clock, stage.arena.begin_episode, stage.restore)


def simulated_arena(task: FloorTask, rng: np.random.Generator) -> Arena:
    """Return the floor under the bounds, and enough around them to see a robot that has left."""
    robot = task.robot
    longest_move = max(abs(travel) for action in robot.actions.values() for travel in action)
    margin = 1.5 * longest_move + robot.marker.size
    least, most = np.reshape(extent_of(task.course.bounds), (2, 2))
    least, span = least - margin, most - least + 2 * margin
    resolution = max(min(robot.marker.size / MARKER_PIXELS, 0.003), span.max() / LONGEST_SIDE)
    origin, shape = (least[0], least[1]), tuple(math.ceil(side / resolution) for side in span[::-1])

    patches = task.simulation.patches
    floors = [task.simulation.floor, *patches]
    if robot.kind == "tracked" and any(any(floor.pull) for floor in floors):
        raise InputError(
            "the simulated tracked robot cannot feel a pull; remove it, or use a robot on wheels"
        )
    lay = partial(layout_of, patches, shape, resolution, origin)

    def layout_in(episode: int) -> NDArray[np.uint8]:
        return lay([patch.from_episode <= episode + 1 for patch in patches])

    drawn = [patch.is_drawn for patch in patches]
    layout, picture = lay(drawn), np.zeros((*shape, 3), np.uint8)
    for index, floor in compress(enumerate(floors), [True, *drawn]):
        if floor.photo:
            photo = read_picture(floor.photo)
            look = textures.lay_photograph(photo, floor.photo_width, layout.shape, resolution)
        else:
            look = textures.generate(floor.look or floor.surface, layout.shape, resolution, rng)
        np.copyto(picture, look, where=(layout == index)[..., None])
        del look  # a large floor's takes 30 MB
    surfaces = [Surface(**floor.physics(), pull=floor.pull) for floor in floors]
    changes = any(patch.from_episode > 1 for patch in patches)
    return Arena(
        surfaces, layout_in(0), picture, origin, resolution, layout_in if changes else None
    )


def layout_of(
    patches: list[PatchSection],
    shape: tuple[int, ...],
    resolution: float,
    origin: tuple[float, float],
    laid: list[bool],
) -> NDArray[np.uint8]:
    """Return the topmost of the `laid` patches in each cell, from 1, and 0 on the bare floor."""
    layout = np.zeros(shape, np.uint8)
    for index, patch in compress(enumerate(patches, 1), laid):
        layout[paint(patch.area, shape, resolution, origin)] = index
    return layout


def set_stage(
    task: FloorTask, arena: Arena, body: FloorActor, clock: Clock, rng: np.random.Generator
) -> Stage:
    """Return a stage with a camera over the arena, fine enough to read the robot's marker."""
    marker = task.robot.marker
    MarkerFinder(marker.dictionary, marker.id)  # refuses an id that cannot be printed
    wanted = np.array(arena.layout.shape[::-1]) * arena.resolution * MARKER_PIXELS / marker.size
    zoom = np.clip((wanted / SMALLEST_PICTURE).max(), 1, LONGEST_SIDE / SMALLEST_PICTURE[0])
    width, height = (round(side * round(zoom * 4) / 4) for side in SMALLEST_PICTURE)
    card = marker_card(marker.dictionary, marker.id, marker.size)
    return Stage(arena, body, card, marker.height, (width, height), clock, rng)


def calibrate(stage: Stage) -> Calibration:
    """Calibrate a stage's camera from pictures and clicks alone, never from its true settings."""
    lens = calibrate_lens(stage.wave_chessboard(CHESSBOARD), CHESSBOARD, quick=True)
    return calibrate_floor(stage.camera.size, lens, *stage.survey_floor())
