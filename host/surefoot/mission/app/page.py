"""What a mission adds on the page: the skills that it starts with, and those it has learned."""

from typing import Any

from pydantic import Field

from surefoot.daemon.folder import Folder
from surefoot.mission.app.run import MissionRun
from surefoot.mission.app.task import MissionTask
from surefoot.navigate.app.page import FloorOptions, FloorPage, FloorView
from surefoot.settings.loading import overridden


class MissionOptions(FloorOptions):
    skills: list[str] = Field([])  # runs' names


class MissionView(FloorView):
    run: MissionRun

    def abilities(self) -> object:
        return super().abilities(), len(self.run.skills())


class MissionPage(FloorPage[MissionTask]):
    run_view = MissionView
    start_options = MissionOptions
    agents = ("surefoot",)

    def chosen(self, task: MissionTask, options: Any, folder: Folder) -> MissionTask:
        skills = (*task.climbing.skills, *map(folder.run, options.skills))
        return overridden(super().chosen(task, options, folder), climbing={"skills": skills})
