"""What the folder of a mission says, gathered for people to read."""

from typing import Any

from surefoot.briefing.skills import skills_in
from surefoot.navigate.episodes import Ended, Started, Stepped
from surefoot.runs.mission_run import MissionRun
from surefoot.runs.navigate_history import seconds_of

BLOCKED = (
    "No way to the goal: every route needs a climb for which no skill has proved to fit. "
    "Allow climbing, give it a skill with --skill, or raise climbing.trials."
)


def crossings_of(run: MissionRun) -> list[dict[str, Any]]:
    crossings, steps, drives = [], list[Stepped](), run.manifest.task.robot.actions
    for event in run.events():
        match event:
            case Started():
                steps = []
            case Stepped():
                steps.append(event)
            case Ended():
                crossing = {"end": event.end, "steps": event.steps, "reward": event.reward}
                crossings.append(
                    crossing
                    | {
                        "seconds": seconds_of(steps),
                        "route": [step.action for step in steps if step.action not in drives],
                        "mishaps": [step.mishap for step in steps if step.mishap],
                    }
                )
    return crossings


def summary_of(run: MissionRun) -> dict[str, Any]:
    crossings = crossings_of(run)
    practice = [
        {
            "rise": kind.rise,
            "steps": kind.steps,
            "run": str(climb.path),
            "trials": len(climb.history().trials),
            "learned": bool(skills_in(climb.path)),
        }
        for kind, climb in run.practice_runs().items()
    ]
    return {
        "reached": bool(crossings) and crossings[-1]["end"] == "goal",
        "blocked": run.blocked(),
        "crossings": crossings,
        "learning_trials": sum(each["trials"] for each in practice),
        "practice": practice,
    }
