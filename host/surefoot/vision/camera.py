"""Cameras, and a real one through OpenCV."""

import threading
from typing import Protocol, Self

import cv2
import numpy as np

from surefoot.arrays import Picture
from surefoot.clock import Clock
from surefoot.errors import DeviceError

FRAME_TIMEOUT = 1.0


class Camera(Protocol):
    def read(self) -> tuple[Picture, float] | None:
        """Wait for a new frame. Return it with a time no later than it was taken, or None."""


class LiveCamera:
    """A device or stream, drained by a thread so that no frame waits in a buffer.

    `latency` is the longest that a frame takes to arrive, in seconds.
    """

    def __init__(
        self, source: int | str, size: tuple[int, int], latency: float, clock: Clock
    ) -> None:
        self._source, self._size, self._latency, self._clock = source, size, latency, clock
        self._frame: tuple[Picture, float] | None = None
        self._arrived = threading.Condition()
        self._closing = threading.Event()

    def __enter__(self) -> Self:
        capture = cv2.VideoCapture()
        if not self._open(capture):
            raise DeviceError(
                "cannot open the camera; check camera.source, and that no other program is using it"
            )
        self._thread = threading.Thread(target=self._drain, args=(capture,), daemon=True)
        self._thread.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._closing.set()
        self._thread.join(FRAME_TIMEOUT)

    def read(self) -> tuple[Picture, float] | None:
        with self._arrived:
            return self._frame if self._arrived.wait(FRAME_TIMEOUT) else None

    def _open(self, capture: cv2.VideoCapture) -> bool:
        if (opened := capture.open(self._source)) and isinstance(self._source, int):
            capture.set(cv2.CAP_PROP_FRAME_WIDTH, self._size[0])
            capture.set(cv2.CAP_PROP_FRAME_HEIGHT, self._size[1])
        return opened

    def _drain(self, capture: cv2.VideoCapture) -> None:
        while not self._closing.is_set():
            delivered, picture = capture.read()
            if delivered:
                with self._arrived:
                    self._frame = (np.asarray(picture, np.uint8), self._clock.now() - self._latency)
                    self._arrived.notify_all()
            elif not self._closing.wait(FRAME_TIMEOUT):  # it may have been plugged in again
                self._open(capture)
        capture.release()
