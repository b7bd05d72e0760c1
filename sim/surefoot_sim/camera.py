"""A simulated webcam, with perspective, lens distortion, uneven light, blur and sensor noise."""

import itertools
import math
from collections import deque
from collections.abc import Callable, Sequence

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.spatial.transform import Rotation

from surefoot_sim.arena import Arena
from surefoot_sim.cards import Card
from surefoot_sim.clock import Clock, VirtualClock

Field = NDArray[np.float32]

FRAME_PERIOD = 1 / 30
GAMMA = 2.2
BLUR = 0.6  # pixels
NOISE = 2.5  # grey levels
SUBSAMPLES = 3  # along each side of a pixel that shows a card
BAND = 128  # rows of a card that are drawn at a time, since subsamples take so much memory


class SimulatedCamera:
    """A simulated camera over the middle of the arena, just high enough to see all of it.

    `rng` picks its mounting, lens and lighting. `scene` returns the cards to draw, lowest first.
    """

    def __init__(
        self,
        arena: Arena,
        size: tuple[int, int],
        scene: Callable[[], Sequence[Card]],
        clock: Clock,
        rng: np.random.Generator,
    ) -> None:
        self._scene, self._clock, self._rng = scene, clock, rng
        self._latency, self._on_the_way = 0.0, deque[tuple[Sequence[Card], float]]()
        width, height = self.size = size
        focal = max(size) * rng.uniform(0.9, 1.05)
        centre = np.array(size) * rng.uniform(0.49, 0.51, 2)
        self._matrix = np.array([[focal, 0, centre[0]], [0, focal, centre[1]], [0, 0, 1]])
        self._distortion = np.array([rng.uniform(-0.18, -0.08), rng.uniform(0, 0.05), 0, 0])

        span = np.array(arena.layout.shape[::-1]) * arena.resolution
        # World from camera: looking down, with +y at the top of the picture, and a little askew.
        askew = Rotation.from_rotvec(rng.uniform(-1, 1, 3) * (0.07, 0.07, 0.02)).as_matrix()
        self._rotation = askew @ np.diag([1.0, -1.0, -1.0])
        target = np.array([*(arena.origin + span / 2), 0])
        self.position = target - self._rotation[:, 2] * focal * (span / size).max()

        pixels = np.mgrid[:height, :width][::-1].reshape(2, -1, 1).transpose(1, 2, 0)
        rays = cv2.undistortPoints(pixels.astype(np.float32), self._matrix, self._distortion)
        self._rays = rays.reshape(height, width, 2)
        slope = rng.uniform(-0.35, 0.35, 2).astype(np.float32)
        vignette = 1 - rng.uniform(0.3, 0.7) * (self._rays**2).sum(axis=2)
        self._light = ((1 + self._rays @ slope) * vignette)[..., None].astype(np.float32)

        reflectance = ((np.arange(256) / 255) ** GAMMA).astype(np.float32)[arena.picture]
        self._ground = Card(reflectance, arena.resolution, tuple(target))
        self._fixtures: list[Card] = []
        self.unplugged = False  # `read` ignores this; whatever passes the frames on must not
        self._render_floor()
        # Fresh noise would cost more than the rest of a frame, so each takes a slice of one buffer.
        rows = (np.rint(rng.normal(0, NOISE, 3 * width)).astype(np.int8) for _ in range(2 * height))
        self._noise = np.concatenate(list(rows))

    def read(self) -> tuple[NDArray[np.uint8], float]:
        """Wait for the next frame; return it and the time at which it was taken."""
        cards, taken = self._next_scene()
        floor, empty = self._backdrop
        offset = self._rng.integers(empty.size)
        noise = self._noise[offset : offset + empty.size].reshape(empty.shape)
        picture = np.asarray(cv2.add(empty, noise, dtype=cv2.CV_8U), np.uint8)
        if cards and (window := self._window(cards)):
            exposed = self._expose(self._compose(floor, cards, window), window)
            picture[window] = cv2.add(exposed, noise[window], dtype=cv2.CV_8U)
        return picture, taken

    def delay(self, latency: float) -> None:
        """Make frames arrive so many seconds after they are taken, in simulated time."""
        clock = self._clock
        assert isinstance(clock, VirtualClock)
        self._latency, self._on_the_way = latency, deque(maxlen=int(latency / FRAME_PERIOD) + 2)
        clock.every(FRAME_PERIOD, lambda: self._on_the_way.append((self._scene(), clock.now())))

    def lay(self, cards: Sequence[Card]) -> None:
        """Replace the fixed cards, which are drawn once as part of the floor."""
        self._fixtures = list(cards)
        self._render_floor()

    def bump(self, turn: tuple[float, float, float] = (0.02, 0.01, 0.01)) -> None:
        """Turn the camera by these radians about its own axes."""
        self._rotation = self._rotation @ Rotation.from_rotvec(turn).as_matrix()
        self._render_floor()

    def floor_at(self, pixels: NDArray[np.float64]) -> NDArray[np.float64]:
        """Return the (x, y) on the floor that (n, 2) pixels show."""
        flat = cv2.undistortPoints(pixels[:, None].astype(float), self._matrix, self._distortion)
        rays = np.pad(np.reshape(flat, (-1, 2)), ((0, 0), (0, 1)), constant_values=1)
        rays = rays @ self._rotation.T
        return self.position[:2] - rays[:, :2] / rays[:, 2:] * self.position[2]

    def project(self, points: NDArray[np.float64]) -> NDArray[np.float64]:
        """Return the pixels at which (n, 3) points appear."""
        local = (points - self.position) @ self._rotation
        pixels, _ = cv2.projectPoints(
            local, np.zeros(3), np.zeros(3), self._matrix, self._distortion
        )
        return np.asarray(pixels, np.float64).reshape(-1, 2)

    def _next_scene(self) -> tuple[Sequence[Card], float]:
        """Wait for a frame to arrive. Return what it shows, and when that was."""
        if not self._latency:
            self._clock.sleep(FRAME_PERIOD)
            return self._scene(), self._clock.now()
        while True:
            if not self._on_the_way:
                self._clock.sleep(FRAME_PERIOD / 2)
                continue
            cards, taken = self._on_the_way.popleft()
            if (wait := taken + self._latency - self._clock.now()) > 0:  # or else it was missed
                self._clock.sleep(wait)
                return cards, taken

    def _window(self, cards: Sequence[Card]) -> tuple[slice, slice] | None:
        """Return the rows and columns that hold all the cards, or None if none is in view."""
        outline = np.mgrid[-0.5:0.5:3j, -0.5:0.5:3j, 0:1].reshape(3, -1).T
        points = [
            outline * (*card.face.shape[1::-1], 0) * card.texel @ card.rotation.T + card.centre
            for card in cards
        ]
        pixels = self.project(np.concatenate(points))
        margin = math.ceil(4 * BLUR) + 2
        left, top = (pixels.min(axis=0) - margin).clip(0, self.size).astype(int)
        right, bottom = (pixels.max(axis=0) + margin).clip(0, self.size).astype(int)
        return np.s_[top:bottom, left:right] if left < right and top < bottom else None

    def _render_floor(self) -> None:
        floor = self._sample(self._ground, self._rays, cv2.BORDER_REFLECT)
        for card in self._fixtures:
            if window := self._window([card]):
                floor[window] = self._compose(floor, [card], window)
        self._backdrop = floor, self._expose(floor, np.s_[:, :])

    def _compose(self, floor: Field, cards: Sequence[Card], window: tuple[slice, slice]) -> Field:
        view = floor[window].copy()
        rays = np.asarray(cv2.resize(self._rays[window], None, fx=SUBSAMPLES, fy=SUBSAMPLES))
        for top, card in itertools.product(range(0, len(view), BAND), cards):
            band = view[top : top + BAND]
            own = rays[SUBSAMPLES * top : SUBSAMPLES * (top + BAND)]
            fine = self._sample(card, own, cv2.BORDER_CONSTANT)
            layer = np.asarray(cv2.resize(fine, band.shape[1::-1], interpolation=cv2.INTER_AREA))
            band[:] = band * (1 - layer[..., 3:]) + layer[..., :3]
        return view

    def _sample(self, card: Card, rays: cv2.typing.MatLike, border: int) -> Field:
        """Return what each ray meets on the card's plane."""
        middle = (np.array(card.face.shape[1::-1]) - 1) / 2
        axes = card.rotation[:, :2] * card.texel
        world_from_texel = np.column_stack([axes, card.centre - axes @ middle - self.position])
        texels = cv2.perspectiveTransform(rays, np.linalg.inv(self._rotation.T @ world_from_texel))
        seen = cv2.remap(card.face, texels, None, cv2.INTER_LINEAR, borderMode=border)
        return np.asarray(seen, np.float32)

    def _expose(self, view: Field, window: tuple[slice, slice]) -> NDArray[np.uint8]:
        blurred = cv2.GaussianBlur(view * self._light[window], (0, 0), BLUR)
        return np.asarray(cv2.convertScaleAbs(cv2.pow(blurred, 1 / GAMMA), alpha=255), np.uint8)
