"""The run of a task on a floor: its events, its figures, its stored course and its learner."""

import json
from abc import abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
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
from surefoot.navigate.app.rig import open_floor_rig
from surefoot.navigate.app.task import FloorTask, NavigateTask
from surefoot.navigate.episodes import Ended, Started, Stepped
from surefoot.navigate.masks import clearance_in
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


class FloorRun(Run[AnyFloorTask]):
    """A run of episodes on a floor: a navigation run or a mission."""

    event_format = EventFormat(
        {"start": Started, "step": Stepped, "end": Ended},
        begins_round=Started,
        at_rest=(Stepped, Ended),
        tries_join=True,
    )
    round_name = "episode"
    endings: ClassVar[Mapping[str, Look]] = EPISODE_ENDINGS
    narrator = EpisodeNarrator
    _told: tuple[list[Event], FloorHistory] = ([], FloorHistory())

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
        experiment, task = self._experiment(), self.manifest.task
        # The record's size gives a simulated robot fresh noise each time that a run is taken up.
        with open_floor_rig(task, self.manifest.seed, self.record.size, devices, console) as rig:
            experiment.carry_on(rig, console)

    @abstractmethod
    def _experiment(self) -> "FloorExperiment": ...

    def rounds(self) -> list[dict[str, Any]]:
        """Return the figures of each episode that has ended."""
        return [
            {"end": e.end, "steps": e.steps, "reward": e.reward} for e in self.history().endings
        ]

    def headlines(self) -> list[Headline]:
        history, name = self.history(), self.round_name
        return [
            Headline(f"{len(history.endings)} of {self.most_rounds}", f"{name}s done"),
            Headline(f"{history.goals} of {len(history.endings)}", f"{name}s reached the goal"),
        ]

    def result_lines(self) -> list[str]:
        return [f"Reached the goal in {self.headlines()[1].figure} {self.round_name}s."]

    def csv_rows(self) -> Iterator[list[object]]:
        pose = ["x", "y", "heading"]
        next_pose, more = [f"next_{name}" for name in pose], ["learned", "seconds", "mishap", "end"]
        yield ["episode", *pose, "action", *next_pose, *more]
        row: list[object] = []
        for event in self.events():
            if isinstance(event, Ended) and row:
                row[-1] = event.end
            elif isinstance(event, Stepped):
                yield from [row] * bool(row)
                row = [event.episode, *event.pose, event.action, *event.next_pose]
                row += [int(event.learned), event.seconds, event.mishap, ""]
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

    def new_navigator(self, course: Course) -> Navigator[str]:
        """Return this run's learner, knowing nothing yet."""
        task, seed = self.manifest.task, self.manifest.seed
        actions, terrain = task.robot.actions, task.learning.terrain
        return Navigator(course, actions, self.agent(), seed, terrain=terrain)

    def navigator(self, course: Course, learned_steps: Sequence[Stepped]) -> Navigator[str]:
        """Return this run's learner, knowing what it inherited and these steps."""
        navigator, inherited = self.new_navigator(course), self.inherited()
        # Outcomes are relocatable, so each is told as if it had happened on this course.
        places = {label: _place_on(course, label) for label in {one.terrain for one in inherited}}
        for terrain, action, outcome in inherited:
            navigator.inherit(places[terrain], action, outcome)
        for step in learned_steps:
            navigator.review(step)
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
        return {"agent": self.manifest.task.learning.agent, "episodes": self.rounds()}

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
