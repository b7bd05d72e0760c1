"""`Navigate-v0`: a simulated navigation task as a Gymnasium environment."""

import math
from os import PathLike
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.error import InvalidAction, ResetNeeded

from surefoot.arrays import Floats, Picture
from surefoot.errors import DeviceError
from surefoot.geometry import Pose
from surefoot.navigate import Course
from surefoot.navigate.app.course import blank_course, check_in_view, floor_in, surveyed_course
from surefoot.navigate.app.layers import check_maps
from surefoot.navigate.app.rig import FloorRig
from surefoot.navigate.app.simulated import simulated_floor_rig
from surefoot.navigate.app.task import NavigateTask
from surefoot.navigate.app.world import RobotWorld
from surefoot.navigate.rewards import PAPER_REWARDS
from surefoot.poses.overhead import OverheadCamera
from surefoot.tasks.task import simulated_task


class NavigateEnv(gymnasium.Env[Floats, np.int64]):
    """Observes x and y as shares of the course from -1 to 1, the heading's cosine and sine, and
    then the terrain underfoot, one-hot.

    `arena` is the seed of the floor and camera. The seed given to `reset` is the robot's.
    """

    metadata = {"render_modes": ["rgb_array"], "render_fps": 1}  # noqa: RUF012

    def __init__(
        self, task: str | PathLike[str] = "paper", arena: int = 0, render_mode: str | None = None
    ) -> None:
        _, loaded = simulated_task(str(task), NavigateTask)
        self.task, self.render_mode, self._arena = loaded, render_mode, arena
        self.actions = tuple(loaded.robot.actions)
        self._blank = blank_course(loaded)
        self._rig, self._world = self._connect(stream=0)
        self.course = self._survey()
        self.action_space = spaces.Discrete(len(self.actions))
        self.observation_space = spaces.Box(-1, 1, (4 + len(self.course.labels),), np.float32)
        self._pose: Pose | None = None  # None between episodes
        self._steps, self._broken_down = 0, False
        self._episode = 0  # since the last seed

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Floats, dict[str, Any]]:
        super().reset(seed=seed)
        if seed is not None or self._broken_down:
            self.close()
            stream = int(self.np_random.integers(2**32)) if seed is None else seed
            self._rig, self._world = self._connect(stream)
            self._broken_down = False
        self._episode = self._episode if seed is None else 0
        self._rig.begin_episode(self._episode)
        self._episode += 1
        self._pose, self._steps = self._world.reset(), 0
        return self._observation(self._pose), {"pose": self._pose}

    def step(self, action: np.int64 | int) -> tuple[Floats, float, bool, bool, dict[str, Any]]:
        if self._pose is None:
            raise ResetNeeded("no episode is under way; call reset")
        if action not in self.action_space:
            raise InvalidAction(f"an action is an index into {self.actions}, not {action!r}")
        try:
            pose, _, carried, *_ = self._world.step(self.actions[action])
        except DeviceError:  # a flat battery, which is changed before the next episode
            pose, carried, self._broken_down = self._pose, True, True
        ending = None if carried else self.course.ending(self._pose, pose)
        self._steps += 1
        cut_short = not ending and (carried or self._steps >= self.task.learning.step_limit)
        self._pose = None if ending or cut_short else pose
        info = {"pose": pose, "is_success": ending == "goal"}
        return (
            self._observation(pose),
            PAPER_REWARDS.for_ending(ending),
            bool(ending),
            cut_short,
            info,
        )

    def render(self) -> Picture | None:
        """Return what the overhead camera sees."""
        frame = self._camera.camera.read() if self.render_mode else None
        return frame[0][..., ::-1].copy() if frame else None

    def close(self) -> None:
        self._rig.robot.close()

    def _connect(self, stream: int) -> tuple[FloorRig, RobotWorld]:
        rig, _ = simulated_floor_rig(self.task, self._arena, stream)
        rig.robot.connect()
        assert rig.overhead
        self._camera: OverheadCamera = rig.overhead
        return rig, RobotWorld(self.task, self._blank, rig, lambda event: None)

    def _survey(self) -> Course:
        """Find the terrains in a photograph, as a run does."""
        blank, calibration = self._blank, self._camera.calibration
        check_in_view(self.task.course, calibration)
        check_maps(self.task, blank, calibration)
        floor = floor_in(self._world.photograph_floor(self._camera), calibration, blank)
        return surveyed_course(self.task, blank, calibration, floor)

    def _observation(self, pose: Pose) -> Floats:
        course = self.course
        size = np.multiply(course.terrain.shape[::-1], course.resolution)
        place = np.clip(2 * np.subtract(pose[:2], course.origin) / size - 1, -1, 1)
        underfoot = np.equal(course.labels, course.terrain_at(course.nearest_allowed(pose)))
        facing = math.cos(pose.heading), math.sin(pose.heading)
        return np.concatenate([place, facing, underfoot], dtype=np.float32)
