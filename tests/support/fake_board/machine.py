"""Stands in for a board's `machine` module under desktop MicroPython. Tests set its state."""

import errno
import os
import struct

duties = {}  # by pin
analogue = {}
counts = {}  # by encoder
pins = {}
watchdogs = []


class Mpu6050:
    plugged = True
    awake = False
    acceleration = (0, 0, 16384)
    rotation = (0, 0, 0)


class Pin:
    IN, OUT, PULL_UP, IRQ_RISING, IRQ_FALLING = 0, 1, 2, 4, 8

    def __init__(self, number, mode=IN, pull=None, value=0):
        self.number, self.level, self.handler = number, value, None
        pins[number] = self

    def value(self):
        return self.level

    def irq(self, handler, trigger, hard=False):
        assert trigger == self.IRQ_RISING | self.IRQ_FALLING
        self.handler = handler

    def change(self, level):
        changed, self.level = level != self.level, level
        if changed and self.handler:
            self.handler(self)


class PWM:
    def __init__(self, pin, *, freq, duty_u16):
        self.pin = pin.number
        self.duty_u16(duty_u16)

    def duty_u16(self, duty):
        assert isinstance(duty, int)
        assert 0 <= duty <= 65535
        duties[self.pin] = duty


class Encoder:
    def __init__(self, number, phase_a, phase_b, *, phases):
        assert phases == 1  # a count for each whole cycle
        self.number = number

    def value(self):
        return int(counts.get(self.number, 0))


class ADC:
    def __init__(self, pin):
        self.pin = pin.number

    def read_u16(self):
        return analogue.get(self.pin, 27000)


class I2C:
    def __init__(self, bus, *, scl, sda, freq, timeout):
        pass

    def writeto_mem(self, address, register, data):
        self._reach(address)
        if register == 0x6B:
            Mpu6050.awake = not data[0] & 0x40

    def readfrom_mem_into(self, address, register, buffer):
        self._reach(address)
        assert register == 0x3B
        values = Mpu6050.acceleration + (0,) + Mpu6050.rotation if Mpu6050.awake else (0,) * 7  # noqa: RUF005
        buffer[:] = struct.pack(">7h", *values)

    def _reach(self, address):
        if address != 0x68 or not Mpu6050.plugged:
            raise OSError(errno.ENODEV)


class WDT:
    def __init__(self, timeout):
        self.feeds = 0
        watchdogs.append(self)

    def feed(self):
        self.feeds += 1


def UART(bus, baud, *, tx, rx, txbuf, rxbuf):
    return open("../uart", "r+b")  # a link to a terminal, beside the board's files


def reset():
    os.system("kill -KILL $PPID")
