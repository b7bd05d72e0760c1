"""Pitch and roll from an MPU-6050, mounted with x ahead and z up."""

import errno
import math
import struct

import machine

_POWER, _FILTER, _MEASUREMENTS = 0x6B, 0x1A, 0x3B
_RADIANS_PER_COUNT = math.pi / 180 / 131  # per second, in the default range of 250 degrees/s
_BLEND_S = 0.5  # the gyroscope rules over shorter times than this, and gravity over longer


class Imu:
    def __init__(self, bus: machine.I2C, address: int) -> None:
        self._bus, self._address = bus, address
        self._data = bytearray(14)
        self._angles: tuple[float, float] | None = None
        self._awake = False

    def angles(self, interval: float) -> tuple[float, float]:
        """Return pitch (nose up) and roll (left side up) in radians, or raise OSError."""
        try:
            ahead, left, up, _, roll_rate, dive_rate, _ = self._measure()
        except OSError:
            self._awake, self._angles = False, None
            raise
        pitch = math.atan2(ahead, up)
        roll = math.atan2(left, math.sqrt(ahead * ahead + up * up))
        if self._angles:
            trust = _BLEND_S / (_BLEND_S + interval)
            turned = _RADIANS_PER_COUNT * interval
            pitch += trust * (self._angles[0] - dive_rate * turned - pitch)
            roll += trust * (self._angles[1] + roll_rate * turned - roll)
        self._angles = (pitch, roll)
        return self._angles

    def _measure(self) -> tuple[int, ...]:
        if not self._awake:
            self._bus.writeto_mem(self._address, _POWER, b"\1")  # wake, on the gyroscope's clock
            self._bus.writeto_mem(self._address, _FILTER, b"\4")  # 20 Hz, under half the tick rate
            self._awake = True
        self._bus.readfrom_mem_into(self._address, _MEASUREMENTS, self._data)
        if not any(self._data):  # a dip in its supply puts the chip back to sleep, reading zeros
            raise OSError(errno.EIO)
        return struct.unpack(">7h", self._data)
