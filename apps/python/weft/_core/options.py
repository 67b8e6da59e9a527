"""Turns keyword arguments into options, which Weft then checks as it checks the command's."""

from __future__ import annotations

import os
from collections.abc import Collection, Mapping
from typing import Any

from weft._core.description import SCALAR, Option, ValueType, python_name

DEEPEST_NESTING = 32


def plain(value: Any, name: str, depth: int = 0) -> Any:
    """The value in the types that a config file has."""
    if value is None or isinstance(value, (bool, int, float, str)):
        return value
    if depth > DEEPEST_NESTING:
        raise ValueError(f"{name} is nested too deeply, or holds itself")
    if isinstance(value, (list, tuple, range)):
        return [plain(item, name, depth + 1) for item in value]
    if isinstance(value, Mapping):
        return {str(key): plain(item, name, depth + 1) for key, item in value.items()}
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    if hasattr(value, "tolist"):  # An array, or one of NumPy's numbers.
        return plain(value.tolist(), name, depth + 1)
    raise TypeError(f"{name} cannot be of the type {type(value).__name__}")


def spelt(value: Any) -> str:
    """The VALUE of KEY=VALUE. A text gets quotes if it would otherwise be read as something else."""
    from weft._gym_server.settings import value_of

    if isinstance(value, str):
        return value if value_of(value) == value else repr(value)
    return str(value).lower() if isinstance(value, bool) else str(value)


def with_declared_keys(value: Any, option: Option) -> Any:
    """Lets the keys of a table be spelt as in Python, and a dict stand for texts of KEY=VALUE."""
    if isinstance(value, list) and option.fields:
        return [with_declared_keys(item, option) for item in value]
    if not isinstance(value, dict):
        return value
    if option.type == ValueType.TEXT and option.length != SCALAR:
        return [f"{flag}={spelt(item)}" for flag, item in as_flags(value).items()]
    fields = {python_name(field.name): field for field in option.fields}
    table = {}
    for key, item in value.items():
        field = fields.get(python_name(key))
        table[field.name if field else key] = (
            with_declared_keys(item, field) if field else item
        )
    return table


def as_flags(keywords: Mapping[str, Any]) -> dict[str, Any]:
    """For keywords that no description is at hand for. `step.key` keeps its step's name."""
    flags = {}
    for keyword, value in keywords.items():
        step, dot, key = keyword.rpartition(".")
        is_sweep = keyword == "sweep" and isinstance(value, Mapping)
        flags[step + dot + key.rstrip("_").replace("_", "-")] = (
            as_flags(value) if is_sweep else plain(value, keyword)
        )
    return flags


def did_you_mean(word: str, known: Collection[str]) -> str:
    import difflib

    nearest = difflib.get_close_matches(word, known, n=1)
    return f"; did you mean '{nearest[0]}'?" if nearest else ""
