"""Lays out a task's simulated floor, hangs a camera over it, and calibrates as a person would."""

import math

import numpy as np

from surefoot.briefing.course import paint
from surefoot.clock import Clock
from surefoot.tasks.navigate import NavigateTask
from surefoot.tasks.shapes import extent_of
from surefoot.vision.calibration import Calibration, calibrate_floor
from surefoot.vision.lens_fitting import calibrate_lens
from surefoot.vision.markers import MarkerFinder
from surefoot.vision.pictures import read_picture
from surefoot_sim import textures
from surefoot_sim.arena import Arena, Ground
from surefoot_sim.cards import marker_card
from surefoot_sim.stage import Body, Stage

MARKER_PIXELS = 30  # along its side: 3 mm a pixel for the usual marker
SMALLEST_PICTURE, LONGEST_SIDE = (640, 480), 4000
CHESSBOARD = (9, 6)


def simulated_arena(task: NavigateTask, rng: np.random.Generator) -> Arena:
    """Return the floor under the bounds, and enough around them to see a robot that has left."""
    robot = task.robot
    longest_move = max(abs(travel) for action in robot.actions.values() for travel in action)
    margin = 1.5 * longest_move + robot.marker.size
    least, most = np.reshape(extent_of(task.course.bounds), (2, 2))
    least, span = least - margin, most - least + 2 * margin
    resolution = max(min(robot.marker.size / MARKER_PIXELS, 0.003), span.max() / LONGEST_SIDE)
    origin, shape = (least[0], least[1]), tuple(math.ceil(side / resolution) for side in span[::-1])

    floors = [task.simulation.floor, *task.simulation.patches]
    layout, picture = np.zeros(shape, np.uint8), np.zeros((*shape, 3), np.uint8)
    for index, patch in enumerate(task.simulation.patches, 1):
        layout[paint(patch.area, shape, resolution, origin)] = index
    for index, floor in enumerate(floors):
        if floor.photo:
            photo = read_picture(floor.photo)
            look = textures.lay_photograph(photo, floor.photo_width, layout.shape, resolution)
        else:
            look = textures.generate(floor.surface, layout.shape, resolution, rng)
        np.copyto(picture, look, where=(layout == index)[..., None])
    grounds = [Ground(**floor.habits()) for floor in floors]
    return Arena(grounds, layout, picture, origin, resolution)


def set_stage(
    task: NavigateTask, arena: Arena, body: Body, clock: Clock, rng: np.random.Generator
) -> Stage:
    marker = task.robot.marker
    MarkerFinder(marker.dictionary, marker.id)  # refuses an id that cannot be printed
    wanted = np.array(arena.layout.shape[::-1]) * arena.resolution * MARKER_PIXELS / marker.size
    zoom = np.clip((wanted / SMALLEST_PICTURE).max(), 1, LONGEST_SIDE / SMALLEST_PICTURE[0])
    width, height = (round(side * round(zoom * 4) / 4) for side in SMALLEST_PICTURE)
    card = marker_card(marker.dictionary, marker.id, marker.size)
    return Stage(arena, body, card, marker.height, (width, height), clock, rng)


def calibrate(stage: Stage) -> Calibration:
    """Use only pictures and clicks, so that the host never learns the camera's true settings."""
    lens = calibrate_lens(stage.wave_chessboard(CHESSBOARD), CHESSBOARD)
    return calibrate_floor(stage.camera.size, lens, *stage.survey_floor())
