"""`surefoot run`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from surefoot.cli.options import Height, Json, Seed
from surefoot.errors import InputError

if TYPE_CHECKING:
    from surefoot.tasks.skill import SkillFile
    from surefoot.tasks.tracked import TrackedSection


def run(
    skill: Annotated[Path, Argument(help="A skill.json, or the run folder that holds one.")],
    robot: Annotated[
        Path | None,
        Option(metavar="TASK", help="A TOML file with a [robot] table. [default: simulate]"),
    ] = None,
    height: Height = None,
    attempts: Annotated[int, Option(min=1, max=1000, help="How many times.")] = 1,
    finish_if_link_drops: Annotated[
        bool,
        Option("--finish-if-link-drops", help="Go on out of range, where nothing can stop it."),
    ] = False,
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """Upload a learned skill and run it. Exits with 1 if any attempt fails."""
    from surefoot.tasks.loading import load
    from surefoot.tasks.robot import AnyTrackedTask, MarkedTrackedSection
    from surefoot.tasks.skill import SkillFile

    saved = SkillFile.load(skill / "skill.json" if skill.is_dir() else skill)
    section = MarkedTrackedSection(body=saved.body, limits=saved.limits)
    if robot:
        section = load(AnyTrackedTask, robot).robot
    if section.simulated:
        from surefoot.experiments.climb.trials import check
        from surefoot.tasks.climb import ClimbTask
        from surefoot.tasks.loading import overridden
        from surefoot.wiring.simulated.climb import simulated_climb_rig

        obstacle = overridden(saved.obstacle, rise=height)
        task = ClimbTask(obstacle=obstacle, robot=section, simulation=saved.simulation)
        rig = simulated_climb_rig(task, seed, stream=1)
        results: list[tuple[str, float]] = [
            check(rig, saved.manoeuvre, saved.limits, alone=finish_if_link_drops)
            for _ in range(attempts)
        ]
    elif height is not None:
        raise InputError("--height changes the simulated obstacle; leave it out for a real robot")
    else:
        results = _run_for_real(saved, section, attempts, finish_if_link_drops)
    if as_json:
        print(json.dumps({"attempts": [{"end": end, "seconds": s} for end, s in results]}))
    else:
        for number, (end, seconds) in enumerate(results, 1):
            print(f"Attempt {number}: {end} after {seconds:.1f} s.")
    if any(end not in ("climbed", "done") for end, _ in results):
        raise Exit(1)


def _run_for_real(
    saved: "SkillFile", section: "TrackedSection", attempts: int, alone: bool
) -> list[tuple[str, float]]:
    """With no camera to judge it, an attempt ends as the robot says: `done` if all went well."""
    from surefoot.cli.terminal import Terminal
    from surefoot.experiments.climb.options import skill_of
    from surefoot.experiments.climb.placing import have_robot_placed
    from surefoot.experiments.person import Person
    from surefoot.tasks.climb import ClimbTask
    from surefoot.wiring.tracked import real_robot

    skill = skill_of(saved.manoeuvre.moves, saved.limits)
    gap = ClimbTask.model_validate({"obstacle": saved.obstacle, "robot": {"body": saved.body}}).gap
    results: list[tuple[str, float]] = []
    with Terminal(attempts) as terminal, real_robot(section) as robot:
        ask = Person(robot, terminal).ask
        try:
            for _ in range(attempts):
                have_robot_placed(robot, saved.limits, gap, saved.backwards, ask)
                robot.rearm()
                outcome = robot.run_skill(skill, finish_if_link_drops=alone)
                results.append((outcome.ending, outcome.duration))
        except BaseException:
            robot.stop()
            raise
    return results
