"""A simulated webcam, with perspective, lens distortion, uneven light, blur and sensor noise."""

import math
from collections import deque
from collections.abc import Callable, Sequence
from typing import NamedTuple, cast

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.spatial.transform import Rotation

from surefoot_sim.arena import Arena
from surefoot_sim.cards import Card
from surefoot_sim.clock import Clock, VirtualClock

Field = NDArray[np.float32]
Window = tuple[slice, slice]  # rows and columns

FRAME_PERIOD = 1 / 30
GAMMA = 2.2
REFLECTANCE = ((np.arange(256) / 255) ** GAMMA).astype(np.float32)  # by grey level
BLUR = 0.6  # pixels
RIM = math.ceil(4 * BLUR) + 2  # pixels, beyond which no blur reaches
NOISE = 2.5  # grey levels
SUBSAMPLES = 3  # along each side of a pixel that shows a card
MOST_KEPT = 2_100_000  # pixels whose view of the floor is kept, at 24 bytes each
MOST_DRAWN = 80_000  # pixels that are drawn at a time, at 300 bytes each under a card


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

        self._slope = rng.uniform(-0.35, 0.35, 2).astype(np.float32)
        self._vignetting = rng.uniform(0.3, 0.7)
        # Its face stays in 8 bits, and only the part in view is turned into reflectance.
        self._floor = Card(cast(Field, arena.picture), arena.resolution, tuple(target))
        self._fixtures: list[Card] = []
        self.unplugged = False  # `read` ignores this; whatever passes the frames on must not
        self._render_floor()
        # Fresh noise would cost more than the rest of a frame, so each takes a slice of one buffer.
        self._noise = np.empty((2 * min(height, MOST_KEPT // width), 3 * width), np.int8)
        for row in self._noise:
            row[:] = np.rint(rng.normal(0, NOISE, len(row)))

    def read(self) -> tuple[NDArray[np.uint8], float]:
        """Wait for the next frame; return it and the time at which it was taken."""
        cards, taken = self._next_scene()
        picture, height = self._backdrop.copy(), len(self._noise) // 2
        if cards and (window := self._window(cards)):
            picture[window] = self._draw(cards, window)
        for top in range(0, len(picture), height):
            strip, offset = picture[top : top + height], self._rng.integers(self._noise.size // 2)
            noise = self._noise.ravel()[offset : offset + strip.size].reshape(strip.shape)
            cv2.add(strip, noise, strip, dtype=cv2.CV_8U)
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

    def _window(self, cards: Sequence[Card]) -> Window | None:
        """Return the rows and columns that hold all the cards, or None if none is in view."""
        outline = np.mgrid[-0.5:0.5:3j, -0.5:0.5:3j, 0:1].reshape(3, -1).T
        points = [
            outline * (*card.face.shape[1::-1], 0) * card.texel @ card.rotation.T + card.centre
            for card in cards
        ]
        pixels = self.project(np.concatenate(points))
        left, top = (pixels.min(axis=0) - RIM).clip(0, self.size).astype(int)
        right, bottom = (pixels.max(axis=0) + RIM).clip(0, self.size).astype(int)
        return np.s_[top:bottom, left:right] if left < right and top < bottom else None

    def _render_floor(self) -> None:
        self._kept: _View | None = None
        self._backdrop = self._draw([], np.s_[0 : self.size[1], 0 : self.size[0]])

    def _draw(self, cards: Sequence[Card], window: Window) -> NDArray[np.uint8]:
        """Return a window's pixels with no noise. A large one is drawn a strip at a time."""
        rows, cols = window
        height = MOST_DRAWN // (cols.stop - cols.start)
        drawn = np.empty((rows.stop - rows.start, cols.stop - cols.start, 3), np.uint8)
        for top in range(rows.start, rows.stop, height):
            first, last = max(top - RIM, rows.start), min(top + height + RIM, rows.stop)
            _, rays, light, floor = self._view(np.s_[first:last, cols])
            blurred = cv2.GaussianBlur(self._compose(floor, cards, rays) * light, (0, 0), BLUR)
            strip = cv2.convertScaleAbs(cv2.pow(blurred, 1 / GAMMA), alpha=255)
            drawn[top - rows.start :][:height] = strip[top - first :][:height]
        return drawn

    def _view(self, window: Window) -> "_View":
        """Return a window's view of the empty floor. That of its surroundings is kept."""
        if not (self._kept and _overlap(window, self._kept.window) == window):
            (width, height), self._kept = self.size, None
            around = whole = np.s_[0:height, 0:width]
            if width * height > MOST_KEPT:
                rows, cols = (slice(side.start - RIM, side.stop + RIM) for side in window)
                around = _overlap((rows, cols), whole) or whole
            self._kept = self._new_view(around)
        return self._kept.part(window)

    def _new_view(self, window: Window) -> "_View":
        pixels = np.mgrid[window].astype(np.float32)[::-1].reshape(2, -1, 1).transpose(1, 2, 0)
        found = cv2.undistortPoints(np.ascontiguousarray(pixels), self._matrix, self._distortion)
        rays = np.asarray(found, np.float32).reshape(window[0].stop - window[0].start, -1, 2)
        vignette = 1 - self._vignetting * (rays**2).sum(axis=2)
        light = ((1 + rays @ self._slope) * vignette)[..., None].astype(np.float32)
        view = _View(window, rays, light, self._ground(rays))
        for card in self._fixtures:
            if (place := self._window([card])) and (shared := _overlap(place, window)):
                part = view.part(shared)
                part.floor[:] = self._compose(part.floor, [card], part.rays)
        return view

    def _ground(self, rays: Field) -> Field:
        """Return the reflectance where rays meet the floor, which is mirrored beyond its edges."""
        picture, texels = self._floor.face, self._texels(self._floor, rays)
        sides = np.array(picture.shape[1::-1])
        least, most = np.array([cv2.minMaxLoc(texels[..., axis])[:2] for axis in (0, 1)]).T
        left, top = first = (np.minimum(least, 2 * sides - most) - 3).clip(0).astype(int)
        right, bottom = (np.maximum(most, -least) + 3).astype(int)
        seen = cv2.LUT(picture[top:bottom, left:right], REFLECTANCE)
        texels -= first.astype(np.float32)
        floor = cv2.remap(seen, texels, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)
        return np.asarray(floor, np.float32)

    def _compose(self, floor: Field, cards: Sequence[Card], rays: Field) -> Field:
        if not cards:
            return floor
        rays = np.asarray(cv2.resize(rays, None, fx=SUBSAMPLES, fy=SUBSAMPLES), np.float32)
        for card in cards:
            fine = cv2.remap(card.face, self._texels(card, rays), None, cv2.INTER_LINEAR)
            layer = np.asarray(cv2.resize(fine, floor.shape[1::-1], interpolation=cv2.INTER_AREA))
            floor = floor * (1 - layer[..., 3:]) + layer[..., :3]
        return floor

    def _texels(self, card: Card, rays: Field) -> Field:
        """Return where each ray meets the card's plane, in its texels."""
        middle = (np.array(card.face.shape[1::-1]) - 1) / 2
        axes = card.rotation[:, :2] * card.texel
        world_from_texel = np.column_stack([axes, card.centre - axes @ middle - self.position])
        texels = cv2.perspectiveTransform(rays, np.linalg.inv(self._rotation.T @ world_from_texel))
        return np.asarray(texels, np.float32)


class _View(NamedTuple):
    """For each pixel of a window: its direction, its share of light, and the floor in it."""

    window: Window
    rays: Field
    light: Field
    floor: Field

    def part(self, window: Window) -> "_View":
        rows, cols = (
            slice(side.start - own.start, side.stop - own.start)
            for side, own in zip(window, self.window, strict=True)
        )
        return _View(window, self.rays[rows, cols], self.light[rows, cols], self.floor[rows, cols])


def _overlap(one: Window, other: Window) -> Window | None:
    rows, cols = (
        slice(max(a.start, b.start), min(a.stop, b.stop)) for a, b in zip(one, other, strict=True)
    )
    return (rows, cols) if rows.start < rows.stop and cols.start < cols.stop else None
