"""How a run talks to the person who watches it and carries the robot."""

import math
import threading
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from surefoot.errors import DeviceError
from surefoot.geometry import Pose, place_in_words
from surefoot.robots import Robot
from surefoot.runs.record import Event

UNATTENDED_PAUSE = 10.0  # seconds for a lost robot to be seen again
TEND_PERIOD = 1.0  # seconds


class DiscardWanted(Exception):
    """The person takes back the last episode or trial. A run that was paused stays paused."""


class Console:
    """Where a person follows a run: the terminal or the page.

    The base class does nothing, which suits runs that nobody watches. Any call may raise, which
    stops the robot and ends the run.
    """

    pause_wanted = False
    unattended = False  # so that `ask` raises `NeedsPersonError`

    def say(self, text: str) -> None:
        """Show a notice."""

    def show(self, event: Event) -> None:
        """Take note of an event that is already recorded. Must be quick."""

    def show_reading(self, reading: Any) -> None:
        """Take note of a sensor reading in mid-move, before it is recorded. Must be quick."""

    def check(self) -> None:
        """Raise if the person has stopped the run."""

    def ask(self, request: str) -> None:
        """Return once the person has done it, or raise `DiscardWanted`."""


class Person:
    """Whoever carries a real robot, and is asked to through a console."""

    def __init__(self, robot: Robot, console: Console) -> None:
        self._robot, self._console, self.present = robot, console, not console.unattended
        self.longest_pause = math.inf if self.present else UNATTENDED_PAUSE

    def clear_floor(self) -> None:
        self.ask("Take the robot off the floor and step out of the picture")

    def stand_clear(self) -> None:
        self.ask("The robot is about to drive on; let go of it")

    def make_way(self) -> None:
        self.ask("Step out of the picture; if the robot is on the course, it will drive from there")

    def place_robot(self, start: Pose) -> None:
        self.ask(f"Put the robot at {place_in_words(*start[:2])}, heading {start.heading:g} rad")

    def ask(self, request: str) -> None:
        """Wait until it is done, keeping the robot awake meanwhile."""
        answered = threading.Event()

        def tend() -> DeviceError | None:
            trouble = None
            while not answered.wait(TEND_PERIOD):
                try:
                    self._robot.tend()
                    trouble = None
                except DeviceError as error:
                    if trouble is None:  # told now, before anyone carries it back in vain
                        self._console.say(f"Meanwhile: {error}")
                    trouble = error
            return trouble

        with ThreadPoolExecutor(1) as pool:
            try:  # from before the thread starts, or an interrupt could leave it running
                tending = pool.submit(tend)
                self._console.ask(request)
            finally:
                answered.set()
        if trouble := tending.result():
            raise trouble
