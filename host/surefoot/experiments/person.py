"""The person who carries a real robot."""

import math
import threading
from concurrent.futures import ThreadPoolExecutor

from surefoot.errors import DeviceError
from surefoot.experiments.desk import Desk
from surefoot.geometry import Pose
from surefoot.robots import Robot

TEND_PERIOD = 1.0  # seconds


class Person:
    longest_pause = math.inf

    def __init__(self, robot: Robot, desk: Desk) -> None:
        self._robot, self._desk = robot, desk

    def clear_floor(self) -> None:
        self.ask("Take the robot off the floor and step out of the picture")

    def stand_clear(self) -> None:
        self.ask("The robot is about to drive on; let go of it")

    def place_robot(self, start: Pose) -> None:
        self.ask(f"Put the robot at ({start.x:g}, {start.y:g}), heading {start.heading:g} rad")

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
                        self._desk.say(f"Meanwhile: {error}")
                    trouble = error
            return trouble

        with ThreadPoolExecutor(1) as pool:
            tending = pool.submit(tend)
            try:
                self._desk.ask(request)
            finally:
                answered.set()
        if trouble := tending.result():
            raise trouble
