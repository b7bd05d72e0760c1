"""How two tasks differ."""

from typing import Any

from surefoot.tasks.section import Section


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
