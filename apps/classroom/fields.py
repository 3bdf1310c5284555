"""Sliders, menus and boxes, as the data that browser/fields.vue shows."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from ...model.experiments.experiment import Experiment
from .controls import CONTROLS, Control, lookup, spell
from .drawing.sketch import number

type Field = dict[str, Any]


def slider(
    key: str, label: str, stops: Sequence[tuple[str, str]], value: str, **more: Any
) -> Field:
    """Each stop is the text that is sent and the text that is shown."""
    position = [sent for sent, _ in stops].index(value)
    return {"kind": "slider", "key": key, "label": label, "stops": stops, "value": position} | more


def scale(stops: Iterable[float], unit: str = "") -> list[tuple[str, str]]:
    return [(spell(stop), number(stop, 4) + unit) for stop in stops]


def menu(key: str, label: str, options: Mapping[str, str], value: str, **more: Any) -> Field:
    listed = list(options.items())
    return {"kind": "menu", "key": key, "label": label, "options": listed, "value": value} | more


def box(key: str, label: str, value: str, **more: Any) -> Field:
    return {"kind": "box", "key": key, "label": label, "value": value} | more


def fields_of(experiment: Experiment, keys: Iterable[str]) -> list[Field]:
    """The controls among `keys` that this experiment has, at their values in it."""
    controls = (CONTROLS[key] for key in keys)
    return [_field(c, lookup(experiment, c.key)) for c in controls if c.applies(experiment)]


def _field(control: Control, value: Any) -> Field:
    key, label = control.key, control.label
    more = {"symbol": control.symbol, "help": control.help, "restarts": not control.live}
    if control.options:
        options = {name: option["label"] for name, option in control.options.items()}
        options.setdefault(spell(value), f"As given ({spell(value)})")
        return menu(key, label, options, spell(value), **more)
    if not control.stops:
        return box(key, label, spell(value), **more)
    if isinstance(value, int | float):
        stops = scale(sorted({*control.stops, value}))
        spare = [("", control.unset)] if control.unset and not control.unset.isdecimal() else []
        return slider(key, label, [*spare, *stops], spell(value), **more)
    words = control.unset if value is None else "varies"
    return slider(key, label, [("", str(words)), *scale(control.stops)], "", **more)
