"""The scene under the overhead camera, and the simulated person who sets it up."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from surefoot_sim.arena import Arena
from surefoot_sim.camera import SimulatedCamera
from surefoot_sim.cards import Card, chassis_card, chessboard_card
from surefoot_sim.clock import Clock

PLACING_ERROR = (0.01, 0.01, 0.05)  # standard deviations, in metres and radians
MARKER_INSET = 0.14  # metres from the edge of the floor
CLICK_ERROR = 0.3  # pixels, on a zoomed picture


class FloorActor(Protocol):
    """A simulated robot, as `Stage` sees and carries it."""

    @property
    def footprint(self) -> tuple[float, float]:
        """Length and width in metres."""

    def true_pose(self) -> tuple[float, float, float]:
        """Return (x, y, heading) now, for cameras and scoring but never for learners."""

    def place(self, x: float, y: float, heading: float) -> None: ...


class Stage:
    """An arena with a robot and a camera. Its methods do what a person would do there."""

    present = True
    longest_pause = 10.0  # seconds; the simulated person never clears a fault

    def __init__(
        self,
        arena: Arena,
        body: FloorActor,
        marker: Card,
        marker_height: float,
        picture_size: tuple[int, int],
        clock: Clock,
        rng: np.random.Generator,
    ) -> None:
        self.arena, self.body = arena, body
        self._marker, self._marker_height = marker, marker_height
        self._chassis = chassis_card(*body.footprint)
        camera_rng, self._rng = rng.spawn(2)
        self.elevation: Callable[[], float] = lambda: 0.0  # of the ground under the robot
        self._robot_present = False
        self._held: list[Card] = []
        self.lift = 0.0  # metres by which someone holds the robot off the floor
        self.covered = False  # whether the robot's marker is hidden
        self.twin: tuple[float, float] | None = None  # where a second copy of the marker lies
        self.camera = SimulatedCamera(arena, picture_size, self._scene, clock, camera_rng)

    def clear_floor(self) -> None:
        self._robot_present = False

    def place_robot(self, start: tuple[float, float, float]) -> None:
        """Put the robot down about as well as a person would."""
        self.body.place(*self._rng.normal(start, PLACING_ERROR).tolist())
        self._robot_present, self.lift = True, 0.0

    def stand_clear(self) -> None:
        """Do nothing, since the simulated person is never in the camera's way."""

    make_way = stand_clear

    def restore(self, pose: tuple[float, float, float]) -> None:
        """Have the robot stand just where an earlier simulation left it."""
        self.body.place(*pose)
        self._robot_present = True

    def lay_markers(self, markers: Sequence[Card]) -> None:
        """Tape up to four markers near the corners of the floor, none quite straight."""
        middle, span = self._middle_and_span()
        corners = middle + (span / 2 - MARKER_INSET) * [(-1, -1), (1, -1), (1, 1), (-1, 1)]
        turns = self._rng.normal(math.pi / 2, 0.1, 4)
        layout = zip(markers, corners, turns, strict=False)
        self.camera.lay([card.placed(x, y, 0, turn) for card, (x, y), turn in layout])

    def wave_chessboard(self, corners: tuple[int, int]) -> Iterator[NDArray[np.uint8]]:
        """Yield pictures of a chessboard held at a slant in each part of the view."""
        x, y, height = self.camera.position
        board = chessboard_card(corners, square=0.017 * height)
        middle, span = self._middle_and_span()
        for across, down in np.ndindex(3, 3):
            aim = middle + span * 0.29 * (across - 1, down - 1)
            place = (aim[0] + x) / 2, (aim[1] + y) / 2
            heading = self._rng.uniform(-math.pi, math.pi)
            self._held = [board.placed(*place, height / 2, heading, self._rng.uniform(0.4, 0.6))]
            picture, _ = self.camera.read()
            self._held = []
            yield picture

    def survey_floor(self) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """Return nine places measured out on the floor, and where a person clicks on each."""
        middle, span = self._middle_and_span()
        places = middle + span * np.mgrid[-0.4:0.4:3j, -0.4:0.4:3j].reshape(2, -1).T
        pixels = self.camera.project(np.pad(places, ((0, 0), (0, 1))))
        return places, self._rng.normal(pixels, CLICK_ERROR)

    def _middle_and_span(self) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        span = np.array(self.arena.layout.shape[::-1]) * self.arena.resolution
        return self.arena.origin + span / 2, span

    def _scene(self) -> list[Card]:
        if not self._robot_present:
            return self._held
        x, y, heading = self.body.true_pose()
        up = self.lift + self.elevation()
        cards = [self._marker.placed(*self.twin, 0, 0)] if self.twin else []
        cards.append(self._chassis.placed(x, y, up + self._marker_height / 2, heading))
        if not self.covered:
            cards.append(self._marker.placed(x, y, up + self._marker_height, heading))
        return cards
