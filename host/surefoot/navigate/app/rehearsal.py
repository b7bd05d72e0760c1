"""The floor of `surefoot sim rig`: a simulated robot and camera, served in real time."""

import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from surefoot.clock import WallClock
from surefoot.geometry import Pose
from surefoot.navigate.app.simulated import set_stage, simulated_arena
from surefoot.navigate.app.task import NavigateTask
from surefoot.poses.settings import required
from surefoot.robots.kits.settings import kit_in
from surefoot.settings.loading import load
from surefoot.setup.calibrating import calibration_of
from surefoot.setup.rehearsal import Acts, LiveRig, floor_markers, mishaps, write_task
from surefoot.tasks.task import built_in_files
from surefoot.vision.calibration import Calibration
from surefoot_sim.stage import Stage
from surefoot_sim.stream import serve_camera

WEBCAM_LATENCY = 0.2  # seconds


@contextmanager
def live_floor(task: NavigateTask, seed: int = 0) -> Iterator[LiveRig[Stage]]:
    """Serve the task's simulated floor, with markers in its corners and the robot at the start."""
    clock, rng = WallClock(), np.random.default_rng(seed)
    arena, simulator = simulated_arena(task, rng), task.robot.simulator()
    with simulator.served(arena, rng, seed) as (body, link):
        stage = set_stage(task, arena, body, clock, rng)
        stage.lay_markers(floor_markers())
        stage.place_robot(task.course.start)
        with serve_camera(stage.camera, task.simulation.camera_latency) as source:
            yield LiveRig(stage, link, source, simulator)


def on_stage(stage: Stage, calibration: Calibration, pose: tuple[float, float, float]) -> Pose:
    """Return where a pose in a calibration's coordinates truly is, as a person would see it."""
    x, y, heading = pose
    places = np.array([(x, y), (x + 0.05 * np.cos(heading), y + 0.05 * np.sin(heading))])
    here, ahead = stage.camera.floor_at(calibration.pixels_of(places).astype(float)) @ (1, 1j)
    return Pose(float(here.real), float(here.imag), float(np.angle(ahead - here)))


@contextmanager
def rehearse(path: Path, text: str, seed: int) -> Iterator[Acts]:
    """Serve the paper's arena, write the task that reaches it, and yield what a person can do."""
    paper = load(NavigateTask, built_in_files("navigate")["paper"])
    robot = kit_in(tomllib.loads(text), path) or paper.robot
    late = paper.simulation.model_copy(update={"camera_latency": WEBCAM_LATENCY})
    with live_floor(paper.model_copy(update={"robot": robot, "simulation": late}), seed) as rig:

        def carry_to_start() -> None:
            task = load(NavigateTask, path)
            calibration = calibration_of(required(task.camera), side_view=False)
            rig.stage.place_robot(on_stage(rig.stage, calibration, task.course.start))

        write_task(path, text, rig)
        yield {
            "": ("carry the robot to the task's start", carry_to_start),
            "off": ("take it off the floor", rig.stage.clear_floor),
        } | mishaps(rig.stage)
