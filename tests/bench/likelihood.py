"""Held-out likelihood of the outcome model on a real robot's logs, beside simpler models.

python tests/bench/likelihood.py DRIVE [--repeats 4] [--first-seed 100]

DRIVE holds warthog_TERRAIN.csv, from Norlab's DRIVE data set (Baril et al., arXiv:2309.10718).
A step is a 2 s window at a steady command. Commands are binned into actions, and held out whole.
"""

import argparse
import math
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np

from surefoot.geometry import Displacement, wrap_angle
from surefoot.navigate import Course
from surefoot.navigate.experience import NOWHERE, Experience
from surefoot.navigate.moves import Moves

FOLDS = 5
HEADINGS, CELL = 10, 1.0  # the paper's headings; metres, about a quarter of a stride
CELLS = 19 * 15 * HEADINGS  # that cover every move in the logs
FLOORS = np.geomspace(0.001, 0.9, 30)  # shares spread evenly over them; each model gets its best
SAMPLES = (5, 20, math.inf)  # for each terrain and action


def read_commands(folder, bins):
    """Return the terrains' names, and each command's terrain, action and two outcomes."""
    paths, commands = sorted(folder.glob("warthog_*.csv")), []
    for terrain, path in enumerate(paths):
        log = np.genfromtxt(path, delimiter=",", names=True)
        for windows in log[(log["sample"] == 39) & (log["steady"] == 1)].reshape(-1, 2):
            left, right = windows[0]["cmd_left"], windows[0]["cmd_right"]
            outcomes = [Displacement(w["x"], w["y"], wrap_angle(w["yaw"])) for w in windows]
            commands.append((terrain, (left + right, right - left), outcomes))
    drives = np.array([drive for _, drive, _ in commands])
    speed, turn = (
        np.digitize(axis, np.quantile(axis, np.arange(1, bins) / bins)) for axis in drives.T
    )
    return [path.stem.split("_")[1] for path in paths], [
        (terrain, int(action), outcomes)
        for (terrain, _, outcomes), action in zip(commands, speed * bins + turn, strict=True)
    ]


def cells_of(outcomes):
    cells = np.rint(np.divide(outcomes, (CELL, CELL, math.tau / HEADINGS))).astype(int)
    return [(ahead, left, turn % HEADINGS) for ahead, left, turn in cells.tolist()]


def smoothed(steps, terrains, actions, rng):
    """The logs have no places, so each step is told by its terrain alone."""
    labels = np.arange(terrains)[None]
    experience = Experience(
        Course(labels, labels >= 0, labels == 0, 1.0), Moves.plain(actions), rng.integers(99)
    )
    for step in steps:
        experience.inherit(*step)
    chances = defaultdict(Counter)
    for terrain in range(terrains):
        for action, (outcomes, weights) in enumerate(experience.predict(NOWHERE, terrain)):
            for cell, weight in zip(cells_of(outcomes), weights.tolist(), strict=True):
                chances[terrain, action][cell] += weight
    return chances


def tallied(steps, *_):
    chances = defaultdict(Counter)
    for terrain, action, outcome in steps:
        chances[terrain, action].update(cells_of([outcome]))
    return chances


MODELS = {
    "Ours": (smoothed, False),
    "Ours, pooled": (smoothed, True),
    "Tallies": (tallied, False),
    "Tallies, pooled": (tallied, True),
}


def held_out_chances(commands, terrains, actions, samples, seed):
    """Return `[model, command, window]`: the chance given to the cell that the robot reached."""
    rng = np.random.default_rng(seed)
    order, found = rng.permutation(len(commands)), np.zeros((len(MODELS), len(commands), 2))
    for held in np.array_split(order, FOLDS):
        seen, steps = Counter(), []
        for index in order[~np.isin(order, held)]:
            terrain, action, outcomes = commands[index]
            for outcome in outcomes:
                seen[terrain, action] += 1
                if seen[terrain, action] <= samples:
                    steps.append((terrain, action, outcome))
        steps = [steps[index] for index in rng.permutation(len(steps))]
        for number, (fit, pooled) in enumerate(MODELS.values()):
            learned_steps = [(0 if pooled else terrain, *rest) for terrain, *rest in steps]
            chances = fit(learned_steps, 1 if pooled else terrains, actions, rng)
            for index in held:
                terrain, action, outcomes = commands[index]
                chance = chances[0 if pooled else terrain, action]
                total = chance.total() or 1
                found[number, index] = [chance[cell] / total for cell in cells_of(outcomes)]
    return found


def log_likelihoods(chances):
    """Return each command's mean, in nats a step, from one model's `[repeat, command, window]`."""
    scores = (np.log((1 - floor) * chances + floor / CELLS).mean(axis=(0, 2)) for floor in FLOORS)
    return max(scores, key=np.mean)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("drive", type=Path)
    parser.add_argument("--repeats", type=int, default=4)
    parser.add_argument("--first-seed", type=int, default=100)
    args = parser.parse_args()
    seeds = range(args.first_seed, args.first_seed + args.repeats)

    print(f"Nats a step; higher is better, and an even guess scores {-math.log(CELLS):.2f}.\n")
    print("| Actions | Samples |", " | ".join(MODELS), "| Ours less pooled, 95% | By terrain |")
    print("|---" * (len(MODELS) + 4) + "|")
    for bins in (2, 3):
        names, commands = read_commands(args.drive, bins)
        terrains = np.array([terrain for terrain, *_ in commands])
        for samples in SAMPLES:
            found = [held_out_chances(commands, len(names), bins**2, samples, s) for s in seeds]
            scores = [log_likelihoods(chances) for chances in np.swapaxes(found, 0, 1)]
            gain = scores[0] - scores[1]
            cells = [
                bins**2,
                "all" if samples == math.inf else samples,
                *(f"{score.mean():.2f}" for score in scores),
                f"{gain.mean():+.2f} ± {1.96 * gain.std() / math.sqrt(len(gain)):.2f}",
                ", ".join(f"{n} {gain[terrains == t].mean():+.2f}" for t, n in enumerate(names)),
            ]
            print("|", " | ".join(map(str, cells)), "|", flush=True)


if __name__ == "__main__":
    main()
