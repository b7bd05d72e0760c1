"""Simulated rigs in real time, reached only by a serial port or MQTT and a camera stream."""

import queue
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np

from surefoot.briefing.climb import brief_of
from surefoot.clock import WallClock
from surefoot.geometry import Pose
from surefoot.tasks.climb import ClimbTask
from surefoot.tasks.navigate import NavigateTask
from surefoot.tasks.tracked import TrackedSection
from surefoot.vision.calibration import Calibration
from surefoot.vision.printed import FLOOR_DICTIONARY, FLOOR_IDS, FLOOR_MARKER_SIZE
from surefoot.wiring.simulated.climb import climb_world
from surefoot.wiring.simulated.floor import set_stage, simulated_arena
from surefoot.wiring.simulated.served import NAME, served_tracked
from surefoot_sim.cards import Card, marker_card
from surefoot_sim.clock import Clock
from surefoot_sim.nxt.body import WheeledBody
from surefoot_sim.nxt.link import VirtualPort, serve_on_pty
from surefoot_sim.served import SharedBody, SharedBrick
from surefoot_sim.side_stage import Body as SideBody
from surefoot_sim.side_stage import SideStage
from surefoot_sim.stage import Body, Stage
from surefoot_sim.stream import serve_camera
from surefoot_sim.tracked import Dimensions, World

AnyStage = TypeVar("AnyStage", Stage, SideStage)


class LiveRig(NamedTuple, Generic[AnyStage]):
    stage: AnyStage
    robot: dict[str, Any]  # the keys under [robot] that reach it
    source: str
    brick: SharedBrick | None = None


@contextmanager
def live_floor(task: NavigateTask, seed: int = 0) -> Iterator[LiveRig[Stage]]:
    """The task's simulated floor, with floor markers in its corners and the robot at the start."""
    clock, rng = WallClock(), np.random.default_rng(seed)
    arena, section, brick = simulated_arena(task, rng), task.robot, None
    body: Body
    with ExitStack() as stack:
        if isinstance(section, TrackedSection):
            world = World(lambda x, y: arena.ground_at(x, y).friction)
            body, link = stack.enter_context(_live_tracked(section, world, seed))
        else:
            brick, paths = SharedBrick(clock), queue.Queue[str]()
            left, right = map("ABC".index, section.motors)
            body = WheeledBody(brick, arena, (left, right), section.wheel_diameter, rng)
            port = VirtualPort(brick, clock, rng)
            threading.Thread(target=serve_on_pty, args=(port, paths.put), daemon=True).start()
            link = {"port": paths.get()}
        stage = set_stage(task, arena, body, clock, rng)
        stage.lay_markers(floor_markers())
        stage.place_robot(task.course.start)
        yield LiveRig(stage, link, stack.enter_context(serve_camera(stage.camera)), brick)


@contextmanager
def live_step(task: ClimbTask, seed: int = 0) -> Iterator[LiveRig[SideStage]]:
    """The task's obstacle before a wall with two markers, and the robot touching the riser."""
    world = climb_world(task)
    with _live_tracked(task.robot, world, seed) as (body, link):
        stage = side_stage(task, body, WallClock(), seed)
        stage.touch_riser()
        with serve_camera(stage.camera) as source:
            yield LiveRig(stage, link, source)


@contextmanager
def _live_tracked(
    section: TrackedSection, world: World, seed: int
) -> Iterator[tuple[SharedBody, dict[str, Any]]]:

    with served_tracked(section, world, seed) as (server, _, port):
        link = {"mqtt": dict(section.mqtt)} if section.mqtt else {"port": port}
        yield SharedBody(server), {"kind": "tracked", "name": NAME, **link}


def side_stage(task: ClimbTask, body: SideBody, clock: Clock, seed: int) -> SideStage:
    marker, size = task.robot.marker, Dimensions(**task.robot.body.scaled())
    card = marker_card(marker.dictionary, marker.id, marker.size)
    (stairs,) = climb_world(task).stairs
    span, rng = brief_of(task).x_range, np.random.default_rng(seed)
    return SideStage(body, size, stairs, span, card, floor_markers(), clock, rng)


def floor_markers() -> list[Card]:
    return [marker_card(FLOOR_DICTIONARY, number, FLOOR_MARKER_SIZE) for number in FLOOR_IDS]


def on_stage(stage: Stage, calibration: Calibration, pose: tuple[float, float, float]) -> Pose:
    """Return where a pose in a calibration's coordinates truly is, as a person would see it."""
    x, y, heading = pose
    places = np.array([(x, y), (x + 0.05 * np.cos(heading), y + 0.05 * np.sin(heading))])
    here, ahead = stage.camera.floor_at(calibration.pixels_of(places).astype(float)) @ (1, 1j)
    return Pose(float(here.real), float(here.imag), float(np.angle(ahead - here)))
