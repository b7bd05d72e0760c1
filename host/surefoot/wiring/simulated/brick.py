"""A virtual NXT with no floor under it, in real time."""

from collections.abc import Callable

import numpy as np

from surefoot.clock import WallClock
from surefoot_sim.nxt.brick import VirtualBrick
from surefoot_sim.nxt.link import VirtualPort, serve_on_pty


def serve_brick(announce: Callable[[str], None]) -> None:
    """Tell the serial port's path, and serve on it for ever."""
    clock = WallClock()
    serve_on_pty(VirtualPort(VirtualBrick(clock), clock, np.random.default_rng()), announce)
