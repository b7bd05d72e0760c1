"""The person at the terminal."""

import sys
import threading

from surefoot.cli.progress import Progress
from surefoot.errors import InputError
from surefoot.geometry import Pose
from surefoot.robots import Robot


class TerminalOperator:
    def __init__(self, robot: Robot, progress: Progress) -> None:
        self._robot, self._progress = robot, progress

    def clear_floor(self) -> None:
        self._ask("Take the robot off the floor and step out of the picture")

    def place_robot(self, start: Pose) -> None:
        self._ask(f"Put the robot at ({start.x:g}, {start.y:g}), heading {start.heading:g} rad")

    def _ask(self, request: str) -> None:
        """Wait for Enter, keeping the robot awake meanwhile."""
        _forget_typed_lines()
        answers: list[str] = []
        reader = threading.Thread(target=lambda: answers.append(sys.stdin.readline()), daemon=True)
        with self._progress.hidden():
            self._progress.say(f"{request}. Then press Enter.", "bold")
            reader.start()
            while reader.is_alive():
                self._robot.tend()
                reader.join(1.0)
        if answers in ([], [""]):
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
