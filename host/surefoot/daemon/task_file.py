"""The task that the daemon serves. The file is the truth, so it is read afresh for each use."""

import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import tomlkit

from surefoot.daemon.refusals import NotNowError
from surefoot.files import read_text, whole
from surefoot.tasks.finding import BUILT_IN
from surefoot.tasks.loading import MOST_BYTES, load, validate
from surefoot.tasks.mission import MissionTask
from surefoot.tasks.navigate import NavigateTask
from surefoot.tasks.section import Section
from surefoot.tasks.setup import SetupTask
from surefoot.tasks.writing import inline

Model = TypeVar("Model", bound=Section)


class TaskFile:
    def __init__(self, path: Path) -> None:
        self.path = path.absolute()
        self.editable = not self.path.is_relative_to(BUILT_IN)

    def load(self, model: type[Model]) -> Model:
        return load(model, self.path)

    def floor_task(self) -> NavigateTask:
        return self.load(self._floor_model())

    def save(
        self, name: str, settings: dict[str, Any], check: Callable[[NavigateTask], object]
    ) -> None:
        """Change some of a table's keys, if the task then passes `check`. Comments stay."""
        if not self.editable:
            raise NotNowError("a built-in task cannot be changed; make one with `surefoot init`")
        document = tomlkit.parse(read_text(self.path, MOST_BYTES))
        table = document.setdefault(_as_typed(document, name), tomlkit.table())
        for key, value in settings.items():
            table[_as_typed(table, key)] = inline(value)
        text = tomlkit.dumps(document)
        check(validate(self._floor_model(), tomllib.loads(text), "the drawing", self.path.parent))
        with whole(self.path.resolve()) as draft:
            draft.touch(self.path.stat().st_mode)  # it may be private, for a camera's password
            draft.write_text(text, encoding="utf-8")

    def _floor_model(self) -> type[NavigateTask]:
        if (kind := self.load(SetupTask).kind) == "climb":
            raise NotNowError("this task is a climb, and has no course or terrains")
        return MissionTask if kind == "mission" else NavigateTask


def _as_typed(table: Any, key: str) -> str:
    return next((typed for typed in table if typed.lower() == key), key)
