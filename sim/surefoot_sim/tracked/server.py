"""The body in real time, for an executor that runs as another process."""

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
from contextlib import ExitStack, contextmanager
from pathlib import Path

import surefoot_protocol
from surefoot_onboard import desktop
from surefoot_sim.tracked.body import Body

_PERIOD = 0.005
_WATCHDOG = 1.0  # seconds without a word from the executor before the motors stop, as on a board
_HEAP = "192K"  # what a Pico W has free


class BodyServer:
    """Runs the physics in a thread, on a loopback port. Hold `lock` to touch the body."""

    def __init__(self, body: Body) -> None:
        self.body, self.lock = body, threading.Lock()
        self._socket = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        self._socket.bind(("127.0.0.1", 0))
        self._socket.settimeout(_PERIOD)
        self.port: int = self._socket.getsockname()[1]
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._serve, daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._closing.set()
        self._thread.join()
        self._socket.close()

    def _serve(self) -> None:
        simulated = heard = time.monotonic()
        executor = None
        while not self._closing.is_set():
            try:
                data, sender = self._socket.recvfrom(64)
                speeds = struct.unpack(desktop.SPEEDS_FORMAT, data)
                executor, heard = sender, time.monotonic()
            except (OSError, struct.error):
                speeds = None
            with self.lock:
                while simulated + _PERIOD <= time.monotonic():
                    self.body.advance(_PERIOD)
                    simulated += _PERIOD
                if simulated - heard > _WATCHDOG:
                    speeds, executor = (0, 0, 0), None
                if speeds:
                    self.body.drive(*speeds)
                sensors = self.body.sense() + self.body.battery()
            if executor:
                self._socket.sendto(struct.pack(desktop.SENSORS_FORMAT, *sensors), executor)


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
