"""H-bridges, and the speed loop of a track."""

import machine

from surefoot_onboard.gate import TICK_MS

_PWM_HZ = 20000
_PROPORTIONAL = 0.5  # duty for an error of the full speed
_INTEGRAL = 4.0  # the same, per second


class Bridge:
    """An H-bridge with two PWM inputs, such as a DRV8871 or BTS7960."""

    def __init__(self, pins: list[int], brake_high: bool) -> None:
        self._forward, self._backward = (
            machine.PWM(machine.Pin(pin, machine.Pin.OUT, value=0), freq=_PWM_HZ, duty_u16=0)
            for pin in pins
        )
        self._brake_high = brake_high

    def power(self, duty: float) -> None:
        """Drive at a duty from -1 to 1, braking for the rest of each cycle."""
        on = int(min(abs(duty), 1.0) * 65535)
        forward, backward = (on, 0) if duty > 0 else (0, on)
        if self._brake_high:
            forward, backward = 65535 - backward, 65535 - forward
        self._forward.duty_u16(forward)
        self._backward.duty_u16(backward)


class _InterruptEncoder:
    """Counts quadrature cycles on boards that have no counter for it."""

    def __init__(self, first: machine.Pin, second: machine.Pin) -> None:
        self._second = second
        self._count = 0
        first.irq(self._edge, machine.Pin.IRQ_RISING | machine.Pin.IRQ_FALLING, hard=True)

    def _edge(self, pin: machine.Pin) -> None:
        # Both edges, so that a wheel trembling on one counts up and down again.
        if not self._second.value():
            self._count += 1 if pin.value() else -1

    def value(self) -> int:
        return self._count


class Track:
    def __init__(
        self, number: int, bridge: Bridge, encoder: list[int], mm_per_cycle: float, top_speed: int
    ) -> None:
        first, second = (machine.Pin(pin, machine.Pin.IN, machine.Pin.PULL_UP) for pin in encoder)
        self._encoder = (
            machine.Encoder(number, first, second, phases=1)
            if hasattr(machine, "Encoder")
            else _InterruptEncoder(first, second)
        )
        self._bridge, self._mm_per_cycle, self._top_speed = bridge, mm_per_cycle, top_speed
        self._count = self._encoder.value()
        self._speed = self._trim = self._fraction = 0.0
        self._millimetres = 0

    def odometry(self, interval: float) -> int:
        """Return the millimetres rolled in all. `interval` is the seconds since the last call."""
        count = self._encoder.value()
        rolled, self._count = (count - self._count) * self._mm_per_cycle, count
        self._speed = rolled / interval
        # Whole millimetres are kept apart, since boards' floats have only 24 bits.
        self._fraction += rolled
        whole = int(self._fraction)
        self._fraction -= whole
        self._millimetres += whole
        return self._millimetres

    def drive(self, speed: int) -> None:
        if not speed:
            self._trim = 0.0
            self._bridge.power(0)
            return
        error = (speed - self._speed) / self._top_speed
        self._trim = max(-1.0, min(1.0, self._trim + _INTEGRAL * error * TICK_MS / 1000))
        self._bridge.power(speed / self._top_speed + _PROPORTIONAL * error + self._trim)
