"""A robot of the user's own, held to the `Robot` contract whatever its code does."""

import logging
import math
from contextlib import suppress
from numbers import Real
from typing import Any, get_args

from surefoot.errors import DeviceError, PluginError, SurefootError
from surefoot.plugins import Plugin
from surefoot.robots.robot import Health, Motion, MoveEnding, Robot, Travel, check_bounded

SLOWEST = 0.02  # m/s; a move has the plug-in's deadline, and as long as it would take at this speed


class PluginRobot(Robot):
    """Wraps a plug-in so that a stop latches, moves are bounded, and any fault stops it."""

    def __init__(self, plugin: Plugin, settings: dict[str, Any]) -> None:
        self._plugin, self._settings = plugin, settings
        self._open = self._connected = self._stopped = False
        self._failed_stop: str | None = None

    def connect(self) -> None:
        if not self._open:  # a new one, since it may open its link when it is made
            self._plugin.create(self._settings)
            self._open = True
        self._plugin.call("connect", seconds=self._plugin.start_deadline)
        self._connected = True

    def health(self) -> Health:
        answer = self._plugin.call("health") or super().health()
        if not (isinstance(answer, Health) and all(isinstance(v, Real | None) for v in answer[1:])):
            raise self._plugin.nonsense("health", answer, "Health(protocol, volts, min_volts)")
        return answer

    def check_armed(self) -> None:
        if self._stopped:
            raise DeviceError("the robot was stopped; once it is safe, re-arm it")
        self._plugin.call("check_armed")

    def move(self, travel: Travel) -> Motion:
        if not self._connected:
            raise DeviceError("the robot is not connected")
        check_bounded(travel)
        self.check_armed()
        seconds = self._plugin.deadline + max(map(abs, travel)) / SLOWEST
        try:
            motion = self._checked(self._plugin.call("move", travel, seconds=seconds))
        except BaseException:
            self.stop()
            raise
        if self._stopped:  # the stop may have come just before the plug-in set off
            self.stop()
            return motion._replace(ending="stopped")
        return motion

    def stop(self) -> None:
        self._stopped = True
        try:
            self._plugin.call("stop", urgent=True)
            self._failed_stop = None
        except SurefootError as error:  # raising it would hide the fault that led to the stop
            self._failed_stop = f"the robot may still be moving, so switch it off: {error}"
            logging.error("%s", self._failed_stop)

    def rearm(self) -> None:
        if self._failed_stop:
            self.stop()
        self._check_stop()
        self._plugin.call("rearm")
        self._stopped = False

    def tend(self) -> None:
        self._check_stop()
        self._plugin.call("tend")

    def close(self) -> None:
        was_open, self._open, self._connected = self._open, False, False
        method = "close" if hasattr(self._plugin.type, "close") else "stop"
        if was_open and not self._plugin.close(method):
            self.stop()

    def _check_stop(self) -> None:
        if self._failed_stop:
            raise PluginError(self._failed_stop)

    def _checked(self, answer: Any) -> Motion:
        with suppress(TypeError, ValueError):
            (left, right), ending = answer
            if math.isfinite(left) and math.isfinite(right) and ending in get_args(MoveEnding):
                return Motion(Travel(float(left), float(right)), ending)
        raise self._plugin.nonsense(
            "move", answer, 'Motion(travel, "done"), "stalled" or "stopped"'
        )
