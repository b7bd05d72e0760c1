"""The simulated robot's motors and sensors."""

import math
import random
from typing import NamedTuple

import mujoco

from surefoot_sim.tracked.model import FLIPPER_GIVE, build
from surefoot_sim.tracked.scene import Dimensions, Noise, World

_BELT_LAG = 0.03  # seconds for a belt to get most of the way to a new speed
_BITE = 0.1  # wheelbases that a track rolls with one draw of its slip
_SETTLING = 0.3  # seconds of physics after the robot is put down
_CHARGED, _FLAT = 12.4, 10.5  # volts, of three lithium cells
_FLIPPER = 7  # its place in qpos, after the body's position and quaternion


class Truth(NamedTuple):
    """Where the robot really is: for simulated cameras and judges, and never for a learner.

    (x, y, z) is midway between the axles. Pitch is positive nose up, and roll left side up.
    """

    x: float
    y: float
    z: float
    heading: float
    pitch: float
    roll: float
    flipper: float
    front_axle: tuple[float, float, float]
    rear_axle: tuple[float, float, float]


class Body:
    """Implements the executor's `Hardware`. It starts at the origin with its flippers upright."""

    def __init__(self, size: Dimensions, world: World, noise: Noise, seed: int) -> None:
        self.size, self._floor, self._stairs, self._noise = size, world.floor, world.stairs, noise
        self._slip, self._bite, self._bitten_at = world.slip, [1.0, 1.0], [math.inf] * 2
        self._model = build(size, world.stairs)
        self._physics = self._model.physics
        self._time_step: float = self._physics.opt.timestep
        self._data = mujoco.MjData(self._physics)
        # Views into MuJoCo's memory, fetched once since each look-up costs as much as a step.
        self._position, self._servo = self._data.qpos, self._data.ctrl
        self._places, self._surfaces = self._data.geom_xpos, self._physics.geom_surfacevel
        self._friction = self._physics.geom_friction[:, 0]
        self._nominal_friction = self._friction.copy()
        self._random = random.Random(seed)
        self._odometry = [0.0, 0.0]
        self._owed = 0.0
        self.speeds = (0, 0, 0)  # as the executor last set them
        self.volts = _CHARGED  # it never drains by itself
        self.place(0.0, 0.0, 0.0)

    def place(self, x: float, y: float, heading: float, flipper: float = math.pi / 2) -> None:
        """Put the robot down on whatever is there, as a person would: never twice alike."""
        noise, gauss = self._noise, self._random.gauss
        x, y = gauss(x, noise.start_position), gauss(y, noise.start_position)
        heading = gauss(heading, noise.start_heading)
        self._grip = math.exp(gauss(0, noise.friction))
        self._odometry_gain = [gauss(1, noise.odometry) for _ in range(2)]
        obstacles = self._model.obstacles
        self._friction[obstacles] = self._nominal_friction[obstacles] * self._grip

        mujoco.mj_resetData(self._physics, self._data)
        self._position[:3] = (x, y, self._clear_height(x, y, heading, flipper))
        self._position[3:7] = (math.cos(heading / 2), 0, 0, math.sin(heading / 2))
        self._position[_FLIPPER] = self._flipper_goal = flipper
        self._belts = [0.0, 0.0]
        self._surfaces[:] = 0
        mujoco.mj_forward(self._physics, self._data)
        speeds, self.speeds = self.speeds, (0, 0, 0)
        self.advance(_SETTLING)
        self.speeds = speeds

    def drive(self, left: int, right: int, flipper: int) -> None:
        self.speeds = (left, right, flipper)

    def sense(self) -> tuple[int, int, int, int, int]:
        _, _, _, w, x, y, z, flipper = self._position.tolist()
        pitch, roll = _tilt(w, x, y, z)
        noise, gauss = self._noise, self._random.gauss
        return (
            round(1000 * self._odometry[0]),
            round(1000 * self._odometry[1]),
            round(1000 * gauss(flipper, noise.flipper)),
            round(1000 * gauss(pitch, noise.pitch)),
            round(1000 * gauss(roll, noise.pitch)),
        )

    def battery(self) -> tuple[int, int]:
        return round(1000 * self.volts), round(1000 * _FLAT)

    def advance(self, seconds: float) -> None:
        """Run the physics. Motors and floors are updated once a call, so keep calls short."""
        self._owed += seconds
        steps = int(self._owed / self._time_step + 1e-6)
        if not steps:
            return
        seconds = steps * self._time_step
        self._owed -= seconds
        self._turn_belts(seconds)
        angle, give = float(self._position[_FLIPPER]), 2 * FLIPPER_GIVE
        goal = self._flipper_goal + self.speeds[2] / 1000 * seconds
        self._servo[0] = self._flipper_goal = min(max(goal, angle - give), angle + give)
        places = self._places.tolist()
        for wheel in self._model.wheels:
            self._friction[wheel] = self._grip * self._floor(places[wheel][0], places[wheel][1])
        mujoco.mj_step(self._physics, self._data, steps)

    def truth(self) -> Truth:
        px, py, pz, w, x, y, z, flipper = self._position.tolist()
        ahead = (1 - 2 * (y * y + z * z), 2 * (x * y + w * z), 2 * (x * z - w * y))
        front, rear = (
            (px + reach * ahead[0], py + reach * ahead[1], pz + reach * ahead[2])
            for reach in (self.size.wheelbase / 2, -self.size.wheelbase / 2)
        )
        heading = math.atan2(ahead[1], ahead[0])
        return Truth(px, py, pz, heading, *_tilt(w, x, y, z), flipper, front, rear)

    def _clear_height(self, x: float, y: float, heading: float, flipper: float) -> float:
        """Return the least height at which the level robot has no wheel in the ground."""
        size, cos, sin = self.size, math.cos(heading), math.sin(heading)
        half, reach = size.wheelbase / 2, size.flipper_length
        wheels = (  # how far ahead each is, and how far it hangs below the axles
            (-half, size.wheel_radius),
            (half, size.wheel_radius),
            (half + reach * math.cos(flipper), size.flipper_tip_radius - reach * math.sin(flipper)),
        )
        return max(
            hang + self._ground(x + ahead * cos - left * sin, y + ahead * sin + left * cos)
            for ahead, hang in wheels
            for left in (-size.track_gauge / 2, size.track_gauge / 2)
        )

    def _ground(self, x: float, y: float) -> float:
        return max((stairs.height_at(x, y) for stairs in self._stairs), default=0.0)

    def _turn_belts(self, seconds: float) -> None:
        before = self._belts.copy()
        blend = 1 - math.exp(-seconds / _BELT_LAG)
        for side in range(2):
            wanted = self.speeds[side] / 1000
            gap = wanted - before[side]
            self._belts[side] = wanted if abs(gap) < 1e-4 else before[side] + blend * gap
            self._odometry[side] += self._belts[side] * self._odometry_gain[side] * seconds
        if self._take_bites() or self._belts != before:
            speeds = [belt * bite for belt, bite in zip(self._belts, self._bite, strict=True)]
            self._surfaces[:] = self._model.belts @ speeds

    def _take_bites(self) -> bool:
        """Draw each track's slip afresh once it has rolled a little. Tell whether either has."""
        fresh = False
        for side, rolled in enumerate(self._odometry):
            if self._slip and abs(rolled - self._bitten_at[side]) > _BITE * self.size.wheelbase:
                x, y = self._position[:2].tolist()
                mean, spread = (0.0, 0.0) if self._ground(x, y) else self._slip(x, y)
                self._bite[side] = max(1 - self._random.gauss(mean, spread), 0)
                self._bitten_at[side], fresh = rolled, True
        return fresh


def _tilt(w: float, x: float, y: float, z: float) -> tuple[float, float]:
    """Return pitch and roll as an accelerometer gives them: upside down is a pitch of pi."""
    ahead, left, up = 2 * (x * z - w * y), 2 * (y * z + w * x), 1 - 2 * (x * x + y * y)
    return math.atan2(ahead, up), math.atan2(left, math.hypot(ahead, up))
