"""Goals reached by each agent in every built-in arena, through the command line.

python tests/bench/navigation.py [--seeds 10] [--agents surefoot ram-rmax] [--tasks TASK ...]

With --surfaces DIR, each seed lays other photographs from that folder in place of the textures.
"""

import argparse
import json
import os
import random
import re
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from surefoot.tasks.loading import built_in_names, find_task


def with_photographs(task, surfaces, seed):
    """Return a built-in task's text, with one photograph for each of its surfaces."""
    photos, chosen = sorted(surfaces.absolute().glob("*.jpg")), {}
    random.Random(f"{task} {seed}").shuffle(photos)

    def add_photo(match):
        photo = chosen.setdefault(match[2], photos[len(chosen)])
        return f"{match[0]}{', ' if match[1] else chr(10)}photo = {json.dumps(str(photo))}"

    return re.sub(r'(\{ )?surface = "(\w+)"', add_photo, find_task("navigate", task).read_text())


def navigate(task, agent, seed, surfaces):
    """Return one run's episodes, seconds and peak megabytes. `agent` may end in `--no-terrain`."""
    with tempfile.TemporaryDirectory() as folder:
        if surfaces:
            text, task = with_photographs(task, surfaces, seed), Path(folder, f"{task}.toml")
            task.write_text(text)
        options = ["--agent", *agent.split(), "--seed", str(seed), "--out", Path(folder, "run")]
        command = [sys.executable, "-m", "surefoot", "navigate", task, "--json", *options]
        began = time.perf_counter()
        with subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        ) as process:
            output = process.stdout.read()
            _, status, usage = os.wait4(process.pid, 0)
        if status:
            sys.exit(f"failed: surefoot navigate {task} --agent {agent} --seed {seed}")
        return json.loads(output)["episodes"], time.perf_counter() - began, usage.ru_maxrss / 1024


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--first-seed", type=int, default=100)
    parser.add_argument("--agents", nargs="+", default=["surefoot", "ram-rmax"])
    parser.add_argument("--tasks", nargs="+", default=built_in_names("navigate"))
    parser.add_argument("--surfaces", type=Path)
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    args = parser.parse_args()

    print("Targets: surefoot reaches the goal in 95%, and fails a tenth as often as ram-rmax.\n")
    print("| Arena | Agent | Goal | Failures | First episode | Last ten | Steps | s | MB |")
    print("|---" * 9 + "|")
    seeds = range(args.first_seed, args.first_seed + args.seeds)
    with ThreadPoolExecutor(args.jobs) as pool:
        for task in args.tasks:
            for agent in args.agents:
                jobs = [pool.submit(navigate, task, agent, seed, args.surfaces) for seed in seeds]
                runs, seconds, megabytes = zip(*(job.result() for job in jobs), strict=True)
                goals = [[episode["end"] == "goal" for episode in run] for run in runs]
                steps = [episode["steps"] for run in runs for episode in run]
                cells = [
                    Path(task).stem,
                    agent,
                    f"{sum(map(sum, goals)) / len(steps):.1%}",
                    len(steps) - sum(map(sum, goals)),
                    f"{sum(run[0] for run in goals) / len(goals):.0%}",
                    f"{sum(sum(run[-10:]) for run in goals) / 10 / len(goals):.0%}",
                    f"{sum(steps) / len(steps):.0f}",
                    f"{max(seconds):.1f}",
                    f"{max(megabytes):.0f}",
                ]
                print("|", " | ".join(map(str, cells)), "|", flush=True)


if __name__ == "__main__":
    main()
