"""Driving by hand. The robot moves only while the page keeps saying that a key is held."""

import time
from pathlib import Path
from typing import NamedTuple

from surefoot.climb.observations import Observation
from surefoot.climb.robot_model import log_of
from surefoot.daemon.page_desk import PageDesk
from surefoot.errors import DeviceError
from surefoot.experiments.climb.rig import ClimbRig
from surefoot.files import whole
from surefoot.logs.tables import LEAST_ROWS, write_log
from surefoot.robots import Robot, Travel
from surefoot.robots.tracked import Option, TrackedRobot
from surefoot.tasks.tracked import LimitsSection
from surefoot.vision.frames import NotSeenError

HELD = 0.3  # seconds for which a key counts as held after the page last said so
NUDGE = 0.04  # metres; a robot that cannot be called back goes this far at a time
PACE = 0.6  # of the tracks' limit
SPELL = 5.0  # seconds in one option


class Keys(NamedTuple):
    """Each from -1 to 1: forwards, to the left, and flippers up."""

    speed: float = 0.0
    turn: float = 0.0
    flipper: float = 0.0


class Joystick:
    def __init__(self) -> None:
        self._pressed = (Keys(), 0.0)
        self.take_ended = False

    def press(self, keys: Keys) -> None:
        self._pressed = (keys, time.monotonic() + HELD)

    def held(self) -> Keys:
        keys, until = self._pressed
        return keys if time.monotonic() < until else Keys()


def drive(robot: Robot, joystick: Joystick, desk: PageDesk) -> None:
    """Return once no key is held."""
    while any(keys := joystick.held()):
        desk.check()
        if isinstance(robot, TrackedRobot):
            option = _option(keys, LimitsSection())
            robot.run_option(option, lambda _: joystick.held() != keys)
        elif keys.speed or keys.turn:
            reach = NUDGE / max(1, abs(keys.speed) + abs(keys.turn) / 2)
            robot.move(Travel(*(reach * (keys.speed + side * keys.turn) for side in (-0.5, 0.5))))
        else:
            return


def play(
    rig: ClimbRig,
    limits: LimitsSection,
    backwards: bool,
    joystick: Joystick,
    desk: PageDesk,
    log: Path,
    simulated: bool,
) -> None:
    """Record one take at the obstacle. What was seen is kept, unless it was disturbed."""
    rig.onlooker, joystick.take_ended = desk.glimpse, False
    desk.face(backwards)
    rig.begin(backwards)
    began = time.monotonic()

    def changed(seen: Observation) -> bool:
        if simulated:  # a person needs real time
            time.sleep(max(0.0, began + seen.time - time.monotonic()))
        return joystick.take_ended or joystick.held() != keys

    disturbed = False
    try:
        while not (rig.end or joystick.take_ended):
            keys = joystick.held()
            rig.run(_option(keys._replace(turn=0), limits), changed)  # the model is of a side view
    except NotSeenError as trouble:
        disturbed = True
        raise DeviceError(f"{trouble}. That take was not kept") from trouble
    finally:
        if len(rig.seen) < LEAST_ROWS:
            desk.say("That take was too short to learn from; drive for a few seconds.")
        elif not disturbed:
            log.parent.mkdir(exist_ok=True)
            with whole(log) as draft:
                write_log(draft, log_of(rig.seen, backwards))
            desk.say(f"Recorded {rig.seen[-1].time:.0f} s in {log.name}.")


def _option(keys: Keys, limits: LimitsSection) -> Option:
    """The robot cuts each target down to its own limits."""
    end = limits.flipper_max if keys.flipper > 0 else limits.flipper_min
    return Option(
        SPELL,
        speed=keys.speed * PACE * limits.speed,
        steer=keys.turn * PACE * limits.speed,
        flipper=end if keys.flipper else None,
        flipper_rate=abs(keys.flipper) * limits.flipper_rate or None,
    )
