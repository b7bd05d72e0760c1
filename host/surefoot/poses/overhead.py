"""The overhead camera as a pose source: where the robot rests, and whether it was touched."""

import math
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

from surefoot.arrays import Floats, Picture
from surefoot.clock import Clock
from surefoot.errors import NotSeenError
from surefoot.geometry import Pose, wrap_angle
from surefoot.poses.source import PoseSource
from surefoot.robots.settings import MarkerSection
from surefoot.vision.calibration import Calibration
from surefoot.vision.camera import Camera
from surefoot.vision.frames import FRAME_PATIENCE, Frames, only_one
from surefoot.vision.markers import MarkerFinder, grey_of, marker_height, marker_pose
from surefoot.vision.tracker import MarkerTracker

STILL_DISTANCE, STILL_TURN = 0.003, 0.03  # between two frames of a robot at rest
STILL_SECONDS = 0.08  # between those frames, or a slow robot would pass for one at rest
LEAST_LIFT = 0.04  # metres
LEAST_GROWTH = 0.7  # pixels along the marker's side, for a lift to be believed
HIDDEN_SECONDS, HIDDEN_FRAMES = 0.6, 3  # a hand needs longer than this to move a robot
LIFTED_FRAMES = 2
MISMEASURED = 0.03  # metres, in the height that a task gives its marker

LIFTED = "the robot has been picked up; put it down on the floor, or else check robot.marker"


class OverheadCamera(PoseSource):
    """Locates the robot by its marker, and tells from the marker's size if it is picked up.

    Only a camera in `real_time` can be read while the robot moves. `start_height` is that of
    whatever the robot stands on at the start.
    """

    def __init__(
        self,
        camera: Camera,
        calibration: Calibration,
        marker: MarkerSection,
        clock: Clock,
        *,
        real_time: bool = False,
        start_height: float = 0.0,
    ) -> None:
        self.camera, self.calibration, self.real_time = camera, calibration, real_time
        self._marker, self._clock = marker, clock
        self._finder = finder = MarkerFinder(marker.dictionary, marker.id, calibration.mirrored)
        self._frames, self._watched = (Frames(camera, calibration, clock) for _ in range(2))
        self._tracker, self._watcher = MarkerTracker(finder), MarkerTracker(finder)
        self._rest: float | None = None  # how high the marker looked when last located
        self._rest_at_start = marker.height + MISMEASURED + start_height  # until it is seen there

    def pose(self) -> Pose | None:
        with suppress(NotSeenError):
            return self.locate()
        return None

    def expect_start(self) -> None:
        self._rest = self._rest_at_start

    def confirm_start(self) -> None:
        assert self._rest is not None
        self._rest_at_start = min(self._rest_at_start, self._rest)

    def photograph(self) -> Picture:
        """Return a picture taken from now on, or raise `NotSeenError`."""
        picture = self._frames.taken_after(self._clock.now())
        self._frames.check_aim(picture)
        return picture

    def places_in(self, picture: Picture) -> list[Pose]:
        found = self._finder.find(picture)
        return [marker_pose(corners, self.calibration, self._marker.height) for corners in found]

    def locate(self, *, level: bool = False) -> Pose:
        """Return the mean of two agreeing poses seen from now on, or raise `NotSeenError`.

        One frame would not do: a camera that froze in mid-move still gives one that is new.
        With `level`, the robot must be no higher than when it was last located.
        """
        now = self._clock.now()
        return _mean(*self._still_poses(now, now, level))

    def locate_after_move(self, still_for: float) -> Pose:
        """Use frames that are already on their way. The first only vouches for the second."""
        if not still_for:
            return self.locate(level=True)
        rested = self._clock.now() - still_for
        return self._still_poses(rested - STILL_SECONDS, rested, level=True)[1]

    def _still_poses(self, first: float, second: float, level: bool) -> tuple[Pose, Pose]:
        """Return two agreeing poses, from frames that were taken after these times."""
        deadline, earlier = self._clock.now() + FRAME_PATIENCE, None
        while True:
            picture = self._frames.taken_after(second if earlier else first)
            try:
                corners = only_one(self._tracker.find(picture))
                if level and self._is_lifted(picture, corners):
                    raise NotSeenError(LIFTED)
                pose = marker_pose(corners, self.calibration, self._marker.height)
                if earlier and _is_still(earlier, pose):
                    self._frames.check_aim(picture)
                    self._rest = self._height_of(picture, corners)
                    return earlier, pose
                earlier = pose
                self._clock.sleep(STILL_SECONDS)
                raise NotSeenError("the robot is still moving; let go of it")
            except NotSeenError:
                if self._clock.now() > deadline:
                    raise
            del picture  # before the next one comes, since a large one is 36 MB

    @contextmanager
    def watching(self) -> Iterator[list[str]]:
        """Follow the robot in a thread. The list gains a reason if a hand may have moved it."""
        suspicions: list[str] = []
        if not self.real_time:
            yield suspicions
            return
        closing = threading.Event()
        with ThreadPoolExecutor(1) as pool:
            try:  # from before the thread starts, or an interrupt could leave it running
                watch = pool.submit(self._watch, closing, suspicions)
                yield suspicions
            finally:
                closing.set()
        watch.result()

    def _watch(self, closing: threading.Event, suspicions: list[str]) -> None:
        lifted, misses = 0, list[float]()
        fed_at = self._clock.now()
        while not (closing.is_set() or suspicions):
            try:
                frame, fed_at = self._watched.next(), self._clock.now()
            except NotSeenError as trouble:
                if self._clock.now() > fed_at + HIDDEN_SECONDS:
                    suspicions.append(f"the robot moved unseen, since {trouble}")
                continue
            if found := self._watcher.find(frame[0]):
                aloft = all(self._is_lifted(frame[0], corners) for corners in found)
                lifted, misses = lifted + 1 if aloft else 0, []
            else:
                misses.append(frame[1])
            if lifted >= LIFTED_FRAMES:
                suspicions.append("the robot was picked up while it moved")
            elif len(misses) >= HIDDEN_FRAMES and misses[-1] - misses[0] > HIDDEN_SECONDS:
                suspicions.append(
                    "the robot's marker was hidden while it moved; keep clear of it, "
                    "or add light if it blurs"
                )

    def _height_of(self, picture: Picture, corners: Floats) -> float:
        outline = self._finder.reader.refined_corners(grey_of(picture), corners)
        return marker_height(outline, self.calibration, self._marker.size)

    def _is_lifted(self, picture: Picture, corners: Floats) -> bool:
        doubt = self.calibration.camera[2] * LEAST_GROWTH / math.dist(*corners[:2])
        rest = self._rest
        return rest is not None and self._height_of(picture, corners) - rest > max(
            LEAST_LIFT, doubt
        )


def _is_still(a: Pose, b: Pose) -> bool:
    turn = wrap_angle(b.heading - a.heading)
    return math.dist(a[:2], b[:2]) <= STILL_DISTANCE and abs(turn) <= STILL_TURN


def _mean(a: Pose, b: Pose) -> Pose:
    turn = wrap_angle(b.heading - a.heading)
    return Pose((a.x + b.x) / 2, (a.y + b.y) / 2, wrap_angle(a.heading + turn / 2))
