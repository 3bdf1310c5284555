"""Dotted keys, such as `participation.probability` or `teams.0.step`.

They mean the same in `--set`, `--vary`, events, `batch_run` and `simulate`.
"""

import tomllib
from collections.abc import Mapping
from typing import Any

import numpy as np

from ...agents.errors import InputError
from ...agents.parts import Edited, Family, Part


def assign(settings: Any, changes: Mapping[str, Any]) -> dict[str, Any]:
    """A copy of `settings` with each dotted key set. The order of the changes does not matter."""
    result = _opened(settings)
    for key in sorted(changes, key=lambda key: (key.count("."), not key.endswith(".kind"))):
        result = _assigned(result, key.split("."), changes[key], key)
    return result


def flatten(table: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """Nested tables as dotted keys, since TOML reads an unquoted `game.benefit` as a table."""
    flat = {}
    for name, value in table.items():
        if isinstance(value, Mapping):
            flat |= flatten(value, f"{prefix}{name}.")
        else:
            flat[f"{prefix}{name}"] = value
    return flat


def parse_value(text: str) -> Any:
    """A value typed on the command line: TOML if it reads as such, else a number, else text."""
    try:
        return tomllib.loads(f"value = {text}")["value"]
    except (tomllib.TOMLDecodeError, RecursionError):
        try:
            return float(text)
        except ValueError:
            return {"true": True, "false": False}.get(text.strip().lower(), text.strip())


def parse_assignment(text: str) -> tuple[str, Any]:
    """The key and value of `KEY=VALUE`."""
    key, equals, value = text.partition("=")
    if not equals or not key.strip():
        raise InputError(f'"{text}" is not of the form KEY=VALUE, such as rounds=500.')
    return key.strip(), parse_value(value)


def _opened(node: Any) -> Any:
    """A shallow copy that can be changed."""
    if isinstance(node, Part):
        opened = Edited(node.given() | ({"kind": node.kind} if isinstance(node, Family) else {}))
        opened.origin = node
        return opened
    if isinstance(node, np.ndarray):
        return node.tolist()
    if isinstance(node, list | tuple):
        return list(node)
    return node.copy() if isinstance(node, dict) else node


def _assigned(node: Any, path: list[str], value: Any, key: str) -> Any:
    if not path:
        return value
    node, (name, *rest) = _opened(node), path
    if key == ".".join(["participation", *path]) and isinstance(node, int | float | list):
        node = {"probability": node}  # the shorthand
    if isinstance(node, list) and key == "teams.count":  # one table that has become a list
        if len(set(map(repr, node))) != 1:
            raise InputError(f"{key}: it needs teams that are all alike.")
        return {**_opened(node[0]), "count": value}
    if isinstance(node, list):
        if name.isdecimal() and int(name) < len(node):
            node[int(name)] = _assigned(node[int(name)], rest, value, key)
            return node
        if name.isdecimal() or not all(isinstance(item, Part | dict) for item in node):
            raise InputError(f'{key}: "{name}" must be a position from 0 to {len(node) - 1}.')
        # `teams.step` and `teams.*.step` both set every team's step.
        return [_assigned(item, rest if name == "*" else path, value, key) for item in node]
    if not isinstance(node, dict):
        node = {"kind": node} if isinstance(node, str) and "." not in node else _table(node, key)
    node = Edited(node)
    if path != ["kind"] or node.get("kind") != value:
        node.switched |= path == ["kind"]
        node.inherited.discard(name)
    default = None if node.switched else getattr(node.origin, name, None)
    earlier = node.get(name, default if isinstance(default, float | Part) else None)
    node[name] = _assigned(earlier, rest, value, key)
    return node


def _table(node: Any, key: str) -> dict[str, Any]:
    """The table that a plain value stands for."""
    if node is None:
        return {}
    if isinstance(node, int | float):
        return {"*": node}  # a per-player value, which is about to differ for one player
    return {"graph": node} if key.startswith("network.") else {"path": node}
