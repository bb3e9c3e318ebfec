"""How a stored experiment differs from the one at hand."""

from typing import Any

from rolecall.world.program import changed_parts

_SHOWN = 4


def _flat(value: Any, key: str = "") -> dict[str, Any]:
    is_tables = isinstance(value, list) and any(isinstance(item, dict) for item in value)
    if not isinstance(value, dict) and not is_tables:
        return {key[1:]: value}
    items = enumerate(value) if is_tables else value.items()
    return {path: leaf for name, item in items for path, leaf in _flat(item, f"{key}.{name}").items()}


def differences(old: dict[str, Any], new: dict[str, Any]) -> str:
    """In words, or empty if there are none. Both are as `Experiment.stored` gives them."""
    before, after = _flat(old), _flat(new)
    found = [
        f"{key} is {before.get(key, 'not set')} there and {after.get(key, 'not set')} here"
        for key in before | after
        if before.get(key) != after.get(key)
        and key not in ("format", "search.generations")
        and not key.startswith(("task_changes.", "own_parts."))
    ]
    # A setting can change what a function computes, so functions are blamed only when no setting is.
    functions = changed_parts(old.get("own_parts", {}), new.get("own_parts", {}))
    found = found or [f"the function {name}, or something that it reads, has changed" for name in functions]
    return "; ".join(found[:_SHOWN]) + f"; and {len(found) - _SHOWN} more" * (len(found) > _SHOWN)
