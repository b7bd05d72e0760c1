"""Carries, episode times, and goes to random places, on whole rigs with a camera 0.2 s late.

python tests/bench/trips.py paper ice --seeds 10
"""

import argparse
import json
import math
import shutil
import tempfile
import time
from pathlib import Path

import numpy as np

from surefoot.errors import InputError
from surefoot.navigate.app.experiment import FloorExperiment
from surefoot.navigate.app.run import NavigateRun
from surefoot.navigate.app.task import NavigateTask
from surefoot.navigate.masks import regions_of
from surefoot.navigate.trips import TripStarted
from surefoot.runs.console import Console
from surefoot.settings.loading import overridden
from surefoot.tasks.task import load_task


class Stopwatch(Console):
    """Notes the processor time at which a go's chance is recorded, just before its first move."""

    def show(self, event):
        if isinstance(event, TripStarted):
            self.set_off = time.process_time()


def driven(name, seed, episodes, folder):
    settings = {"learning": {"episodes": episodes}, "simulation": {"camera_latency": 0.2}}
    task = overridden(load_task(name, NavigateTask)[1], **settings)
    run, rig = NavigateRun.new(folder, name, task, seed), task.simulated_rig(seed)
    rig.robot.connect()
    FloorExperiment(run).carry_on(rig, Console())
    return run, rig


def practice(run):
    lines = [json.loads(line) for line in run.record.path.read_text().splitlines()]
    starts, ends = ([e["time"] for e in lines if e["event"] == kind] for kind in ("start", "end"))
    return (
        f"{run.history().goals} of {len(ends)} goals, {run.history().carries} carries, "
        f"median {np.median(np.subtract(ends, starts)[-10:]):.1f} s in the last ten"
    )


def goes(run, rig, count, seed):
    """Send it to places anywhere on the ground that joins the start. A refusal is a miss."""
    course, rng, watch = run.load_floor()[0], np.random.default_rng(seed), Stopwatch()
    regions = regions_of(course.allowed)
    cells = np.argwhere(regions == regions[course.cell_of(run.history().paths[0][0])])
    reached, refused, waits = 0, 0, []
    for x, y in course.centres_of(rng.choice(cells, count)).tolist():
        ordered = time.process_time()
        try:
            FloorExperiment(run).go(rig, watch, [(x, y)], False, lambda chance: None)
        except InputError:
            refused += 1
            continue
        waits.append(watch.set_off - ordered)
        truly = rig.operator.body.true_pose()
        reached += run.history().trips[-1].end == "goal" and math.dist(truly[:2], (x, y)) < 0.06
    middle, most = np.quantile(waits or [math.nan], (0.5, 1))
    return (
        f"{reached} of {count} places reached, {refused} refused; "
        f"the first move after {middle:.2f} s of processor time, at most {most:.2f}"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("arenas", nargs="+")
    parser.add_argument("--seeds", type=int, default=1)
    parser.add_argument("--episodes", type=int, default=20, help="of the run that counts carries")
    parser.add_argument("--goals", type=int, default=100, help="after a run of five episodes")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "run")
        for name in options.arenas:
            for seed in range(100, 100 + options.seeds):
                if options.episodes:
                    run, _ = driven(name, seed, options.episodes, folder)
                    print(f"{name} {seed}: {practice(run)}", flush=True)
                    shutil.rmtree(folder)
                if options.goals:
                    run, rig = driven(name, seed, 5, folder)
                    print(f"{name} {seed}: {goes(run, rig, options.goals, seed)}", flush=True)
                    shutil.rmtree(folder)


if __name__ == "__main__":
    main()
