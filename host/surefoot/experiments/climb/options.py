"""A learner's moves as options and skills that the executor runs."""

import math
from collections.abc import Sequence
from typing import Literal

from surefoot.climb.trials import Move
from surefoot.robots.tracked import Option, Skill, Until
from surefoot.tasks.tracked import LimitsSection

START_FLIPPER = math.pi / 2
ARRIVED = 0.03  # radians from the flippers' target
SPARE_TIME = 1.0  # seconds, for speeding up and settling


def skill_of(moves: Sequence[Move], limits: LimitsSection) -> Skill:
    return Skill.sequence(options_of(moves, START_FLIPPER, limits))


def options_of(moves: Sequence[Move], flipper: float, limits: LimitsSection) -> list[Option]:
    """Return the options that make these moves, with the flippers at first at this angle."""
    options = []
    for control, target, pace, until_pitch in moves:
        if control == "flipper":
            rate, arrived = pace * limits.flipper_rate, Until("flipper_error", "<=", ARRIVED)
            seconds, flipper = abs(target - flipper) / rate + SPARE_TIME, target
            options.append(Option(seconds, flipper=target, flipper_rate=rate, until=arrived))
        else:
            speed = math.copysign(pace * limits.speed, target)
            seconds, until = target / speed + SPARE_TIME, Until("distance", _beyond(target), target)
            if until_pitch is not None:  # an option has one condition, so time must measure the way
                seconds = max(target / speed + abs(speed) / limits.acceleration / 2, 0.02)
                until = Until("pitch", _beyond(until_pitch), until_pitch)
            options.append(Option(seconds, speed=speed, until=until))
    return options


def _beyond(threshold: float) -> Literal[">=", "<="]:
    return ">=" if threshold >= 0 else "<="
