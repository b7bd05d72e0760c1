"""The report of a navigation run, and its plots."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch, PathPatch
from matplotlib.path import Path
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray
from scipy.ndimage import maximum_filter

from surefoot.arrays import Floats, Picture
from surefoot.memory import return_garbage
from surefoot.navigate import Course, Navigator
from surefoot.navigate.agents.agent import ValueMap
from surefoot.navigate.app.course import grid_for
from surefoot.navigate.app.history import EPISODE_ENDINGS, FloorHistory
from surefoot.navigate.app.learned import learned_in_words, learned_overlay
from surefoot.navigate.app.run import NavigateRun
from surefoot.runs.report import write_page
from surefoot.vision.labels import PALETTE, WALL, enlarged, overlay, with_walls

MAP_SIZE = (6.4, 4.9)  # inches
MAP_CELLS = 900  # along the longer side; more could not be seen
MAP_MARGIN = 0.05  # metres
FAR_FROM_ZERO = 100  # metres, beyond which fewer numbers fit along an axis
MOST_PATHS = 200
MOST_OUTCOMES = 400  # in each cloud
CLOUD_COLUMNS = 3
TRIP = "#0072b2"
LEGEND: dict[str, Any] = {"loc": "outside lower center", "ncols": 4, "frameon": False}


def write_navigate_report(run: NavigateRun) -> None:
    if math.prod(grid_for(run.manifest.task).shape) > MAP_CELLS**2:
        return_garbage()  # a simulated rig that has just been driven holds its floor in cycles
    history, (course, floor) = run.history(), run.load_floor()
    maps = FloorMaps(course, floor)
    del floor  # to make room for the navigator
    pictures = {
        "terrain": maps.terrain(),
        "paths": maps.paths(history),
        "curve": learning_curve(history),
        "clouds": outcome_clouds(course, history, list(run.manifest.task.robot.actions)),
    }
    meaning = learned = None
    if not run.manifest.task.plugins():  # whose code a report must not import
        navigator = run.navigator(course, history.learned_steps)
        value_map, learned = navigator.value_map(), maps.add_learned(navigator, pictures)
        pictures["values"], meaning = maps.values(value_map), value_map.meaning
    write_page(
        run,
        pictures,
        history=history,
        pauses=Counter(history.pauses),
        meaning=meaning,
        learned=learned,
    )


class FloorMaps:
    """Figures that are drawn over the floor."""

    unit = "episode"

    def __init__(self, course: Course, floor: Picture) -> None:
        self._course = course
        self._step = -(-max(course.terrain.shape) // MAP_CELLS)
        self._floor = self._shown(floor)
        (rows, cols), (x, y), side = course.terrain.shape, course.origin, course.resolution
        self._extent = (x, x + cols * side, y, y + rows * side)
        # Thinning alone could skip a thin wall.
        self._walls = self._shown(maximum_filter(course.walls, self._step))
        masks = (self._shown(course.allowed), "black"), (self._shown(course.goal), "#00d084")
        self._outlines = [
            (self._outline(mask), colour)
            for mask, colour in masks
            if mask.any() and min(mask.shape) > 1
        ]

    def terrain(self) -> Figure:
        figure, _ = self._base(overlay(self._floor, self._shown(self._course.terrain)))
        _terrain_legend(figure, self._course.labels, walls=bool(self._walls.any()))
        return figure

    def paths(self, history: FloorHistory) -> Figure:
        figure, axes = self._base(self._floor // 2 + 120)
        numbers = sorted(history.paths)
        shown = numbers[:: -(-len(numbers) // MOST_PATHS) or 1]
        lines = LineCollection(
            [np.array(history.paths[number])[:, :2] for number in shown],
            array=np.add(shown, 1),
            clim=(1, max(len(numbers), 2)),
            cmap="plasma_r",
            linewidths=1.2,
        )
        axes.add_collection(lines, autolim=False)
        if trips := [np.array(t.path)[:, :2] for t in history.trips[-MOST_PATHS:] if t.path[1:]]:
            label = "returns" + " and goes" * bool(history.trips_for("go"))
            dotted = LineCollection(trips, colors=TRIP, lw=0.8, ls=":", label=label, zorder=1.5)
            axes.add_collection(dotted, autolim=False)
        for end, (label, colour, marker) in EPISODE_ENDINGS.items():
            if last := [history.paths[e.episode][-1][:2] for e in history.endings if e.end == end]:
                axes.scatter(
                    [x for x, _ in last],
                    [y for _, y in last],
                    s=26,
                    color=colour,
                    marker=marker,
                    label=label,
                    zorder=3,
                    edgecolors="white",
                    linewidths=0.5,
                )
        if history.endings:
            figure.legend(**LEGEND)
        if len(numbers) > 1:
            figure.colorbar(lines, label=self.unit, shrink=0.7, ticks=MaxNLocator(integer=True))
        return figure

    def values(self, value_map: ValueMap) -> Figure:
        figure, axes = self._base(self._floor // 4 + 170)
        known = value_map.values[np.isfinite(value_map.values)]
        # A few hopeless corners would otherwise take up the whole scale.
        least = float(np.quantile(known, 0.02)) if known.size else 0
        image = axes.imshow(value_map.values, origin="lower", extent=value_map.extent, vmin=least)
        figure.colorbar(image, label="value", shrink=0.7, extend="min")
        return figure

    def add_learned(
        self, navigator: Navigator[str], pictures: dict[str, Figure]
    ) -> dict[str, Any] | None:
        """Add the map as learned to the pictures, if there is one, and return it in words."""
        if not (learned := navigator.learned_map()):
            return None
        grey = self._floor.mean(axis=2, keepdims=True).repeat(3, axis=2).astype(np.uint8)
        pictures["learned"], axes = self._base(grey // 4 + 180)
        colours = learned_overlay(learned)[..., [2, 1, 0, 3]]
        axes.imshow(colours, origin="lower", extent=learned.extent)
        return learned_in_words(learned)

    def _shown(self, cells: NDArray[Any]) -> NDArray[Any]:
        return enlarged(cells[:: self._step, :: self._step], MAP_CELLS)

    def _outline(self, mask: NDArray[Any]) -> Path:
        """Trace a mask once for all the figures, since each contour set keeps several copies."""
        traced = Figure().add_subplot().contour(mask, [0.5], origin="lower", extent=self._extent)
        return traced.get_paths()[0]

    def _base(self, backdrop: Picture) -> tuple[Figure, Axes]:
        figure = Figure(MAP_SIZE, layout="constrained")
        axes = figure.add_subplot(xlabel="x (m)", ylabel="y (m)")
        course = self._course
        allowed = self._shown(course.allowed)
        dimmed = np.where(allowed[..., None], backdrop, backdrop // 3 + 30)
        axes.ticklabel_format(useOffset=False, style="plain")
        if abs(self._extent[0]) > FAR_FROM_ZERO:
            axes.locator_params("x", nbins=4)
        axes.imshow(with_walls(dimmed, self._walls)[..., ::-1], origin="lower", extent=self._extent)
        for path, colour in self._outlines:
            axes.add_patch(PathPatch(path, fill=False, edgecolor=colour, linewidth=1.6, zorder=2))
        shown = course.allowed | course.walls
        x, y = (shown.any(axis).argmax() * course.resolution - MAP_MARGIN for axis in (0, 1))
        axes.set_xlim(self._extent[0] + max(x, 0), self._extent[1])
        axes.set_ylim(self._extent[2] + max(y, 0), self._extent[3])
        return figure, axes


def outcome_clouds(course: Course, history: FloorHistory, actions: Sequence[str]) -> Figure:
    """Plot, for each action, where it left the robot and facing which way, seen from above."""
    clouds = history.clouds(course, actions)
    reach = 1000 * max((abs(o.ahead) for cloud in clouds.values() for o in cloud), default=0)
    rows, cols = -(-len(actions) // CLOUD_COLUMNS), min(len(actions), CLOUD_COLUMNS)
    figure = Figure((12.8, 3.4 * rows + 0.4), layout="constrained")
    panels = figure.subplots(rows, cols, sharex=True, sharey=True, squeeze=False).ravel()
    for axes in panels[len(actions) :]:
        axes.set_visible(False)
    for axes, action in zip(panels, actions, strict=False):
        count = sum(len(clouds[action, label]) for label in course.labels)
        axes.set_title(f"{action} ({count} steps)", parse_math=False)
        axes.set(xlabel="ahead (mm)", ylabel="left (mm)", aspect="equal")
        axes.plot(0, 0, ">", color="black", markersize=9)
        axes.update_datalim([(0, -0.3 * reach), (0, 0.3 * reach)])  # or straights give a thin strip
        axes.grid(alpha=0.25)
        # The tightest cloud goes on top, where a wider one cannot hide it.
        tried = {label: np.array(c) for label in course.labels if (c := clouds[action, label])}
        for label, cloud in sorted(tried.items(), key=lambda item: -item[1][:, :2].std(0).sum()):
            _draw_cloud(axes, cloud[-MOST_OUTCOMES:], PALETTE[label % len(PALETTE)])
    _terrain_legend(figure, course.labels)
    return figure


def learning_curve(history: FloorHistory) -> Figure:
    figure = Figure(MAP_SIZE, layout="constrained")
    rewards, steps = figure.subplots(2, sharex=True)
    for axes, name in ((rewards, "reward"), (steps, "steps")):
        values = np.array([getattr(ended, name) for ended in history.endings])
        numbers = np.arange(1, len(values) + 1)
        axes.plot(numbers, values, color="#bbbbbb", zorder=1)
        for end, (_, colour, marker) in EPISODE_ENDINGS.items():
            chosen = np.array([ended.end == end for ended in history.endings], bool)
            axes.scatter(numbers[chosen], values[chosen], color=colour, marker=marker)
        axes.set_ylabel(name)
        axes.grid(alpha=0.25)
    rewards.set_ylim(min(rewards.get_ylim()[0], -1.1), 1.1)
    steps.set(xlabel="episode", ylim=(0, steps.get_ylim()[1] * 1.05))
    steps.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    keys = [
        Line2D([], [], ls="", label=a, color=b, marker=c) for a, b, c in EPISODE_ENDINGS.values()
    ]
    figure.legend(handles=keys, **LEGEND)
    return figure


def _draw_cloud(axes: Axes, cloud: Floats, colour: str) -> None:
    ahead, left, turn = (cloud * (1000, 1000, 1)).T
    axes.scatter(ahead, left, 7, colour, alpha=0.7, linewidths=0)
    axes.quiver(
        ahead,
        left,
        np.cos(turn),
        np.sin(turn),
        color=colour,
        alpha=0.45,
        scale=18,
        width=0.003,
        headwidth=1,
        headlength=0,
        headaxislength=0,
    )


def _terrain_legend(figure: Figure, labels: list[int], *, walls: bool = False) -> None:
    keys = [Patch(color=PALETTE[n % len(PALETTE)], label=f"terrain {n}") for n in labels]
    keys += [Patch(color=WALL, label="wall")] * walls
    figure.legend(handles=keys, **LEGEND)
