"""The report of a mission."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Polygon
from matplotlib.ticker import MaxNLocator

from surefoot.arrays import Picture
from surefoot.mission.app.course import obstacles_of
from surefoot.mission.app.run import BLOCKED, MissionRun, route_in_words
from surefoot.mission.app.task import MissionTask
from surefoot.navigate import Course
from surefoot.navigate.app.report import LEGEND, MAP_SIZE, FloorMaps, outcome_clouds
from surefoot.runs.report import write_page

OBSTACLE, DROPOUT = "#ffd166", "#56b4e9"
ROUTES = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9")


class MissionMaps(FloorMaps):
    unit = "crossing"

    def __init__(self, course: Course, floor: Picture, task: MissionTask) -> None:
        super().__init__(course, floor)
        self._task = task

    def _base(self, backdrop: Picture) -> tuple[Figure, Axes]:
        figure, axes = super()._base(backdrop)
        for shape in self._task.radio.dropout:
            axes.add_patch(Polygon(shape.outline(), fill=False, color=DROPOUT, hatch="//"))
        for number, obstacle in enumerate(obstacles_of(self._task), 1):
            for step in range(obstacle.profile.steps):
                outline = obstacle.outline(step * obstacle.profile.run)
                axes.add_patch(Polygon(outline, fill=False, color=OBSTACLE))
            (x0, y0), *_, (x1, y1) = obstacle.outline()
            axes.plot((x0, x1), (y0, y1), color=OBSTACLE, linewidth=3)
            axes.text(
                *obstacle.place(0, -0.3 * obstacle.width),
                str(number),
                ha="center",
                va="center",
                clip_on=True,
                bbox={"boxstyle": "circle", "color": OBSTACLE},
            )
        return figure, axes


def write_mission_report(run: MissionRun) -> None:
    history, (course, floor) = run.history(), run.load_floor()
    task, summary = run.manifest.task, run.summary()
    navigator, maps = run.navigator(course, history.learned_steps), MissionMaps(course, floor, task)
    pictures = {
        "terrain": maps.terrain(),
        "paths": maps.paths(history),
        "values": maps.values(navigator.value_map()),
        "times": _times(summary["crossings"]),
        "clouds": outcome_clouds(course, history, list(task.robot.actions)),
    }
    write_page(
        run,
        pictures,
        history=history,
        learned=maps.add_learned(navigator, pictures),
        summary=summary,
        blocked=BLOCKED,
        pauses=Counter(history.pauses),
        passages=navigator.passages,
        chances={
            name: passage.chance(tried[-1].terrain if tried else course.labels[0])
            for name, passage in navigator.passages.items()
            for tried in [passage.estimate.attempts]
        },
        skills=run.skills(),
        practice={str(profile): climb.path.name for profile, climb in run.practice_runs().items()},
    )


def _times(crossings: Sequence[dict[str, Any]]) -> Figure:
    figure = Figure(MAP_SIZE, layout="constrained")
    axes = figure.add_subplot(xlabel="crossing", ylabel="robot seconds")
    routes = np.array([route_in_words(each) for each in crossings])
    seconds = np.array([each["seconds"] for each in crossings])
    failed = np.array([each["end"] != "goal" for each in crossings], bool)
    numbers, common = np.arange(1, len(crossings) + 1), Counter(routes).most_common(len(ROUTES))
    axes.bar(numbers, seconds, color="#bbbbbb")
    for (route, _), colour in zip(common, ROUTES, strict=False):
        axes.bar(numbers[routes == route], seconds[routes == route], color=colour, label=route)
    if failed.any():
        axes.scatter(numbers[failed], seconds[failed], marker="X", color="#d55e00", label="failed")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    if crossings:
        figure.legend(**LEGEND | {"ncols": 2})
    return figure
