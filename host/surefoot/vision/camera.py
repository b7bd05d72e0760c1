"""Cameras, and a real one through OpenCV."""

import os
import threading
from typing import Protocol, Self

import cv2
import numpy as np

from surefoot.arrays import Picture
from surefoot.clock import Clock
from surefoot.errors import DeviceError

FRAME_TIMEOUT = 1.0  # seconds
SILENT = "the camera sends no pictures; check its cable"
STREAM_TIMEOUT = 5000  # milliseconds, for a stream to open or to send more


class Camera(Protocol):
    def read(self) -> tuple[Picture, float] | None:
        """Wait for a new frame. Return it with a time no later than it was taken, or None."""


def next_picture(camera: Camera) -> Picture:
    if (frame := camera.read() or camera.read()) is None:
        raise DeviceError(SILENT)
    return frame[0]


class LiveCamera:
    """A device or stream, drained by a thread so that no frame waits in a buffer.

    `latency` is the longest that a frame takes to arrive, in seconds. Any number of threads
    may read, and they share each picture, which is read-only.
    """

    def __init__(
        self, source: int | str, size: tuple[int, int], latency: float, clock: Clock
    ) -> None:
        self._source, self._size, self._latency, self._clock = source, size, latency, clock
        self._frame: tuple[Picture, float] | None = None
        self._arrived = threading.Condition()
        self._closing = threading.Event()

    def __enter__(self) -> Self:
        # Both libraries would print a stream's address, with any password in it.
        os.environ["OPENCV_FFMPEG_LOGLEVEL"] = "-8"
        cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)
        capture = cv2.VideoCapture()
        if not self._open(capture):
            raise DeviceError(
                "cannot open the camera; check camera.source, and that no other program is using it"
            )
        if capture.get(cv2.CAP_PROP_FRAME_COUNT) > 0:
            capture.release()
            raise DeviceError("camera.source is a recording; give its path, or a live camera")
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
        if isinstance(self._source, str) and "://" in self._source:
            waits = cv2.CAP_PROP_OPEN_TIMEOUT_MSEC, cv2.CAP_PROP_READ_TIMEOUT_MSEC
            settings = [value for wait in waits for value in (wait, STREAM_TIMEOUT)]
            return capture.open(self._source, cv2.CAP_FFMPEG, settings)
        if opened := capture.open(self._source):
            capture.set(cv2.CAP_PROP_FRAME_WIDTH, self._size[0])
            capture.set(cv2.CAP_PROP_FRAME_HEIGHT, self._size[1])
        return opened

    def _drain(self, capture: cv2.VideoCapture) -> None:
        while not self._closing.is_set():
            delivered, picture = capture.read()
            if delivered:
                picture.flags.writeable = False
                with self._arrived:
                    self._frame = (np.asarray(picture, np.uint8), self._clock.now() - self._latency)
                    self._arrived.notify_all()
            elif not self._closing.wait(FRAME_TIMEOUT):  # it may have been plugged in again
                self._open(capture)
        capture.release()
