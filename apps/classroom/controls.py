"""The settings that a visitor can change. Nothing outside controls.toml can be set from a page."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from ...agents.errors import InputError
from ...agents.parts import Part
from ...model.experiments.events import Event
from ...model.experiments.experiment import Experiment
from ...model.experiments.keys import flatten
from . import limits

SPEEDS = (1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 2000, 5000)
"""In rounds a second."""

ABSENT = object()


def lookup(node: Any, key: str) -> Any:
    """The value of a dotted key, or `ABSENT`. A key for every team gives a list if they differ."""
    name, _, rest = key.partition(".")
    if isinstance(node, list):
        if name == "count":
            return len(node)
        if not name.isdecimal():
            found = [lookup(item, key) for item in node] or [ABSENT]
            alike = all(np.array_equal(value, found[0]) for value in found)
            return found[0] if alike else found
        node = node[int(name)] if int(name) < len(node) else ABSENT
    elif isinstance(node, Part) and name in type(node).model_fields:
        node = getattr(node, name)
    elif node is not None:
        return ABSENT
    if isinstance(node, np.ndarray) and node.ndim == 0:
        node = float(node)
    return lookup(node, rest) if rest else node


@dataclass(frozen=True)
class Control:
    """A slider if it has `stops`, a menu if it has `options`, and otherwise a box to type in."""

    key: str
    section: str
    label: str
    help: str = ""
    symbol: str = ""
    model: str | None = None
    stops: list[float] = field(default_factory=list)
    options: dict[str, dict[str, Any]] = field(default_factory=dict)
    """Each option's `label`, the `model` that has it, and other settings to `set` with it."""
    live: bool = False
    """Whether it acts on the running model, and does not restart it."""
    unset: str | None = None
    """What it means to have no value. Without this, such a setting has no control."""
    unless: list[str] = field(default_factory=list)
    """Settings that override this one if they are given."""

    def applies(self, experiment: Experiment) -> bool:
        value = lookup(experiment, self.key)
        others = (lookup(experiment, key) for key in self.unless)
        return (
            self.model in (None, experiment.model)
            and value is not ABSENT
            and (value is not None or self.unset is not None)
            and all(other is None or other is ABSENT for other in others)
        )

    def read(self, text: str) -> Any:
        """The value that a visitor's text stands for."""
        if len(text) > limits.TEXT:
            raise InputError(f"{self.label}: it can have up to {limits.TEXT} characters.")
        if self.options:
            if text not in self.options:
                raise InputError(f"{self.label}: choose from {', '.join(self.options)}.")
            return {"true": True, "false": False}.get(text, text)
        if self.key == "seed":
            if not text.strip().isdecimal():
                raise InputError("Seed: it must be a whole number, such as 7.")
            return int(text)
        if not self.stops:
            return text
        if text == "" and self.unset:
            return None
        try:
            value = type(self.stops[0])(text)
        except ValueError:
            value = np.nan
        if not self.stops[0] <= value <= self.stops[-1]:
            low, high = self.stops[0], self.stops[-1]
            raise InputError(f"{self.label}: it must be a number from {low:,g} to {high:,g}.")
        return value

    def changes(self, value: Any) -> dict[str, Any]:
        option = self.options.get(spell(value), {})
        return {self.key: value} | option.get("set", {})


def spell(value: Any) -> str:
    """A value as a page or a link has it."""
    if isinstance(value, bool):
        return str(value).lower()
    return "" if value is None else f"{value:.12g}" if isinstance(value, float) else str(value)


def _catalogue() -> dict[str, Control]:
    controls = {}
    text = Path(__file__).with_suffix(".toml").read_text(encoding="utf-8")
    for section, entries in tomllib.loads(text).items():
        for key, entry in entries.items():
            if "range" in entry:
                low, high, step = entry.pop("range")
                count = round((high - low) / step) + 1
                entry["stops"] = [round(low + n * step, 9) + 0 for n in range(count)]
            options = entry.get("options", {}).items()
            entry["options"] = {k: {"label": v} if isinstance(v, str) else v for k, v in options}
            controls[key] = Control(key, section, **entry)
    return controls


CONTROLS = _catalogue()


def with_values(base: Experiment, values: Mapping[str, Any]) -> tuple[Experiment, dict[str, Any]]:
    """The experiment with a visitor's values, and those of the values that have a place in it.

    Menus go first, since they decide which other settings exist. No file is ever opened.
    """
    experiment, used = base, {}
    if "teams.count" in values and CONTROLS["teams.count"].applies(base):
        teams, count = lookup(base, "teams"), values["teams.count"]
        newcomers = [teams[-1].given() | {"name": None}] * count
        experiment = base.updated({"teams": [*teams, *newcomers][:count]})
    menus = [key for key, control in CONTROLS.items() if control.options and key in values]
    for keys in (*([key] for key in menus), [key for key in values if key not in menus]):
        changes = {}
        for key in keys:
            if CONTROLS[key].applies(experiment):
                used[key] = values[key]
                if not np.array_equal(lookup(experiment, key), values[key]):
                    changes |= CONTROLS[key].changes(values[key])
        experiment = experiment.updated(changes)
    experiment = resized(experiment, _headcount(base), _headcount(experiment))
    events = [event for event in base.events if _still_fits(event, base, experiment)]
    return experiment.updated({"events": events} if len(events) < len(base.events) else {}), used


def _still_fits(event: Event, base: Experiment, experiment: Experiment) -> bool:
    """Not if it names agents who may be gone, or a setting of a part that has been replaced."""
    parts = {key.partition(".")[0] for key in event.set}
    if event.leave or event.rejoin or event.cut or event.add or event.hold or event.release:
        parts.add("network")
        if (_headcount(experiment) or 0) < (_headcount(base) or 0):
            return False
    return all(lookup(base, f"{p}.kind") == lookup(experiment, f"{p}.kind") for p in parts)


def _headcount(experiment: Experiment) -> int | None:
    """The number of agents, if the settings state it."""
    if experiment.model == "gradient-play":
        sizes = [lookup(experiment, "network.players")]
    else:
        sizes = [team.size for team in lookup(experiment, "teams")]
    return sum(sizes) if all(isinstance(size, int) for size in sizes) else None


def resized(experiment: Experiment, before: int | None, after: int | None) -> Experiment:
    """With each list that had an entry for every agent stretched to the new number of agents."""
    if not (before and after) or before == after:
        return experiment
    settings = {"start": experiment.start}
    for name in ("game", "participation", "strategies"):
        if (part := lookup(experiment, name)) is not ABSENT:
            settings |= flatten(part.given(), f"{name}.")
    rows = np.arange(after) * before // after
    listed = (key for key, value in settings.items() if np.shape(value)[:1] == (before,))
    return experiment.updated({key: np.asarray(settings[key])[rows] for key in listed})
