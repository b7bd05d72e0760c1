"""The simulated ROS 2 base, served in real time."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager

import numpy as np

from surefoot.clock import WallClock
from surefoot.robots.ros2.node import Node
from surefoot.robots.ros2.settings import Ros2Section
from surefoot_sim.arena import Arena, Surface
from surefoot_sim.ros2.base import VelocityBase
from surefoot_sim.stage import PLACING_ERROR

NAMESPACE = "/surefoot_sim"  # so that a real base on the same network never hears a rehearsal
BARE_FLOOR = Arena(
    [Surface(slip=0.03, scatter=0.02, veer=0.15)],
    np.zeros((1, 1), np.uint8),
    np.zeros((1, 1, 3), np.uint8),
    (0.0, 0.0),
    1.0,
)


@contextmanager
def serve_base(
    start: tuple[float, float, float],
    seed: int,
    *,
    stamped: bool,
    timeout: float,
    arena: Arena = BARE_FLOOR,
) -> Iterator[Callable[[], None]]:
    """Serve a base of the default size. Yield a function that carries it back to `start`."""
    wheels_rng, sensors_rng, hand_rng = np.random.default_rng(seed).spawn(3)
    base = VelocityBase(arena, Ros2Section().track_gauge, timeout, WallClock(), wheels_rng)

    def carry() -> None:
        base.place(*hand_rng.normal(start, PLACING_ERROR).tolist())

    carry()
    with closing(Node("base")) as node:
        from surefoot_sim.ros2.topics import Topics  # once ROS is known to be there

        Topics(node.rclpy, NAMESPACE, base, stamped, sensors_rng)
        yield carry
