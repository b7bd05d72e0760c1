"""A task's arena and wheel physics with no camera, radio or motors, for quick comparisons.

Wheels roll just as far as they are told, while the simulated NXT's coast about 7 mm further.
"""

import math

import numpy as np

from surefoot.geometry import Pose
from surefoot.navigate.app.simulated import layout_of, simulated_arena
from surefoot.navigate.episodes import Arrival
from surefoot_sim.stage import PLACING_ERROR
from surefoot_sim.textures import dark_tiles
from surefoot_sim.wheels import STRIDE, Chassis

POSE_NOISE = (0.0005, 0.0005, 0.001)  # standard deviations, as of the simulated camera


def drive(chassis, travel):
    parts = max(math.ceil(max(map(abs, travel)) / STRIDE), 1)
    for _ in range(parts):
        chassis.roll(travel[0] / parts, travel[1] / parts)
    return chassis.pose


class WheelsOnly:
    """Implements `World`. The terrains of its `course` are the floor's true looks."""

    def __init__(self, task, seed):
        if task.robot.kind == "tracked":
            raise SystemExit("--fast has only wheels; leave it out for the tracked robot")
        floor_rng, wheels_rng, self._rng = np.random.default_rng(seed).spawn(3)
        self.task, self.arena = task, simulated_arena(task, floor_rng)
        robot = task.robot
        self.gauge = robot.turning_gauge if robot.kind == "nxt" else robot.body.track_gauge
        self._chassis = Chassis(self.arena, self.gauge, robot.turning_gauge, wheels_rng)
        blank = task.open_course()
        self.course = blank.replace(terrain=self._looks(blank))

    def reset(self):
        self._chassis.pose = tuple(self._rng.normal(self.task.course.start, PLACING_ERROR).tolist())
        return self._seen()

    def step(self, action):
        drive(self._chassis, self.task.robot.actions[action])
        return Arrival(self._seen(), trusted=True)

    def _seen(self):
        x, y, heading = self._rng.normal(self._chassis.pose, POSE_NOISE).tolist()
        return Pose(x, y, math.remainder(heading, math.tau))

    def _looks(self, course):
        arena, patches = self.arena, self.task.simulation.patches
        floors = [self.task.simulation.floor, *patches]
        looks = [str(floor.photo or floor.look or floor.surface) for floor in floors]
        grid = arena.layout.shape, arena.resolution
        layout = layout_of(patches, *grid, arena.origin, [patch.is_drawn for patch in patches])
        labels = np.array([looks.index(look) for look in looks])[layout]
        labels[np.equal(looks, "tiles")[layout] & dark_tiles(*grid)] = len(looks)
        places = course.centres_of(np.moveaxis(np.indices(course.terrain.shape), 0, -1))
        cols, rows = np.moveaxis((places - arena.origin) / arena.resolution, -1, 0).astype(int)
        return labels[rows.clip(0, len(labels) - 1), cols.clip(0, labels.shape[1] - 1)]
