"""Runs the body in real time, and the executor as a separate process that drives it over UDP."""

import json
import os
import socket
import struct
import subprocess
import sys
import tempfile
import threading
import time
import tty
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Generic, TypeVar

import surefoot_protocol
from surefoot_onboard import desktop
from surefoot_onboard.gate import TICK_MS
from surefoot_sim.kit import KitBody, KitElectronics
from surefoot_sim.tracked.body import Body
from surefoot_sim.tracked.electronics import Electronics

_TICK, _POLL = TICK_MS / 1000, 0.002  # seconds
_WATCHDOG = 1.0  # seconds without a word from the executor before the motors stop, as on a board
_HEAP = "192K"  # what a Pico W has free

AnyElectronics = TypeVar("AnyElectronics", Electronics, KitElectronics)


class BodyServer(Generic[AnyElectronics]):
    """Runs the physics and board layer in a thread, on loopback. Hold `lock` to touch either."""

    def __init__(self, hardware: AnyElectronics) -> None:
        self.hardware: AnyElectronics = hardware
        self.body: Body | KitBody = hardware.body
        self.lock = threading.Lock()
        self._socket = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        self._socket.bind(("127.0.0.1", 0))
        self._socket.settimeout(_POLL)
        self.port: int = self._socket.getsockname()[1]
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._serve, daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._closing.set()
        self._thread.join()
        self._socket.close()

    def _serve(self) -> None:
        hardware, simulated, heard = self.hardware, time.monotonic(), 0.0
        executor, speeds, sensors = None, (0, 0, 0), hardware.sense()
        parts = hardware.has_flippers, hardware.has_imu
        while not self._closing.is_set():
            release = False
            with suppress(OSError, struct.error):
                data, sender = self._socket.recvfrom(64)
                left, right, flipper, release = struct.unpack(desktop.SPEEDS_FORMAT, data)
                executor, heard, speeds = sender, time.monotonic(), (left, right, flipper)
            if executor and time.monotonic() - heard > _WATCHDOG:
                executor, speeds, release = None, (0, 0, 0), True
            with self.lock:
                if release:
                    hardware.release()
                    hardware.drive(*speeds)
                while simulated + _TICK <= time.monotonic():
                    self.body.advance(_TICK)
                    simulated += _TICK
                    sensors = hardware.sense()
                    hardware.drive(*speeds)
                report = struct.pack(desktop.SENSORS_FORMAT, *sensors, *hardware.battery(), *parts)
            if executor:
                self._socket.sendto(report, executor)


def module_path() -> str:
    """Return a search path on which another interpreter finds the robot's code."""
    files = (desktop.__file__, surefoot_protocol.__file__)
    return os.pathsep.join(str(Path(file).parents[1]) for file in files)


@contextmanager
def executor_process(
    settings: Mapping[str, object], micropython: Path | None
) -> Iterator[tuple[subprocess.Popen[bytes], str]]:
    """Run the executor, under this Python if no MicroPython is given. Yield it and its port."""
    with ExitStack() as stack:
        path = Path(stack.enter_context(tempfile.TemporaryDirectory())) / "surefoot.json"
        path.write_text(json.dumps(settings))  # the folder is private, which the key needs
        robot_end, host_end = os.openpty()
        stack.callback(os.close, robot_end)
        stack.callback(os.close, host_end)
        tty.setraw(host_end)
        os.set_blocking(robot_end, False)
        command = [str(micropython), "-X", f"heapsize={_HEAP}"] if micropython else [sys.executable]
        process = subprocess.Popen(
            [*command, "-m", desktop.__name__, str(path)],
            stdin=robot_end,
            stdout=robot_end,
            env=os.environ | {"MICROPYPATH": module_path()},
        )
        stack.callback(process.wait)
        stack.callback(process.kill)
        yield process, os.ttyname(host_end)
