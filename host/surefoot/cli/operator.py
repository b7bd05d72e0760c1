"""The person at the terminal."""

import math
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

from surefoot.cli.progress import Progress
from surefoot.errors import InputError
from surefoot.geometry import Pose
from surefoot.robots import Robot

TEND_PERIOD = 1.0  # seconds


class TerminalOperator:
    longest_pause = math.inf

    def __init__(self, robot: Robot, progress: Progress) -> None:
        self._robot, self._progress = robot, progress

    def clear_floor(self) -> None:
        self.ask("Take the robot off the floor and step out of the picture")

    def stand_clear(self) -> None:
        self.ask("The robot is about to drive on; let go of it")

    def place_robot(self, start: Pose) -> None:
        self.ask(f"Put the robot at ({start.x:g}, {start.y:g}), heading {start.heading:g} rad")

    def ask(self, request: str) -> None:
        """Wait for Enter, keeping the robot awake meanwhile."""
        answered = threading.Event()

        def tend() -> None:
            while not answered.wait(TEND_PERIOD):
                self._robot.tend()

        _forget_typed_lines()
        with self._progress.hidden(), ThreadPoolExecutor(1) as pool:
            self._progress.say(f"{request}. Then press Enter.", "bold")
            tending = pool.submit(tend)
            try:
                line = sys.stdin.readline()
            finally:
                answered.set()
        tending.result()
        if not line:
            raise InputError("nobody can press Enter, because input has ended; run in a terminal")


def _forget_typed_lines() -> None:
    """An Enter pressed twice must not start the next episode with the robot in someone's hand."""
    if not sys.stdin.isatty():
        return
    if sys.platform == "win32":
        import msvcrt

        while msvcrt.kbhit():
            msvcrt.getwch()
    else:
        import termios

        termios.tcflush(sys.stdin, termios.TCIFLUSH)
