"""`surefoot navigate` on a simulated ROS 2 base in another process, in real time, on loopback.

python tests/bench/ros2.py ARENA [--seed 100] [--episodes 20] [--one-terrain]

There is no camera, so the arena's patches are drawn into `terrain.edits`, as an owner would.
"""

import argparse
import json
import multiprocessing
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import tomlkit

from surefoot.navigate.app.simulated import simulated_arena
from surefoot.navigate.app.task import NavigateTask
from surefoot.robots.ros2.simulated import NAMESPACE, serve_base
from surefoot.settings.loading import load, read_toml
from surefoot.tasks.task import built_in_files


def serve(file, seed, person):
    task = load(NavigateTask, file)
    arena = simulated_arena(task, np.random.default_rng(seed))
    with serve_base(task.course.start, seed, stamped=True, timeout=0.5, arena=arena) as carry:
        person.send("ready")
        while person.recv():
            carry()
            person.send("done")


def task_text(file, one_terrain):
    table, odometry = read_toml(file), f"{NAMESPACE}/odom"
    patches = [] if one_terrain else table["simulation"]["patches"]
    return tomlkit.dumps(
        {
            "robot": {"kind": "ros2", "cmd_vel": f"{NAMESPACE}/cmd_vel", "odometry": odometry},
            "pose": {"kind": "ros2", "topic": f"{NAMESPACE}/pose"},
            "course": table["course"],
            "terrain": {"edits": [{"area": patch["area"]} for patch in patches]},
        }
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("arena", choices=built_in_files("navigate"))
    parser.add_argument("--seed", type=int, default=100)
    parser.add_argument("--episodes", type=int, default=20)
    parser.add_argument("--one-terrain", action="store_true")
    parser.add_argument("--domain", default="90", help="give runs at the same time one each")
    parser.add_argument("--out", type=Path, help="keep the run here")
    args = parser.parse_args()
    os.environ.update(
        ROS_AUTOMATIC_DISCOVERY_RANGE="LOCALHOST", ROS_STATIC_PEERS="", ROS_DOMAIN_ID=args.domain
    )

    file, (base, person) = built_in_files("navigate")[args.arena], multiprocessing.Pipe()
    multiprocessing.Process(target=serve, args=(file, args.seed, person), daemon=True).start()
    base.recv()
    began = time.monotonic()
    with tempfile.TemporaryDirectory() as folder:
        (task := Path(folder, "task.toml")).write_text(task_text(file, args.one_terrain))
        options = ["--json", "--seed", args.seed, "--episodes", args.episodes]
        options += ["--out", args.out or Path(folder, "run")]
        command = [sys.executable, "-m", "surefoot", "navigate", task, *map(str, options)]
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        with subprocess.Popen(command, text=True, **pipes) as run:
            for line in run.stderr:
                print(line, end="", file=sys.stderr, flush=True)
                if line.startswith("Put the robot"):
                    base.send("carry")
                    base.recv()
                if "press Enter" in line:
                    print(file=run.stdin, flush=True)
            ends = [each["end"] for each in json.load(run.stdout)["episodes"]]
    minutes = (time.monotonic() - began) / 60
    print(f"{args.arena}: {ends.count('goal')} of {len(ends)} in {minutes:.0f} min. Target: 95%.")


if __name__ == "__main__":
    main()
