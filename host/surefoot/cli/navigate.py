"""`surefoot navigate`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from surefoot.choices import AGENTS
from surefoot.cli.options import Json, Out, Seed

if TYPE_CHECKING:
    from surefoot.runs.navigate_run import NavigateRun
    from surefoot.tasks.navigate import NavigateTask


def navigate(
    task: Annotated[
        str,
        Argument(help="A TOML file, or paper, shortcut, three-terrains, lookalike or ledge."),
    ] = "paper",
    agent: Annotated[str | None, Option(help=f"One of {', '.join(AGENTS)}.")] = None,
    no_terrain: Annotated[
        bool, Option("--no-terrain", help="Learn one model for all ground.")
    ] = False,
    episodes: Annotated[int | None, Option(help="How many. [default: the task's, or 20]")] = None,
    seed: Seed = 0,
    out: Out = None,
    as_json: Json = False,
) -> None:
    """Learn to reach a goal; by default, in a simulated arena."""
    from surefoot.tasks.loading import find_task, load, overridden
    from surefoot.tasks.navigate import NavigateTask

    path = find_task("navigate", task)
    loaded = load(NavigateTask, path)
    terrain = False if no_terrain else None
    learning = overridden(loaded.learning, agent=agent, episodes=episodes, terrain=terrain)
    run = _run(loaded.model_copy(update={"learning": learning}), path.stem, seed, out)

    from surefoot.runs.navigate_history import History

    history = History.of(run.events())
    if as_json:
        result = {"run": str(run.path), "agent": learning.agent, "seed": seed}
        print(json.dumps(result | {"episodes": history.episodes()}))
    else:
        print(f"Reached the goal in {history.goals} of {len(history.endings)} episodes.")
        print(f"Report: {run.report_path}")


def _run(task: "NavigateTask", name: str, seed: int, out: Path | None) -> "NavigateRun":
    from surefoot.cli.progress import Progress
    from surefoot.cli.reporting import reporting
    from surefoot.cli.rig import open_rig
    from surefoot.experiments import floor
    from surefoot.experiments.navigate import navigate as run_experiment
    from surefoot.runs.folder import check_unused
    from surefoot.runs.navigate_run import NavigateRun

    if out:
        check_unused(out)
    blank = floor.blank_course(task.course)
    with (
        Progress(task.learning.episodes) as progress,
        reporting(progress) as runs,
        open_rig(task, seed, progress) as rig,
    ):
        floor.check_in_view(task.course, rig.calibration)
        painted = floor.painted_terrain(task.terrain, blank, rig.calibration)
        runs.append(run := NavigateRun.create(out, name, task, seed))
        run_experiment(blank, painted, rig, run, progress.show)
    return run
