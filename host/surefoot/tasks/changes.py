"""Changing a task by options, and telling how two differ."""

from collections.abc import Mapping
from typing import Any

from surefoot.tasks.loading import Model, validate
from surefoot.tasks.section import Section


def overridden(task: Model, **sections: Mapping[str, object]) -> Model:
    """Return a task with the settings given for each section; None leaves one as it is."""

    def changed(section: Any, options: Mapping[str, object]) -> object:
        if isinstance(section, tuple):
            return tuple(changed(each, options) for each in section)
        given = {key: value for key, value in options.items() if value is not None}
        return validate(type(section), dict(section) | given, "the options")

    return task.model_copy(
        update={name: changed(getattr(task, name), options) for name, options in sections.items()}
    )


def changes(before: Section, after: Section) -> dict[str, tuple[Any, Any]]:
    """Return the settings that differ, by dotted name."""
    old, new = (_flat(task.model_dump(mode="json")) for task in (before, after))
    return {key: (old.get(key), new.get(key)) for key in old | new if old.get(key) != new.get(key)}


def _flat(table: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in table.items():
        flat |= (
            _flat(value, f"{prefix}{key}.") if isinstance(value, dict) else {prefix + key: value}
        )
    return flat
