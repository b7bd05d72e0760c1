"""What the page shows of a task or run on a floor, and the routes that serve it."""

import threading
from collections.abc import Callable, Iterable
from concurrent.futures import FIRST_COMPLETED, Future, wait
from functools import cached_property
from typing import Any, TypeVar, cast

from fastapi import APIRouter, Response
from pydantic import Field

from surefoot.arrays import Picture
from surefoot.daemon import pictures
from surefoot.daemon.folder import Folder
from surefoot.daemon.lab import Lab
from surefoot.daemon.page_console import PageConsole
from surefoot.daemon.responses import NotFoundError, RequestBody, picture_response
from surefoot.daemon.views import KindPage, RunView
from surefoot.geometry import Displacement
from surefoot.navigate import Course, Navigator
from surefoot.navigate.agents import AGENTS
from surefoot.navigate.agents.surefoot import load_compiled
from surefoot.navigate.app.course import stale_parts
from surefoot.navigate.app.editor import CourseEditor
from surefoot.navigate.app.grids import grid_of
from surefoot.navigate.app.learned import learned_in_words, learned_overlay
from surefoot.navigate.app.run import AnyFloorTask, FloorRun
from surefoot.navigate.app.task import FloorTask, NavigateTask, TerrainEdit
from surefoot.navigate.episodes import Stepped
from surefoot.navigate.learned_map import LearnedMap
from surefoot.navigate.trips import Place
from surefoot.settings.loading import overridden
from surefoot.settings.shapes import Area
from surefoot.tasks.coordinates import CoordinatesSection
from surefoot.vision.labels import with_walls

Thought = TypeVar("Thought")

MOST_OUTCOMES = 150  # in each cloud


class FloorOptions(RequestBody):
    agent: str | None = None
    episodes: int | None = None
    earlier: str | None = None  # a run's name


class Go(RequestBody):
    to: list[Place]
    frozen: bool = False
    paced: bool = False


class FloorView(RunView[FloorRun[Any]]):
    """A run on a floor as the page shows it: episodes, outcome clouds, terrains and maps."""

    def __init__(self, run: FloorRun[Any]) -> None:
        super().__init__(run)
        self._thinking = threading.Lock()
        self._navigator: Navigator[str] | None = None
        self._taught: list[Stepped] = []
        self._abilities: object = None
        self._thoughts: dict[str, Any] = {}

    def summary(self) -> dict[str, Any]:
        history, ended = self.run.history(), dict(enumerate(self.run.rounds()))
        rounds = [
            {"end": None, "steps": len(path) - 1}
            | ended.get(number, {})
            | {
                "trip_steps": sum(
                    len(trip.path) - 1 for trip in history.trips_after.get(number, ())
                )
            }
            for number, path in sorted(history.paths.items())
        ]
        task = self.run.manifest.task
        can_go = bool(rounds) and task.learning.agent == "surefoot"
        own = {"rounds": rounds, "stop": history.stop, "can_go": can_go}
        return super().summary() | drawing_of(task) | self.run.effort() | own

    def round(self, number: int) -> dict[str, Any]:
        history = self.run.history()
        if not (poses := history.paths.get(number)):
            raise NotFoundError(f"the run has no episode {number}")
        return {"poses": poses, "trips": [t.path for t in history.trips_after.get(number, ())]}

    def model(self) -> dict[str, Any]:
        course, actions = self._floor[0], self.run.manifest.task.robot.actions
        clouds = [
            {"action": action, "terrain": terrain, "outcomes": _latest(outcomes)}
            for (action, terrain), outcomes in self.run.history().clouds(course, actions).items()
        ]
        return {"actions": list(actions), "terrains": course.labels, "clouds": clouds}

    def floor(self) -> pictures.Encoded:
        course, picture = self._floor
        return pictures.stored_floor(with_walls(picture, course.walls), *grid_of(course)[1:3])

    def terrain(self) -> pictures.Encoded:
        course = self._floor[0]
        return pictures.terrain_overlay(course.terrain, course.allowed, *grid_of(course)[1:3])

    def values(self) -> pictures.Encoded:
        return self._thought("values", lambda n: pictures.value_overlay(*n.value_map()[:2]))

    def learned(self) -> LearnedMap:
        if not (learned := self._thought("learned", Navigator.learned_map)):
            raise NotFoundError("only the default agent learns a map, once it has made a step")
        return learned

    def _thought(self, name: str, think: Callable[[Navigator[str]], Thought]) -> Thought:
        """Return what a learner that the viewers share makes of the steps so far."""
        if self.run.manifest.task.plugins():  # whose code no viewer may import
            raise NotFoundError("only the built-in agents have maps")
        with self._thinking:
            steps, known, able = (
                self.run.history().learned_steps,
                len(self._taught),
                self.abilities(),
            )
            if not self._navigator or steps[:known] != self._taught or able != self._abilities:
                self._navigator, self._thoughts = self.run.navigator(self._floor[0], steps), {}
            else:
                for step in steps[known:]:
                    self._navigator.review(step)
                    self._thoughts = {}
            self._taught, self._abilities = steps, able
            if name not in self._thoughts:
                self._thoughts[name] = think(self._navigator)
            return cast(Thought, self._thoughts[name])

    @cached_property
    def _floor(self) -> tuple[Course, Picture]:
        if not self.run.has_floor:
            raise NotFoundError("the run has not seen the floor yet")
        return self.run.load_floor()

    def abilities(self) -> object:
        """Return whatever, besides its steps, the learner depends on."""
        return bool(self.run.history().trips)  # for which it may have gained reverse moves


class FloorPage(KindPage[AnyFloorTask]):
    """What navigation and missions share on the page."""

    run_view = FloorView
    start_options = FloorOptions
    agents: Iterable[str] = AGENTS.built_in

    def describe(self, task: AnyFloorTask, coordinates: str) -> dict[str, Any]:
        stale = {part: task.course.made_in(part) for part in stale_parts(task, coordinates)}
        agents = [*self.agents, *task.plugins()]
        return drawing_of(task) | {
            "stale": stale,
            "agents": agents,
            "has_map": bool(task.terrain.map),
        }

    def chosen(self, task: AnyFloorTask, options: FloorOptions, folder: Folder) -> AnyFloorTask:
        earlier = folder.run(options.earlier) if options.earlier else None
        learning = {"agent": options.agent, "episodes": options.episodes, "earlier": earlier}
        return overridden(task, learning=learning)


class NavigatePage(FloorPage[NavigateTask]):
    def routes(self, lab: Lab) -> APIRouter:
        """Return the routes of any task or run on a floor."""
        routes, editor = APIRouter(), CourseEditor(lab)

        def view(name: str) -> FloorView:
            if not isinstance(found := lab.view(name), FloorView):
                raise NotFoundError(f"{name} is a {found.run.kind}, and has no floor")
            return found

        @routes.get("/floor.jpg")
        def floor() -> Response:
            return picture_response(editor.floor())

        @routes.put("/course")
        def course(body: Drawing, version: str | None = None) -> None:
            drawing = body.model_dump(exclude_none=True, mode="json")
            made_in = drawing.pop("coordinates", {})
            lab.do("saving", lambda _: editor.save_course(drawing, made_in, version))

        @routes.post("/terrain")
        def find_terrain() -> None:
            editor.find_terrain()

        @routes.get("/terrain.png")
        def terrain() -> Response:
            return picture_response(editor.terrain())

        @routes.put("/terrain/edits")
        def edits(body: list[TerrainEdit], version: str | None = None) -> None:
            lab.do("saving", lambda _: editor.save_edits(body, version))

        @routes.post("/runs/{name}/go")
        def go(name: str, body: Go) -> dict[str, float]:
            view(name)
            chance: Future[float] = Future()

            def drive(run: Any, console: PageConsole) -> None:
                run.go(
                    lab.devices, console, body.to, frozen=body.frozen, on_chance=chance.set_result
                )

            job = lab.use(name, body.paced, drive).result
            wait([chance, job], return_when=FIRST_COMPLETED)
            if not chance.done():
                job.result()  # raises the refusal
            return {"chance": round(chance.result(), 4)}

        @routes.get("/runs/{name}/floor.jpg")
        def run_floor(name: str) -> Response:
            return picture_response(view(name).floor())

        @routes.get("/runs/{name}/terrain.png")
        def run_terrain(name: str) -> Response:
            return picture_response(view(name).terrain())

        @routes.get("/runs/{name}/values.png")
        def run_values(name: str) -> Response:
            return picture_response(view(name).values())

        @routes.get("/runs/{name}/learned.png")
        def run_learned_picture(name: str) -> Response:
            learned = view(name).learned()
            return picture_response(pictures.overlay(learned_overlay(learned), learned.extent))

        @routes.get("/runs/{name}/learned")
        def run_learned(name: str) -> dict[str, Any]:
            return learned_in_words(view(name).learned())

        return routes

    def warm_up(self) -> None:
        load_compiled()


def _latest(outcomes: list[Displacement]) -> list[list[float]]:
    return [[round(part, 4) for part in outcome] for outcome in outcomes[-MOST_OUTCOMES:]]


def drawing_of(task: FloorTask) -> dict[str, Any]:
    """Return all that the page draws of a task, alike for the task file and for a run."""
    parts = {"bounds", "forbidden", "walls", "goal", "start"}
    return {
        "course": task.course.model_dump(include=parts, exclude_none=True),
        "edits": [edit.model_dump(exclude_defaults=True) for edit in task.terrain.edits],
        "features": task.features(),
    }


class Drawing(RequestBody):
    """The body of `PUT /api/course`."""

    bounds: Area
    forbidden: Area = Field([])
    walls: Area | None = None  # None leaves them as they are
    goal: Area
    start: tuple[float, float, float]
    coordinates: CoordinatesSection | None = None
