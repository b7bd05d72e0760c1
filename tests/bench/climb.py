"""Trials to learn each climb, beside the baselines and the ablations.

python tests/bench/climb.py learn|paper|ablations|baselines|sweep [TASK ...] [--seeds 20]

A TASK is RISE, RISExSTEPS or either with @SCALE, as in 0.15x5@1.25. The rise is scaled too.
"""

import argparse
import math
import os
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import nullcontext
from functools import partial
from pathlib import Path

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"
sys.path.append(str(Path(__file__).parents[1]))

import climb_baselines
import numpy as np

from support import climbing
from surefoot.cli.simulated_operator import demonstrations
from surefoot.cli.simulated_site import simulated_climb_rig
from surefoot.climb.induction import System, induce
from surefoot.climb.trials import Began, Finished
from surefoot.experiments.climb import learn_and_check, new_learner
from surefoot.runs.climb_history import ClimbHistory

BUILT_IN = ["0.12", "0.15x5", "0.30"]
RIVALS = {
    "ablations": {"no model": climbing.without_model, "no plan": climbing.without_plan},
    "baselines": {
        "return-then-explore": climb_baselines.return_then_explore,
        "CMA-ES": climb_baselines.cma_es,
    },
}


def task_named(name, **learning):
    size, _, scale = name.partition("@")
    rise, _, steps = size.partition("x")
    return climbing.climb_task(float(rise), int(steps or 1), float(scale or 1), **learning)


def run(task, shown, seed):
    """Return a whole run's history, its skill if learned, its seconds and those between trials."""
    events, marks, began = [], {Began: [], Finished: []}, time.perf_counter()

    def report(event):
        events.append(event)
        marks.get(type(event), []).append(time.perf_counter())

    learner = new_learner(task, seed, demonstrations(task, seed, shown))
    learn_and_check(learner, task, simulated_climb_rig(task, seed), report)
    pauses = np.subtract(marks[Began][1:], marks[Finished][:-1])
    skill = learner.learned and learner.manoeuvre()
    return ClimbHistory.of(events), skill, time.perf_counter() - began, pauses


def rival(kind, name, task, budget, seed):
    if kind == "baselines":
        return RIVALS[kind][name](task, seed, budget)
    with RIVALS[kind].get(name, nullcontext)():
        return climbing.first_climb(task, seed, budget)


def median(values, digits=1):
    """None stands for more than the budget."""
    middle = np.median([math.inf if value is None else value for value in values] or [math.nan])
    return f"{middle:.{digits}f}" if math.isfinite(middle) else "-"


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def header(*cells):
    row(*cells)
    print("|---" * len(cells) + "|")


def learn(args, each_seed):
    header(
        "Task", "First climb", "Learned", "Trials", "Fresh attempts", "Worst seed", "Forwards",
        "Moves", "Tip-overs", "Between trials, p95 s", "Longest run s",
    )  # fmt: skip
    for name in args.tasks:
        task = task_named(name, trials=args.budget)
        histories, skills, seconds, pauses = zip(*each_seed(partial(run, task, 0)), strict=True)
        summaries, learned = [each.summary() for each in histories], list(filter(None, skills))
        rates = [h.success_rate for h, skill in zip(histories, skills, strict=True) if skill] or [0]
        row(
            name,
            median([each["trials_to_first_climb"] for each in summaries]),
            f"{len(learned)}/{len(skills)}",
            median([each["trials"] for each in summaries]),
            f"{np.mean(rates):.1%}",
            f"{min(rates):.0%}",
            sum(not skill.backwards for skill in learned),
            median([len(skill.moves) for skill in learned]),
            median([each["tip_overs"] for each in summaries]),
            f"{np.quantile(np.concatenate(pauses), 0.95):.2f}",
            f"{max(seconds):.0f}",
        )


def paper(args, each_seed):
    print("The paper, on a real high step: 104 trials and 32.7 s, then 31 trials and 25.1 s.\n")
    header(
        "Task", "Demonstrations", "Learned", "Play", "Pass 1 trials", "Climb s", "Pass 2 trials",
        "Climb s", "Fresh attempts",
    )  # fmt: skip
    for name in args.tasks:
        settings = {"trials": args.budget, "reward": args.reward, "play": args.play}
        task = task_named(name, method="paper", **settings)
        results = each_seed(partial(run, task, args.demonstrations))
        learned = [history for history, skill, _, _ in results if skill]
        stages = [{stage.name: stage for stage in history.stages()} for history in learned]
        cells = [median([each["play"].trials if "play" in each else 0 for each in stages])]
        for number in ("pass 1", "pass 2"):
            own = [each[number] for each in stages if number in each]
            cells += [median([s.trials for s in own]), median([s.climb_seconds for s in own])]
        rate = np.mean([history.success_rate for history in learned] or [0])
        row(name, args.demonstrations, f"{len(learned)}/{len(results)}", *cells, f"{rate:.0%}")


def rivals(args, each_seed):
    budget = args.budget or {"ablations": 60, "baselines": 300}[args.what]
    names = [*RIVALS[args.what]]
    print(f"Median trials to the first climb, and the seeds that got up within {budget}.\n")
    header("Task", *names)
    for name in args.tasks:
        firsts = [
            each_seed(partial(rival, args.what, one, task_named(name), budget)) for one in names
        ]
        row(name, *(f"{median(own)} ({sum(map(bool, own))}/{len(own)})" for own in firsts))


def sweep(args, _):
    from support.tracked import sweep_regions

    truth, errors = np.array(sweep_regions()[:3]), []
    for seed in range(args.first_seed, args.first_seed + args.seeds):
        model = induce(climbing.flat_sweep(seed), System(["flipper"], ["pitch"], [["flipper"]]))
        if [rule.kind for rule in model.rules] == ["const", "M+", "M-", "const"]:
            found = [mark.number for mark in model.variables["flipper"].landmarks[-2:0:-1]]
            errors.append(np.abs(np.degrees(found) - truth))
    print(f"Four regions in {len(errors)}/{args.seeds} seeds. Boundaries: {truth.round()} degrees.")
    print(f"Worst errors: {np.max(errors, axis=0).round(1)} degrees.")


def main():
    parts = {
        "learn": learn,
        "paper": paper,
        "ablations": rivals,
        "baselines": rivals,
        "sweep": sweep,
    }
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("what", choices=parts)
    parser.add_argument("tasks", nargs="*", default=BUILT_IN)
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--first-seed", type=int, default=100)
    parser.add_argument("--budget", type=int)
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("--demonstrations", type=int, default=10, help="for paper")
    parser.add_argument("--play", type=int, default=0, help="for paper")
    parser.add_argument("--reward", default="satisficing", help="for paper")
    args = parser.parse_args()
    seeds = range(args.first_seed, args.first_seed + args.seeds)
    with ProcessPoolExecutor(args.jobs) as pool:
        parts[args.what](args, lambda job: list(pool.map(job, seeds)))


if __name__ == "__main__":
    main()
