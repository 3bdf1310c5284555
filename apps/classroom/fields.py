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
    return list({spell(stop): number(stop, 4) + unit for stop in stops}.items())


def menu(key: str, label: str, options: Mapping[str, str], value: str, **more: Any) -> Field:
    listed = list(options.items())
    return {"kind": "menu", "key": key, "label": label, "options": listed, "value": value} | more


def box(key: str, label: str, value: str, **more: Any) -> Field:
    return {"kind": "box", "key": key, "label": label, "value": value} | more


def fields_of(experiment: Experiment, keys: Iterable[str]) -> list[Field]:
    """The controls among `keys` that this experiment has, at their values in it."""
    controls = (CONTROLS[key] for key in keys)
    return [_field(control, experiment) for control in controls if control.applies(experiment)]


def _field(control: Control, experiment: Experiment) -> Field:
    value = lookup(experiment, control.key)
    key, label = control.key, control.label
    more = {"symbol": control.symbol, "help": control.help, "restarts": not control.live}
    if control.options:
        options = {
            name: option["label"]
            for name, option in control.options.items()
            if option.get("model", experiment.model) == experiment.model
        }
        chosen = "varies" if isinstance(value, list) else spell(value) or str(control.unset)
        options.setdefault(chosen, f"As given ({chosen})")
        return menu(key, label, options, chosen, **more)
    if not control.stops:
        return box(key, label, spell(value), **more)
    if value is None and str(control.unset).isdecimal():
        value = int(str(control.unset))
    if isinstance(value, int | float):
        stops = scale(sorted({*control.stops, value}))
        spare = [("", control.unset)] if control.unset and not control.unset.isdecimal() else []
        return slider(key, label, [*spare, *stops], spell(value), **more)
    words = control.unset if value is None else "varies"
    return slider(key, label, [("", str(words)), *scale(control.stops)], "", **more)
