"""The run of a task on a floor: its events, its figures, its stored course and its learner."""

import json
from abc import abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar

import numpy as np
from pydantic import TypeAdapter, ValidationError

from surefoot.arrays import Picture
from surefoot.errors import InputError
from surefoot.geometry import Pose
from surefoot.navigate import Course, Navigator
from surefoot.navigate.agents import AGENTS
from surefoot.navigate.agents.agent import PluginAgent
from surefoot.navigate.app.agents import built_in_agent
from surefoot.navigate.app.course import (
    blank_course,
    check_coordinates,
    check_in_view,
    drawn_course,
    grid_for,
)
from surefoot.navigate.app.course_file import load_course, save_course
from surefoot.navigate.app.grids import grid_of, resampled
from surefoot.navigate.app.history import (
    EPISODE_ENDINGS,
    EpisodeNarrator,
    FloorHistory,
    TerrainSample,
)
from surefoot.navigate.app.layers import check_maps
from surefoot.navigate.app.painting import Disc
from surefoot.navigate.app.rig import FloorRig, open_floor_rig
from surefoot.navigate.app.task import FloorTask, NavigateTask
from surefoot.navigate.episodes import Ended, Started, Stepped
from surefoot.navigate.masks import clearance_in
from surefoot.navigate.trips import Place, TripEnded, TripStarted, TripStepped
from surefoot.plugins import Plugin
from surefoot.runs.console import Console
from surefoot.runs.display import Headline, Look
from surefoot.runs.record import Event, EventFormat
from surefoot.runs.run import Run
from surefoot.setup.calibrating import calibration_of
from surefoot.tasks.devices import RealDevices
from surefoot.vision.labels import overlay, with_walls
from surefoot.vision.pictures import read_picture, write_picture

if TYPE_CHECKING:
    from surefoot.navigate.app.experiment import FloorExperiment

AnyFloorTask = TypeVar("AnyFloorTask", bound=FloorTask)

MOST_WAYPOINTS = 100
FURTHEST = 1e8  # metres


class FloorRun(Run[AnyFloorTask]):
    """A run of episodes on a floor: a navigation run or a mission."""

    event_format = EventFormat(
        {"start": Started, "step": Stepped, "end": Ended}
        | {"trip": TripStarted, "trip_step": TripStepped, "trip_end": TripEnded},
        begins_round=Started,
        at_rest=(Stepped, Ended, TripEnded),
        tries_join=True,
    )
    round_name = "episode"
    endings: ClassVar[Mapping[str, Look]] = EPISODE_ENDINGS
    narrator = EpisodeNarrator
    _told: tuple[list[Event], FloorHistory] = ([], FloorHistory())
    ready: tuple[list[Event], Navigator[str]] | None = None  # the events, and a learner to send

    @property
    def most_rounds(self) -> int:
        return self.manifest.task.learning.episodes

    @staticmethod
    def count_rounds(events: Sequence[Event]) -> int:
        return len({event.episode for event in events if isinstance(event, Started)})

    def history(self) -> FloorHistory:
        """Return what the record says. The same one comes back until the record grows."""
        events, told = self.events(), self._told
        if events is not told[0]:
            told = self._told = events, FloorHistory.of(events)
        return told[1]

    @staticmethod
    def check_task(task: FloorTask, file: Path) -> str:
        for name in task.plugins():
            Plugin(AGENTS, name, file.parent, task.learning.deadline)
        course, calibration = blank_course(task), None
        if task.camera and task.camera.calibration.exists() and not task.pose:
            calibration = calibration_of(task.camera, side_view=False)
            check_coordinates(task, calibration)
            check_in_view(task.course, calibration)
        check_maps(task, course, calibration)
        return f"a course of {course.allowed.sum() * course.resolution**2:.2f} square metres"

    def carry_on(self, devices: RealDevices, console: Console) -> None:
        experiment = self._experiment()
        with self._rig(devices, console) as rig:
            experiment.carry_on(rig, console)

    def go(
        self,
        devices: RealDevices,
        console: Console,
        waypoints: Sequence[Place],
        *,
        frozen: bool = False,
        on_chance: Callable[[float], None] = lambda chance: None,
    ) -> dict[str, Any]:
        """Drive through the waypoints, and return how that went, as `go --json` prints it."""
        if not (0 < len(waypoints) <= MOST_WAYPOINTS and (np.abs(waypoints) < FURTHEST).all()):
            raise InputError(f"give 1 to {MOST_WAYPOINTS} places, each as an x and a y in metres")
        if (agent := self.manifest.task.learning.agent) != "surefoot":
            raise InputError(f"{agent} knows only its own goal; give a run of the agent surefoot")
        if not self.history().paths:
            raise InputError(f"{self.path} has not driven yet; resume it first")
        experiment, before = self._experiment(), len(self.history().trips)
        with self._rig(devices, console) as rig:
            chance = experiment.go(rig, console, waypoints, frozen, on_chance)
        trips = self.history().trips[before:]
        return {
            "chance": round(chance, 4),
            "reached": [trip.end for trip in trips] == ["goal"] * len(waypoints),
            "pose": self.history().pose,
            "waypoints": [trip.figures() for trip in trips],
        }

    def _rig(self, devices: RealDevices, console: Console) -> AbstractContextManager[FloorRig]:
        # The record's size gives a simulated robot fresh noise each time that a run is taken up.
        manifest = self.manifest
        return open_floor_rig(manifest.task, manifest.seed, self.record.size, devices, console)

    @abstractmethod
    def _experiment(self) -> "FloorExperiment": ...

    def rounds(self) -> list[dict[str, Any]]:
        """Return the figures of each episode that has ended."""
        return [
            {"end": e.end, "steps": e.steps, "reward": e.reward} for e in self.history().endings
        ]

    def effort(self) -> dict[str, Any]:
        """Return what the run cost, and the trips that the robot made besides its episodes."""
        history = self.history()
        return {
            "robot_seconds": round(self.record.seconds_on(Stepped), 1),
            "carries": history.carries,
            "returns": [trip.figures() for trip in history.trips_for("return")],
            "goes": [trip.figures() for trip in history.trips_for("go")],
        }

    def headlines(self) -> list[Headline]:
        history, name = self.history(), self.round_name
        trips = [
            Headline(f"{sum(trip.end == 'goal' for trip in own)} of {len(own)}", caption)
            for own, caption in (
                (history.trips_for("return"), "returns reached the start"),
                (history.trips_for("go"), "waypoints reached"),
            )
            if own
        ]
        return [
            Headline(f"{len(history.endings)} of {self.most_rounds}", f"{name}s done"),
            Headline(f"{history.goals} of {len(history.endings)}", f"{name}s reached the goal"),
            Headline(f"{self.record.seconds_on(Stepped) / 60:.1f}", "robot minutes"),
            Headline(str(history.carries), "carry" if history.carries == 1 else "carries"),
            *trips,
        ]

    def result_lines(self) -> list[str]:
        _, goals, minutes, carries, *_ = self.headlines()
        return [
            f"Reached the goal in {goals.figure} {self.round_name}s.",
            f"That took {' '.join(minutes)} and {' '.join(carries)}.",
        ]

    def csv_rows(self) -> Iterator[list[object]]:
        pose = ["x", "y", "heading"]
        next_pose, more = [f"next_{name}" for name in pose], ["learned", "seconds", "mishap", "end"]
        yield ["episode", *pose, "action", *next_pose, *more, "trip"]
        row: list[object] = []
        purpose = ""
        for event in self.events():
            if isinstance(event, Started | TripStarted):
                purpose = event.purpose if isinstance(event, TripStarted) else ""
            elif isinstance(event, Ended | TripEnded) and event.steps and row:
                row[-2] = event.end
            elif isinstance(event, Stepped):
                yield from [row] * bool(row)
                row = ["" if purpose else event.episode, *event.pose, event.action]
                row += [*event.next_pose, int(event.learned), event.seconds, event.mishap]
                row += ["", purpose]
        yield from [row] * bool(row)

    def finished(self) -> bool:
        return sum(isinstance(event, Ended) for event in self.events()) >= self.most_rounds

    @property
    def has_floor(self) -> bool:
        return (self.path / "course.npz").exists()

    def save_floor(
        self,
        course: Course,
        photo: Picture | None,
        floor: Picture,
        inherited: Sequence[TerrainSample] = (),
        hidden: Sequence[Disc] = (),
    ) -> None:
        """Store the course. `floor` is the photograph, if any, resampled onto its cells."""
        if photo is not None:
            write_picture(self.path / "photo.png", photo)
        write_picture(self.path / "floor.png", floor[::-1])
        write_picture(
            self.path / "terrain.png",
            with_walls(overlay(floor, course.terrain), course.walls)[::-1],
        )
        if hidden:
            (self.path / "hidden.json").write_text(json.dumps(hidden), encoding="utf-8")
        if self.manifest.task.learning.earlier:
            samples = TypeAdapter(list[TerrainSample]).dump_json(list(inherited))
            (self.path / "inherited.json").write_bytes(samples)
        if self.manifest.task.course.map:
            save_course(self.path / "map.npz", drawn_course(self.manifest.task))
        save_course(self.path / "course.npz", course)  # last, since it says that all are there

    def load_floor(self) -> tuple[Course, Picture]:
        task = self.manifest.task
        course = load_course(self.path / "course.npz").replace(footprint=task.robot.footprint)
        floor = read_picture(self.path / "floor.png")[::-1]
        if task.course.map or (grid := grid_for(task)).origin == course.origin:
            return course, floor
        # Runs from before courses had an origin hold all the floor from zero.
        stored = {"terrain": course.terrain, "allowed": course.allowed, "goal": course.goal}
        cut = {k: resampled(v.astype(np.uint8), grid_of(course), grid) for k, v in stored.items()}
        return (
            course.replace(**cut, origin=grid.origin, walls=None),
            resampled(floor, grid_of(course), grid),
        )

    def drawn_course(self) -> Course:
        """Return the task's course as it was when the run began, even if its map is gone."""
        task = self.manifest.task
        is_stored = task.course.map and self.has_floor
        return load_course(self.path / "map.npz") if is_stored else drawn_course(task)

    def check_same_map(self) -> None:
        then, now = self.drawn_course(), drawn_course(self.manifest.task)
        masks = (then.allowed, now.allowed), (then.walls, now.walls)
        if then.origin != now.origin or not all(np.array_equal(*pair) for pair in masks):
            raise InputError(
                f"{self.manifest.task.course.map} has changed since {self.path} began; put it "
                "back, or start a new run with --from"
            )

    def hidden_floor(self) -> list[Disc]:
        """Return where the robot stood in the photograph of an unattended run."""
        path = self.path / "hidden.json"
        return _read(path, list[Disc]) if path.exists() else []

    def inherited(self) -> list[TerrainSample]:
        """Return what it took over from an earlier run, under its own terrain labels."""
        if not self.manifest.task.learning.earlier:
            return []
        return _read(self.path / "inherited.json", list[TerrainSample])

    def agent(self) -> str | Callable[..., Any]:
        """Return the agent as `Navigator` takes it. This imports a plug-in."""
        learning, file = self.manifest.task.learning, self.task_file
        if not self.manifest.task.plugins():
            return built_in_agent(learning.agent, self.manifest.task.robot)
        plugin = Plugin(AGENTS, learning.agent, file.parent if file else None, learning.deadline)
        return partial(PluginAgent, plugin)

    def new_navigator(self, course: Course, sent: bool) -> Navigator[str]:
        """Return this run's learner, knowing nothing yet."""
        task, seed = self.manifest.task, self.manifest.seed
        actions, terrain = task.robot.actions, task.learning.terrain
        more = task.combinations(sent=sent)
        return Navigator(course, actions, self.agent(), seed, terrain=terrain, combinations=more)

    def navigator(
        self, course: Course, learned_steps: Sequence[Stepped], *, sent: bool = False
    ) -> Navigator[str]:
        """Return this run's learner, knowing what it inherited and these steps."""
        sent = sent or any(isinstance(step, TripStepped) for step in learned_steps)
        navigator, inherited = self.new_navigator(course, sent), self.inherited()
        # Outcomes are relocatable, so each is told as if it had happened on this course.
        places = {label: _place_on(course, label) for label in {one.terrain for one in inherited}}
        for terrain, action, outcome in inherited:
            navigator.inherit(places[terrain], action, outcome)
        for step in learned_steps:
            navigator.review(step)
        navigator.frozen = self.manifest.task.learning.frozen
        return navigator


class NavigateRun(FloorRun[NavigateTask]):
    task_type = NavigateTask

    def _experiment(self) -> "FloorExperiment":
        from surefoot.navigate.app.experiment import FloorExperiment

        return FloorExperiment(self)

    def write_report(self) -> None:
        from surefoot.navigate.app.report import write_navigate_report  # which loads matplotlib

        write_navigate_report(self)

    def summary(self) -> dict[str, Any]:
        return {
            "agent": self.manifest.task.learning.agent,
            "episodes": self.rounds(),
        } | self.effort()

    def headlines(self) -> list[Headline]:
        history = self.history()
        first = next(
            (f"Episode {e.episode + 1}" for e in history.endings if e.end == "goal"), "None"
        )
        return [
            *super().headlines(),
            Headline(first, "was the first to reach it"),
            Headline(str(len(history.learned_steps)), "steps learned from"),
        ]


def _read(path: Path, kind: Any) -> Any:
    try:
        return TypeAdapter(kind).validate_json(path.read_bytes())
    except ValidationError as error:
        raise InputError(f"{path} is damaged; put back a copy of it") from error


def _place_on(course: Course, label: int) -> Pose:
    deepest = clearance_in((course.terrain == label) & course.allowed).argmax()
    x, y = course.centres_of(np.unravel_index(deepest, course.terrain.shape))
    return Pose(x, y, 0.0)
