"""`--from`: takes over an earlier run's samples for the terrains that look the same."""

from collections import Counter
from collections.abc import Callable
from pathlib import Path

from surefoot.arrays import Picture
from surefoot.errors import InputError
from surefoot.navigate import Course
from surefoot.navigate.app.history import TerrainSample
from surefoot.navigate.app.run import FloorRun
from surefoot.navigate.app.task import FloorTask
from surefoot.runs.resuming import LINKS
from surefoot.runs.run import open_run
from surefoot.settings.loading import changes
from surefoot.vision.likeness import Floor, match_terrains

# Enough to know a terrain and action well, and few enough for new steps to outweigh a false match.
MOST_SAMPLES = 48
NO_MATTER = (
    "marker",
    "name",
    "min_volts",
    "noise",
    "footprint",
    "deadline",
    *(key.partition(".")[2] for key in LINKS),
)


class Inheritance:
    """An earlier run's samples. It is opened at once, so that a mistake shows before any trial."""

    def __init__(self, path: Path, task: FloorTask) -> None:
        run = open_run(path)
        if not isinstance(run, FloorRun):
            raise InputError(f"{path} is a {run.kind} run; give --from one that drove on a floor")
        for key in changes(run.manifest.task.robot, task.robot):
            if key.partition(".")[0] not in NO_MATTER:
                raise InputError(
                    f"robot.{key} is not as it was in {path}, so its moves would differ; "
                    "put that back, or leave out --from"
                )
        course, picture = run.load_floor()
        self._name, self._floor = path.name, floor_of(course, picture)
        self._labels, self._both_seen = course.labels, not (task.pose or run.manifest.task.pose)
        drives = task.drives()
        self._samples = [sample for sample in run.inherited() if sample.action in drives]
        self._samples += run.history().samples(course, drives)

    def samples_for(
        self, course: Course, picture: Picture, say: Callable[[str], None]
    ) -> list[TerrainSample]:
        """Return the latest samples of each terrain that looks like one of the course's."""
        if self._both_seen:
            matches = match_terrains(floor_of(course, picture), self._floor)
        else:  # with no looks to go by, only a floor of one terrain is taken for another such
            matches = (
                {course.labels[0]: self._labels[0]}
                if len(course.labels + self._labels) == 2
                else {}
            )
        taken, counts = [], Counter[tuple[int, str]]()
        for terrain, action, outcome in reversed(self._samples):
            counts[terrain, action] += 1
            if counts[terrain, action] <= MOST_SAMPLES:
                taken += [
                    TerrainSample(new, action, outcome)
                    for new in matches
                    if matches[new] == terrain
                ]
        for label in course.labels:
            if label in matches:
                steps = sum(sample.terrain == label for sample in taken)
                say(f"Terrain {label} looks like {matches[label]} of {self._name}: {steps} steps.")
            else:
                say(f"Terrain {label} is new.")
        return taken[::-1]


def floor_of(course: Course, picture: Picture) -> Floor:
    return Floor(picture, course.terrain, course.allowed, course.resolution)
