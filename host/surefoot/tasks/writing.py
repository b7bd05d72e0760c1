"""Settings as TOML, the way that a person would write them."""

from typing import Any

import tomlkit


def inline(value: Any) -> Any:
    """Return a value that tomlkit writes on one line."""
    if isinstance(value, dict):
        table = tomlkit.inline_table()
        table.update({key: inline(one) for key, one in value.items()})
        return table
    if isinstance(value, list):
        array = tomlkit.array()
        array.extend(map(inline, value))
        return array
    return value
