"""Kills runs at random moments, resumes them, and counts what was lost.

python tests/bench/kills.py [--kills 100]

A wrapper round the simulated robot counts, in a file of its own, the moves that were begun.
"""

import argparse
import json
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

COUNTED = """
import os, sys
from surefoot.cli import main
from surefoot.robots.nxt import NxtRobot
tally, move = os.open(sys.argv.pop(1), os.O_WRONLY | os.O_APPEND | os.O_CREAT), NxtRobot.move
NxtRobot.move = lambda robot, travel: os.write(tally, b".") and move(robot, travel)
main()
"""
EPISODES = 60


def size(path):
    return path.stat().st_size if path.exists() else 0


def whole_lines(path):
    return path.read_bytes().rpartition(b"\n")[0] if path.exists() else b""


def one_run(folder, rng, most_kills):
    """Return the steps lost at each kill."""
    run, tally, lost, gone = folder / "run", folder / "tally", [], 0
    record = run / "record.jsonl"
    while True:
        before, new = whole_lines(record), not (run / "manifest.json").exists()
        verb = ["navigate", "--episodes", str(EPISODES), "--out", run] if new else ["resume", run]
        command = [sys.executable, "-c", COUNTED, tally, *verb, "--json"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as host:
            if len(lost) < most_kills:
                moves, early = size(tally), rng.random() < 0.25  # some die while starting up
                while not early and size(tally) == moves and host.poll() is None:
                    time.sleep(0.005)
                time.sleep(rng.uniform(0, 4 if early else 0.8))
                host.kill()
            output = host.stdout.read()
        assert whole_lines(record).startswith(before)
        if host.returncode >= 0:
            assert host.returncode == 0
            assert len(json.loads(output)["episodes"]) == EPISODES
            return lost
        lost.append(size(tally) - whole_lines(record).count(b'"event": "step"') - gone)
        gone += lost[-1]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--kills", type=int, default=100)
    kills, rng, lost, runs = parser.parse_args().kills, random.Random(0), [], 0
    while len(lost) < kills:
        with tempfile.TemporaryDirectory() as folder:
            lost += one_run(Path(folder), rng, min(25, kills - len(lost)))
            runs += 1
    print(f"{len(lost)} kills in {runs} runs, each resumed to all {EPISODES} episodes.")
    print(f"Most steps lost at one kill: {max(lost)} (target 1); in all: {sum(lost)}.")


if __name__ == "__main__":
    main()
