"""A navigation run: besides the record, its folder holds the floor."""

import zipfile

import numpy as np

from surefoot.arrays import Picture
from surefoot.errors import InputError
from surefoot.navigate import Course, Navigator
from surefoot.runs.folder import RunFolder
from surefoot.tasks.navigate import NavigateTask
from surefoot.vision.labels import overlay
from surefoot.vision.pictures import read_picture, write_picture


class NavigateRun(RunFolder[NavigateTask]):
    kind, task_type = "navigate", NavigateTask

    def save_floor(self, course: Course, photo: Picture, floor: Picture) -> None:
        """`floor` is the photograph resampled onto the course's cells."""
        write_picture(self.path / "photo.png", photo)
        write_picture(self.path / "floor.png", floor[::-1])
        write_picture(self.path / "terrain.png", overlay(floor, course.terrain)[::-1])
        arrays = {
            name: getattr(course, name) for name in ("terrain", "allowed", "goal", "resolution")
        }
        np.savez_compressed(self.path / "course.npz", **arrays)

    def load_floor(self) -> tuple[Course, Picture]:
        try:
            with np.load(self.path / "course.npz") as arrays:
                course = Course(**arrays)
        except (OSError, ValueError, TypeError, EOFError, zipfile.BadZipFile) as error:
            raise InputError(
                f"{self.path} has no sound course.npz; the run stopped before it saw the floor"
            ) from error
        return course, read_picture(self.path / "floor.png")[::-1]

    def new_navigator(self, course: Course) -> Navigator[str]:
        """Return this run's learner, knowing nothing yet."""
        task, seed = self.manifest.task, self.manifest.seed
        learning = task.learning
        return Navigator(course, task.robot.actions, learning.agent, seed, terrain=learning.terrain)
