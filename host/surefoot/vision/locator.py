"""Where the robot has come to rest, from frames that can be trusted."""

import math
import zlib
from collections import deque

from surefoot.arrays import Picture
from surefoot.clock import Clock
from surefoot.geometry import Pose, wrap_angle
from surefoot.vision.calibration import Calibration
from surefoot.vision.camera import Camera
from surefoot.vision.markers import MarkerFinder, marker_pose

PATIENCE = 2.0  # seconds; one bad frame is no reason to pause
STILL_DISTANCE, STILL_TURN = 0.003, 0.03  # between two frames of a robot at rest
REMEMBERED_FRAMES = 64


class NotSeenError(Exception):
    """The camera gives no trustworthy view just now. The message says why."""


class Locator:
    def __init__(
        self,
        camera: Camera,
        calibration: Calibration,
        finder: MarkerFinder,
        marker_height: float,
        clock: Clock,
    ) -> None:
        self._camera, self._calibration, self._clock = camera, calibration, clock
        self._finder, self._marker_height = finder, marker_height
        self._seen: deque[int] = deque(maxlen=REMEMBERED_FRAMES)

    def photograph(self) -> Picture:
        """Return a picture taken from now on, or raise `NotSeenError`."""
        return self._fresh_frame(self._clock.now())

    def locate(self) -> Pose:
        """Return the mean of two agreeing poses seen from now on, or raise `NotSeenError`.

        One frame would not do: a camera that froze in mid-move still gives one that is new.
        """
        since, earlier, near = self._clock.now(), None, None
        while True:
            found = self._finder.find(self._fresh_frame(since), near)
            near = found[0] if len(found) == 1 else None
            if near is not None:
                pose = marker_pose(near, self._calibration, self._marker_height)
                if earlier and (mean := _mean_if_still(earlier, pose)):
                    return mean
                earlier, trouble = pose, "the robot is still moving"
            elif found:
                trouble = "more than one copy of the robot's marker is in view; remove the others"
            else:
                trouble = "the robot's marker is lost; uncover it, or bring the robot into view"
            if self._clock.now() > since + PATIENCE:
                raise NotSeenError(trouble)

    def _fresh_frame(self, since: float) -> Picture:
        deadline = self._clock.now() + PATIENCE
        trouble = "the camera sends no pictures; check its cable"
        while self._clock.now() <= deadline:
            if (frame := self._camera.read()) is None:
                continue
            picture, taken = frame
            if picture.shape[1::-1] != self._calibration.size:
                raise NotSeenError(
                    "the camera's pictures are {}x{}, but it was calibrated at {}x{}".format(
                        *picture.shape[1::-1], *self._calibration.size
                    )
                )
            # Sensor noise makes every real frame differ from every other.
            checksum = zlib.crc32(picture.data)
            if taken >= since and checksum not in self._seen:
                self._seen.append(checksum)
                return picture
            trouble = "the camera's picture is frozen; plug it in again"
        raise NotSeenError(trouble)


def _mean_if_still(a: Pose, b: Pose) -> Pose | None:
    turn = wrap_angle(b.heading - a.heading)
    if math.dist(a[:2], b[:2]) > STILL_DISTANCE or abs(turn) > STILL_TURN:
        return None
    return Pose((a.x + b.x) / 2, (a.y + b.y) / 2, wrap_angle(a.heading + turn / 2))
