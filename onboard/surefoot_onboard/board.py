"""The motors and sensors of a robot built on an ESP32 or a Pico W."""

import errno
import time

import machine

from surefoot_onboard.imu import Imu
from surefoot_onboard.motors import Bridge, Track

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from surefoot_onboard.ports import Sensors

_WATCHDOG_MS = 1000  # the least that every ESP32 firmware takes
_I2C_TIMEOUT_US = 2000
_ADC_RAIL = 300  # of 65535; a reading this near either end means a broken wire


def _converter(pin: int) -> machine.ADC:
    converter = machine.ADC(machine.Pin(pin))
    if hasattr(machine.ADC, "ATTN_11DB"):  # an ESP32 otherwise reads only up to 1 V
        converter.atten(machine.ADC.ATTN_11DB)
    return converter


def _read(converter: machine.ADC) -> int:
    return sum(converter.read_u16() for _ in range(4)) // 4


class Board:
    def __init__(self, wiring: "dict[str, Any]") -> None:
        tracks, flipper, imu = wiring["tracks"], wiring["flipper"], wiring["imu"]
        # The bridges come first, so that the motors are held even if the rest fails.
        left, right, self._flipper = (
            Bridge(pins, wiring["brake_high"])
            for pins in (tracks["left_motor"], tracks["right_motor"], flipper["motor"])
        )
        cycle, top_speed = tracks["metres_per_cycle"] * 1000, int(tracks["top_speed"] * 1000)
        self._left = Track(0, left, tracks["left_encoder"], cycle, top_speed)
        self._right = Track(1, right, tracks["right_encoder"], cycle, top_speed)
        self._flipper_top_rate = flipper["top_rate"] * 1000
        self._least_power = flipper["least_power"]
        self._ahead, self._stowed = flipper["reading_ahead"], flipper["reading_stowed"]
        self._angle_sensor = _converter(flipper["sensor"])
        if battery := wiring["battery"]:
            divider = _converter(battery["sensor"])
            scale, least = battery["full_scale_volts"] / 65.535, round(battery["min_volts"] * 1000)
            self.battery = lambda: (int(_read(divider) * scale), least)
        scl, sda = machine.Pin(imu["scl"]), machine.Pin(imu["sda"])
        bus = machine.I2C(imu["bus"], scl=scl, sda=sda, freq=400000, timeout=_I2C_TIMEOUT_US)
        self._imu = Imu(bus, imu["address"])
        self._watchdog: machine.WDT | None = None
        self._sensed = time.ticks_us()

    def sense(self) -> "Sensors":
        now = time.ticks_us()
        interval, self._sensed = max(time.ticks_diff(now, self._sensed), 1000) / 1e6, now
        left, right = self._left.odometry(interval), self._right.odometry(interval)
        pitch, roll = self._imu.angles(interval)
        reading = _read(self._angle_sensor)
        if not _ADC_RAIL < reading < 65535 - _ADC_RAIL:
            raise OSError(errno.EIO)
        flipper = (reading - self._ahead) * 3142 // (self._stowed - self._ahead)
        return left, right, flipper, int(pitch * 1000), int(roll * 1000)

    def drive(self, left: int, right: int, flipper: int) -> None:
        # It cannot be stopped again, so it starts only with the first motion.
        if not self._watchdog and (left or right or flipper):
            self._watchdog = machine.WDT(timeout=_WATCHDOG_MS)
        if self._watchdog:
            self._watchdog.feed()
        self._left.drive(left)
        self._right.drive(right)
        # Without the least power, friction would hold the flippers just short of their target.
        least = self._least_power if flipper > 0 else -self._least_power if flipper else 0
        self._flipper.power(least + (1 - self._least_power) * flipper / self._flipper_top_rate)
