"""Sliders, menus, boxes and buttons, as the data that browser/fields.vue shows."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby
from typing import Any

from ...model.experiments.experiment import Experiment
from . import limits
from .controls import CONTROLS, Control, lookup, spell
from .drawing.sketch import number
from .visit import Visit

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


def button(key: str, label: str, value: str = "", **more: Any) -> Field:
    return {"kind": "button", "key": key, "label": label, "value": value} | more


def restoring(visit: Visit) -> list[Field]:
    """The way back, once there is something to undo."""
    changed = visit.values or visit.upload
    return [button("lesson", "Restore the original settings", visit.lesson.name)] * bool(changed)


def settings_of(visit: Visit) -> list[Field]:
    """Every control that suits the run, under headings."""
    listed = []
    for section, keys in groupby(CONTROLS, lambda key: CONTROLS[key].section):
        if found := fields_of(visit.run.settings, keys) + _extras(visit, section):
            listed += [found[0] | {"heading": section}, *found[1:]]
    return listed + restoring(visit)


def _extras(visit: Visit, section: str) -> list[Field]:
    """What gradient play offers beside its settings."""
    if visit.base.model != "gradient-play":
        return []
    if section == "Network":
        formats = "An edge list or matrix (CSV, xlsx), GraphML, GEXF, GML, Pajek or MatrixMarket."
        upload = {"kind": "file", "key": "upload", "label": "Upload a network", "help": formats}
        words = 'Where the file leaves doubt, such as sheet = "2020", directed = true.'
        options = box("reading options", "Reading options", visit.reading_options, help=words)
        upload |= {"limit": limits.UPLOAD_BYTES, "restarts": True}
        return [upload, options] if visit.upload else [upload]
    if section == "Learning" and lookup(visit.run.settings, "steps.kind") != "constant":
        words = "They become as large as in round 0, and shrink again."
        return [button("restart steps", "Restart the steps", help=words)]
    return []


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
