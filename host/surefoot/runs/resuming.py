"""Prepares a run for resuming, from its task file as that now stands."""

from pathlib import Path
from typing import Any

from surefoot.errors import InputError
from surefoot.runs.run import Run
from surefoot.settings.loading import changes, load, validate

# How devices are reached, which changes when a cable goes back into another socket.
LINKS = (
    *("robot.port", "robot.baud", "robot.mqtt", "camera.source", "camera.latency"),
    *("robot.cmd_vel", "robot.odometry", "robot.stamped", "robot.stops_when_silent"),
)
# A run keeps its own settings for learning, and its own terrains.
KEPT = ("learning", "terrain")
# A bumped camera may be calibrated again. The floor is then compared with the run's own picture.
RENEWED = ("camera.calibration", "course.coordinates")
MOST_CHANGES = 6


def take_up(run: Run[Any], task_file: Path | None = None) -> None:
    """Refuse a changed setup; else update the run's ports, camera and plug-ins in memory."""
    began, source = run.manifest.task, run.manifest.source
    if task_file is None and source and source.file.is_file():
        task_file = source.file
    if task_file is None:
        if began.robot.simulated:  # the manifest is then the whole setup
            return
        raise InputError(f"the task file of {run.path} is gone; give its new place with --task")
    now = load(run.task_type, task_file)
    if source:
        table = _moved(began.model_dump(), source.file.parent, task_file.parent.resolve())
        began = validate(run.task_type, table, str(run.path), stored=True)
    free = tuple(
        f"{key}." for key in (*LINKS, *KEPT, *RENEWED, *(source.overridden if source else ()))
    )
    changed = [
        f"{key} was {_brief(old)} and is now {_brief(new)}"
        for key, (old, new) in changes(began, now).items()
        if not f"{key}.".startswith(free)
    ]
    if began.robot.simulated != now.robot.simulated:
        changed.insert(0, f"the robot is {'now' if now.robot.simulated else 'no longer'} simulated")
    if changed:
        raise InputError(
            f"{task_file} has changed since {run.path} began: {'; '.join(changed[:MOST_CHANGES])}. "
            "Put that back, or start a new run"
        )
    own = now.robot.model_extra or {}  # a plug-in's, whose text the run did not store
    links = {key: value for key, value in now.robot if f"robot.{key}" in LINKS} | own
    renewed = {
        "robot": began.robot.model_copy(update=links),
        "camera": now.camera,
        "pose": now.pose,
    }
    renewed |= began.renewed_by(now)
    run.manifest = run.manifest.model_copy(update={"task": began.model_copy(update=renewed)})
    run.task_file = task_file


def _moved(value: Any, old: Path, new: Path) -> Any:
    """Return settings whose paths follow the files that have moved with the task file."""
    if isinstance(value, dict):
        return {key: _moved(one, old, new) for key, one in value.items()}
    if isinstance(value, list | tuple):
        return [_moved(one, old, new) for one in value]
    if isinstance(value, Path) and value.is_relative_to(old):
        return path if (path := new / value.relative_to(old)).exists() else value
    return value


def _brief(value: Any) -> str:
    """Return a setting as short text for a message."""
    if isinstance(value, dict):
        return ", ".join(f"{key} {_brief(one)}" for key, one in value.items() if one is not None)
    text = f"[{', '.join(map(_brief, value))}]" if isinstance(value, list) else str(value)
    return "not set" if value is None else text if len(text) <= 70 else f"{text[:70]}..."
