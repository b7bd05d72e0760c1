"""The task that the daemon serves. The file is the truth, so it is read afresh for each use."""

import tomllib
from pathlib import Path
from typing import Any, TypeVar

import tomlkit

from surefoot.daemon.refusals import NotNowError
from surefoot.experiments.floor import blank_course
from surefoot.runs.files import whole
from surefoot.tasks.loading import BUILT_IN, MAX_BYTES, load, read_text, validate
from surefoot.tasks.navigate import CourseSection, NavigateTask, TerrainEdit
from surefoot.tasks.section import Section

Model = TypeVar("Model", bound=Section)


class TaskFile:
    def __init__(self, path: Path) -> None:
        self.path = path.absolute()
        self.editable = not self.path.is_relative_to(BUILT_IN)

    def load(self, model: type[Model]) -> Model:
        return load(model, self.path)

    def save_course(self, course: CourseSection) -> None:
        blank_course(course)  # refuses one that cannot be driven
        self._save("course", course.model_dump(exclude_unset=True, exclude_none=True, mode="json"))

    def save_edits(self, edits: list[TerrainEdit]) -> None:
        tables = [edit.model_dump(exclude_defaults=True, mode="json") for edit in edits]
        self._save("terrain", {"edits": tables})

    def _save(self, name: str, settings: dict[str, Any]) -> None:
        """Everything else in the file, with its comments, stays as it is."""
        if not self.editable:
            raise NotNowError("a built-in task cannot be changed; make one with `surefoot init`")
        document = tomlkit.parse(read_text(self.path, MAX_BYTES))
        table = document.setdefault(_as_typed(document, name), tomlkit.table())
        for key, value in settings.items():
            table[_as_typed(table, key)] = _inline(value)
        text = tomlkit.dumps(document)
        validate(NavigateTask, tomllib.loads(text), "the drawing", self.path.parent)
        with whole(self.path.resolve()) as draft:
            draft.touch(self.path.stat().st_mode)  # it may be private, for a camera's password
            draft.write_text(text, encoding="utf-8")


def _as_typed(table: Any, key: str) -> str:
    return next((typed for typed in table if typed.lower() == key), key)


def _inline(value: Any) -> Any:
    if isinstance(value, dict):
        table = tomlkit.inline_table()
        table.update({key: _inline(one) for key, one in value.items()})
        return table
    if isinstance(value, list):
        array = tomlkit.array()
        array.extend(map(_inline, value))
        return array
    return value
