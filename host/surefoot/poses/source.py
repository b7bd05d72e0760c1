"""What the host needs from anything that tells where the robot is."""

import time
from abc import ABC, abstractmethod
from contextlib import AbstractContextManager, nullcontext, suppress
from typing import Any

from surefoot.errors import InputError, NotSeenError
from surefoot.geometry import Pose, as_pose
from surefoot.plugins import Plugin

PATIENCE = 2.0  # seconds for which a pose may be lost before the run pauses
ABSURD = 1e7  # metres or radians; some trackers give the largest float for "lost"
POLL_PERIOD = 0.02  # seconds


class PoseSource(ABC):
    """Gives the robot's pose in the course's coordinates. Only `pose` has no default."""

    @abstractmethod
    def pose(self) -> Pose | None:
        """Return `(x, y, heading)` as of now, or None if the robot is lost."""

    def close(self) -> None:
        """Release whatever it holds."""

    def locate(self, *, level: bool = False) -> Pose:
        """Return the pose of the robot at rest, or raise `NotSeenError` with the reason.

        With `level`, a source that can tell heights refuses a robot that has been picked up.
        """
        deadline = time.monotonic() + PATIENCE
        while time.monotonic() < deadline:
            time.sleep(POLL_PERIOD)
            if pose := self.pose():
                return pose
        raise NotSeenError("the pose source has lost the robot; bring it back into range")

    def locate_after_move(self, still_for: float) -> Pose:
        """Locate a level robot whose wheels have been at rest for so many seconds."""
        return self.locate(level=True)

    def expect_start(self) -> None:
        """Take note that the robot has been carried, and should now stand at the start."""

    def confirm_start(self) -> None:
        """Take note that the robot did stand at the start when it was last located."""

    def watching(self) -> AbstractContextManager[list[str]]:
        """Follow a move. The list that is yielded gains a reason if a hand may have had a part."""
        return nullcontext([])


class PluginPoseSource(PoseSource):
    """A pose source of the user's own, whose answers are checked."""

    def __init__(self, plugin: Plugin, settings: dict[str, Any]) -> None:
        self._plugin = plugin
        plugin.create(settings)

    def pose(self) -> Pose | None:
        answer = self._plugin.call("pose")
        if answer is None:
            return None
        with suppress(InputError):
            pose = as_pose(() if isinstance(answer, str) else answer)
            if max(map(abs, pose)) < ABSURD:
                return pose
        raise self._plugin.nonsense("pose", answer, "three finite numbers (x, y, heading), or None")

    def close(self) -> None:
        self._plugin.close()
