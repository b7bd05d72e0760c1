"""A simulated rig for a newcomer, who plays the person beside it."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any

import tomlkit

from surefoot.errors import InputError
from surefoot.files import read_text
from surefoot.setup.calibrating import calibration_of
from surefoot.setup.new_task import task_text
from surefoot.tasks.camera import required
from surefoot.tasks.climb import ClimbTask
from surefoot.tasks.finding import built_in_files
from surefoot.tasks.loading import MOST_BYTES, load, validate
from surefoot.tasks.navigate import NavigateTask
from surefoot.tasks.setup import SetupTask
from surefoot.wiring.simulated.live import LiveRig, live_floor, live_step, on_stage
from surefoot_sim.side_stage import SideStage
from surefoot_sim.stage import Stage

HEADING = "# For `surefoot sim rig`, which rewrites the port and source each time that it starts.\n"
LIFT = 0.15  # metres

Acts = dict[str, tuple[str, Callable[[], object]]]  # by the word to type, each with its help


def rehearsal(path: Path, rise: float | None, seed: int) -> AbstractContextManager[Acts]:
    """Serve a rig, and write or renew the task that reaches it. Yield what the person can do."""
    if path.exists():
        if not read_text(path, MOST_BYTES).startswith(HEADING):
            raise InputError(f"{path} is not a rehearsal's task file; give a new name")
        climbs = load(SetupTask, path).kind == "climb"
        own = load(ClimbTask, path).obstacle.rise if climbs else None
        if rise not in (None, own):
            raise InputError(f"{path} is for another rehearsal; give a new name")
        rise = own
    return _at_floor(path, seed) if rise is None else _at_step(path, rise, seed)


@contextmanager
def _at_floor(path: Path, seed: int) -> Iterator[Acts]:
    with live_floor(load(NavigateTask, built_in_files("navigate")["paper"]), seed) as rig:

        def carry_to_start() -> None:
            task = load(NavigateTask, path)
            calibration = calibration_of(required(task.camera), "navigate")
            rig.stage.place_robot(on_stage(rig.stage, calibration, task.course.start))

        _write_task(path, rig, None)
        yield {
            "": ("carry the robot to the task's start", carry_to_start),
            "off": ("take it off the floor", rig.stage.clear_floor),
        } | _mishaps(rig.stage)


@contextmanager
def _at_step(path: Path, rise: float, seed: int) -> Iterator[Acts]:
    task = validate(ClimbTask, {"obstacle": {"rise": rise}}, "--climb")
    task = load(ClimbTask, path) if path.exists() else task
    with live_step(task, seed) as rig:
        _write_task(path, rig, rise)
        stage = rig.stage
        yield {
            "": (
                "carry the robot to the start, facing the step",
                lambda: stage.place_robot(task.start),
            ),
            "away": (
                "the same, facing away",
                lambda: stage.place_robot(task.start, backwards=True),
            ),
            "touch": ("stand it against the riser, for calibrating", stage.touch_riser),
        } | _mishaps(stage)


def _mishaps(stage: Stage | SideStage) -> Acts:
    def lift() -> None:
        stage.lift = LIFT - stage.lift

    def cover() -> None:
        stage.covered = not stage.covered

    def unplug() -> None:
        stage.camera.unplugged = not stage.camera.unplugged

    return {
        "lift": ("pick it up, or put it down", lift),
        "cover": ("cover its marker, or uncover it", cover),
        "unplug": ("unplug the camera, or plug it in", unplug),
        "bump": ("knock the camera", stage.camera.bump),
    }


def _write_task(path: Path, rig: LiveRig[Any], rise: float | None) -> None:
    task: Any
    if path.exists():
        task = tomlkit.parse(read_text(path, MOST_BYTES))
    else:
        task = tomlkit.parse(HEADING + task_text(rig.robot.get("kind", "nxt"), None, "0", rise))
        task["camera"]["calibration"] = f"{path.stem}-calibration.toml"
        del task["camera"]["size"]
    task.setdefault("robot", {}).update(rig.robot)
    task.setdefault("camera", {})["source"] = rig.source
    path.write_text(tomlkit.dumps(task), encoding="utf-8")
