"""Robot time for a move and the look after it, and how evenly each robot drives an arc.

python tests/bench/moves.py [--robots nxt tracked xrp] [--latency 0.2]

Each move is made five times running, on carpet. Dead time is what is left after the faster wheel's
travel at full speed. The swerve is the furthest that the robot's path strays from the even arc
between its ends, on a floor with no scatter.
"""

import argparse
import math

import numpy as np

from surefoot.navigate.app.simulated import simulated_floor_rig
from surefoot.navigate.app.task import NavigateTask
from surefoot.navigate.app.world import RobotWorld
from surefoot.robots.nxt.driver import DEGREES_PER_POWER_SECOND

MOVES = {
    "turn": (0, 0.045),
    "step": (0.08, 0.08),
    "curve": (0.16, 0.205),
    "bend": (0.24, 0.375),
    "stride": (0.4, 0.4),
}
REPEATS = 5
ROW = "{:10}{:8}{:>9}{:>11}{:>12}{:>16}"


def task_for(kind, latency):
    return NavigateTask(
        course={"bounds": {"box": [0, 0, 2.4, 1.8]}, "goal": {"circle": [2.3, 1.7, 0.05]}}
        | {"start": [0.2, 0.5, 0]},
        robot={"kind": kind, "actions": MOVES},
        simulation={"camera_latency": latency, "floor": {"scatter": 0, "veer": 0}},
    )


def full_speed(robot):
    if robot.kind == "nxt":
        return robot.power * DEGREES_PER_POWER_SECOND * math.pi * robot.wheel_diameter / 360
    return robot.limits.speed


def swerve(path):
    """Return how far poses stray from the arc that leaves the first and ends at the last."""
    places = (path[:, :2] - path[0, :2]) @ (1, 1j) * np.exp(-1j * path[0, 2])
    curvature = 2 * places[-1].imag / abs(places[-1]) ** 2
    return np.abs(curvature * np.abs(places) ** 2 / 2 - places.imag).max()


def measure(task):
    """Yield each move's name, mean seconds, swerve, and the largest error of the pose after it."""
    rig, stage = simulated_floor_rig(task, seed=0)
    world, path = RobotWorld(task, task.open_course(), rig, lambda event: None), []
    sleep = rig.clock.sleep
    rig.clock.sleep = lambda seconds: (sleep(seconds), path.append(stage.body.true_pose()))
    with rig.robot:
        for name in MOVES:
            world.reset()
            world.step("turn")  # the first move after a wait is slower
            began, swerves, errors = rig.clock.now(), [], []
            for _ in range(REPEATS):
                path[:] = [stage.body.true_pose()]
                arrival = world.step(name)
                assert arrival.trusted
                swerves.append(swerve(np.array(path)))
                errors.append(math.dist(arrival.pose[:2], path[-1][:2]))
            yield name, (rig.clock.now() - began) / REPEATS, max(swerves), max(errors)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--robots", nargs="+", default=["nxt", "tracked", "xrp"])
    parser.add_argument("--latency", type=float, default=0.2)
    args = parser.parse_args()
    print(ROW.format("Robot", "Move", "Seconds", "Dead time", "Swerve, mm", "Pose error, mm"))
    for kind in args.robots:
        task = task_for(kind, args.latency)
        for name, seconds, *lengths in measure(task):
            dead = seconds - max(MOVES[name]) / full_speed(task.robot)
            millimetres = (f"{1000 * metres:.1f}" for metres in lengths)
            print(ROW.format(kind, name, f"{seconds:.2f}", f"{dead:.2f}", *millimetres), flush=True)


if __name__ == "__main__":
    main()
