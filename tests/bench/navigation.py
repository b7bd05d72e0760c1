"""Navigation agents side by side in every built-in arena.

python tests/bench/navigation.py [--fast] [--agents A ...] [--tasks TASK ...] [--seeds 10]

Each run is one of `surefoot compare`. With --fast it has no camera, radio or motors: the terrains
are the true looks, and the agent may also be `oracle`, which is told how the ground drives. A
task may then be one of the kinds in hard_arenas.py, which each seed draws afresh.
With --surfaces DIR, each seed lays other photographs from that folder in place of the textures.
"""

import argparse
import json
import random
import re
import tempfile
from contextlib import redirect_stderr, redirect_stdout
from functools import partial
from io import StringIO
from pathlib import Path

import numpy as np
from hard_arenas import KINDS, hard_task
from joblib import Parallel, delayed
from oracle import Oracle
from wheels_only import WheelsOnly

from surefoot.cli.compare import compare
from surefoot.comparing.results import read_results
from surefoot.navigate import Navigator
from surefoot.navigate.app.agents import built_in_agent
from surefoot.navigate.app.task import NavigateTask
from surefoot.navigate.episodes import run_episode
from surefoot.tasks.task import built_in_files, load_task

AGENTS = ["surefoot", "surefoot:no-terrain", "follower", "ram-rmax", "ram-rmax:no-terrain"]
ROW = "{:16}{:22}{:>7}{:>10}{:>10}{:>7}"


def with_photographs(task, surfaces, seed):
    """Return a built-in task's text, with one photograph for each of its surfaces."""
    photos, chosen = sorted(surfaces.absolute().glob("*.jpg")), {}
    random.Random(f"{task} {seed}").shuffle(photos)

    def add_photo(match):
        photo = chosen.setdefault(match[2], photos[len(chosen)])
        return f"{match[0]}{', ' if match[1] else chr(10)}photo = {json.dumps(str(photo))}"

    return re.sub(
        r'(\{ )?surface = "(\w+)"', add_photo, built_in_files("navigate")[task].read_text()
    )


def fast_run(name, contender, seed, episodes):
    """Return how each episode ended, and its steps."""
    task = hard_task(name, seed) if name in KINDS else load_task(name, NavigateTask)[1]
    world, agent = WheelsOnly(task, seed), contender.removesuffix(":no-terrain")
    make = partial(Oracle, world) if agent == "oracle" else built_in_agent(agent, task.robot)
    navigator = Navigator(world.course, task.robot.actions, make, seed, terrain=agent == contender)
    endings = []
    for number in range(episodes):
        world.arena.begin_episode(number)
        *_, (_, ended) = run_episode(
            number, world.course, navigator, world, task.learning.step_limit
        )
        endings.append((ended.end, ended.steps))
    return endings


def whole_run(name, contender, seed, episodes, surfaces):
    unread = StringIO()
    with tempfile.TemporaryDirectory() as folder, redirect_stdout(unread), redirect_stderr(unread):
        if surfaces:
            (path := Path(folder, "task.toml")).write_text(with_photographs(name, surfaces, seed))
            name = str(path)
        out = Path(folder, "comparison")
        compare(name, [contender], seeds=1, first_seed=seed, episodes=episodes, jobs=1, out=out)
        return [(one.end, one.length) for one in read_results(out)[0].rounds]


def figures(runs):
    """Return the share of goals, that in the last ten, the failures, and mean steps to a goal."""
    goals = np.array([[end == "goal" for end, _ in run] for run in runs])
    steps = np.array([[steps for _, steps in run] for run in runs])[goals]
    mean = f"{steps.mean():.0f}" if steps.size else "-"
    return f"{goals.mean():.1%}", f"{goals[:, -10:].mean():.1%}", (~goals).sum(), mean


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--first-seed", type=int, default=100)
    parser.add_argument("--episodes", type=int, default=20)
    parser.add_argument("--agents", nargs="+", default=AGENTS)
    parser.add_argument("--tasks", "--arenas", nargs="+", default=built_in_files("navigate"))
    parser.add_argument("--jobs", type=int, default=-1)
    parser.add_argument("--out", type=Path, help="a file to which each run is added, as JSON")
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--fast", action="store_true")
    mode.add_argument("--surfaces", type=Path)
    args = parser.parse_args()

    run = fast_run if args.fast else partial(whole_run, surfaces=args.surfaces)
    seeds = range(args.first_seed, args.first_seed + args.seeds)
    print(ROW.format("Arena", "Agent", "Goal", "Last ten", "Failures", "Steps"))
    with Parallel(args.jobs) as parallel:
        for task in args.tasks:
            for agent in args.agents:
                runs = parallel(delayed(run)(task, agent, seed, args.episodes) for seed in seeds)
                print(ROW.format(Path(task).stem, agent, *figures(runs)), flush=True)
                if args.out:
                    about = {"task": task, "agent": agent, "fast": args.fast}
                    with args.out.open("a") as file:
                        for seed, episodes in zip(seeds, runs, strict=True):
                            print(json.dumps(about | {"seed": seed, "ends": episodes}), file=file)


if __name__ == "__main__":
    main()
