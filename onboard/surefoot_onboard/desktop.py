"""The executor as a desktop process, under MicroPython or CPython, on a simulated body.

It takes the path of a settings file. Without a broker, its serial line is stdin and stdout.
"""

import json
import os
import socket
import struct
import sys
import time
from binascii import unhexlify

from surefoot_onboard.executor import Executor
from surefoot_onboard.gate import Limits
from surefoot_onboard.mqtt_link import MqttLink
from surefoot_onboard.serial_link import SerialLink

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from surefoot_onboard.ports import Link, Sensors

# Datagrams to the simulator, and back.
SPEEDS_FORMAT = "<4i"  # the speeds, then 1 to release the motors first
SENSORS_FORMAT = "<9i"  # the sensors, the battery, and whether there are flippers and an IMU
_SENSORS_LOST_MS = 2000


class SimulatorGone(Exception):
    pass


def _milliseconds() -> int:
    clocks: Any = time
    return int(clocks.ticks_ms() if hasattr(time, "ticks_ms") else clocks.monotonic() * 1000)


class RemoteBody:
    """Sends motor speeds to the simulator on a loopback port, which answers with its sensors."""

    def __init__(self, port: int) -> None:
        self._socket = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        self._socket.connect(socket.getaddrinfo("127.0.0.1", port)[0][-1])
        self._socket.settimeout(10)
        self.drive(0, 0, 0)
        self._read()
        self._socket.setblocking(False)

    def sense(self) -> "Sensors":
        try:
            while True:
                self._read()
        except OSError:
            if _milliseconds() - self._heard > _SENSORS_LOST_MS:
                raise SimulatorGone from None
        return self._sensors

    def drive(self, left: int, right: int, flipper: int) -> None:
        self._send(left, right, flipper, 0)

    def release(self) -> None:
        self._send(0, 0, 0, 1)

    def battery(self) -> tuple[int, int]:
        return self._battery

    def _send(self, *values: int) -> None:
        try:
            self._socket.send(struct.pack(SPEEDS_FORMAT, *values))
        except OSError:
            raise SimulatorGone from None

    def _read(self) -> None:
        values = struct.unpack(SENSORS_FORMAT, self._socket.recv(64))
        self._sensors: Sensors = values[:5]
        self._battery: tuple[int, int] = values[5:7]
        self.has_flippers, self.has_imu = values[7:]
        self._heard = _milliseconds()


def main(path: str) -> None:
    with open(path) as file:
        config = json.load(file)
    link: Link
    if config["mqtt"]:
        link = MqttLink(config["name"], config["mqtt"], lambda now, still: True)
    else:
        link = SerialLink(open(0, "rb", 0), open(1, "wb", 0))  # noqa: SIM115
    key, limits = unhexlify(config["key"]), Limits(config["limits"])
    executor = Executor(RemoteBody(config["body"]), link, _milliseconds, os.urandom, key, limits)
    while True:
        if not executor.step():
            time.sleep(0.001)


if __name__ == "__main__":
    try:
        main(sys.argv[1])
    except (SimulatorGone, KeyboardInterrupt):
        sys.exit(1)
