"""Tables of changes, which users write nested, with dotted keys, or both ways."""

from collections.abc import Mapping
from typing import Any

from rolecall.experiment.study.settings import Table


def dotted_changes(table: Mapping[str, Any], current: Any, within: str = "") -> Table:
    """Nested tables as dotted keys. A table of another `kind` than the current one replaces it whole."""
    found: Table = {}
    for key, value in table.items():
        old = dict(enumerate(current)).get(int(key)) if _is_index(key, current) else _child(current, key)
        if isinstance(value, Mapping) and value.get("kind", _child(old, "kind")) == _child(old, "kind"):
            found |= dotted_changes({k: x for k, x in value.items() if k != "kind"}, old, f"{within}{key}.")
        else:
            found[within + key] = value
    return found


def _is_index(key: str, current: Any) -> bool:
    return key.isdecimal() and isinstance(current, list)


def _child(table: Any, key: str) -> Any:
    return table.get(key) if isinstance(table, dict) else None


def nested(*tables: Mapping[str, Any]) -> Table:
    """Merge tables, later over earlier. `"task.steps" = 5` means what `task.steps = 5` does."""
    merged: Table = {}
    for table in tables:
        for dotted, value in table.items():
            key, _, rest = str(dotted).partition(".")
            value, old = {rest: value} if rest else value, merged.get(key)
            is_table = isinstance(value, Mapping)
            merged[key] = nested(old if isinstance(old, dict) else {}, value) if is_table else value
    return merged
