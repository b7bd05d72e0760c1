"""The LEGO NXT, which runs nothing of ours."""

from surefoot.robots.nxt.driver import NxtRobot
from surefoot.robots.nxt.serial_socket import open_serial_port

__all__ = ["NxtRobot", "open_serial_port"]
