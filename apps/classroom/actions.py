"""What each button and control of the page does. All that a page sends is checked here."""

from typing import Any

import numpy as np

from ...agents.errors import InputError
from ...model.sources import Source
from . import limits
from .controls import SPEEDS
from .drawing.network import place
from .visit import Visit

TABS = ("Lesson", "Settings", "Theory", "Policy", "Share")
AXES = ("linear", "logarithmic")
BUDGETS = (0.01, 0.1, 0.5, 1.0, 2.0, 5.0, 10.0, 50.0, 100.0)

_LEAVE_THE_MESSAGE = ("tab", "pause", "speed", "axis", "click", "inspect")


def act(visit: Visit, name: str, value: Any = "", content: bytes = b"") -> None:
    """`name` is an action or a control's dotted key, and `content` an uploaded file."""
    if name not in _LEAVE_THE_MESSAGE:
        visit.message = None
    if name not in ("click", "inspect"):
        visit.linking = None
    with visit.reporting():
        _act(visit, name, value, content)


def _act(visit: Visit, name: str, value: Any, content: bytes) -> None:
    scene = visit.run.scene
    match name:
        case "play" | "step":
            if visit.has_diverged:
                raise InputError("This run has diverged. Change a setting, or press Reset.")
            if not (visit.can_play or visit.is_preparing):
                raise InputError("This run could not start. Change a setting, or press Reset.")
            visit.playing = name == "play"
            if name == "step":
                visit.step()
        case "pause":
            visit.playing = False
        case "reset":
            visit.reset()
        case "pin":
            visit.pin()
        case "dismiss":
            pass
        case "lesson":
            visit.open(str(value))
        case "speed":
            visit.speed = _one_of(SPEEDS, value)
        case "budget":
            visit.budget = _one_of(BUDGETS, value)
        case "tab":
            visit.tab = _one_of(TABS, value)
        case "axis":
            visit.axis = _one_of(AXES, value)
        case "click":
            visit.choose(place(scene, *visit.network_size).nearest(*map(float, value)))
        case "inspect":
            visit.choose(None if value == "" else _agent(visit, value))
        case "cut" | "add":
            visit.chosen, visit.linking = _agent(visit, value), name
        case "restart steps":
            visit.apply({"restart_steps": True, "label": "steps restart"})
        case "presence":
            visit.toggle_presence(_agent(visit, value))
        case "take over":
            agent = _agent(visit, value)
            visit.take_over(agent, float(scene.values()[agent]))
        case "strategy" if contest := visit.run.contest:
            visit.take_over(contest.agent, float(np.clip(float(value), *contest.span)))
        case "hand back":
            visit.hand_back()
        case "upload":
            if len(content) > limits.UPLOAD_BYTES:
                raise InputError(f"An upload can have up to {limits.UPLOAD_BYTES / 1e6:g} MB.")
            filename = str(value).replace("\\", "/").rpartition("/")[2][-80:].lstrip(".")
            visit.use_network(Source(filename or "network", content), visit.reading_options)
        case "reading options":
            visit.use_network(visit.upload, str(value))
        case _:
            visit.set(name, str(value))


def _one_of[T](choices: tuple[T, ...], value: Any) -> T:
    for choice in choices:
        if value == (choice if isinstance(choice, str) else f"{choice:g}"):
            return choice
    raise InputError(f"Choose from: {', '.join(map(str, choices))}.")


def _agent(visit: Visit, row: Any) -> int:
    if not (str(row).isdecimal() and int(row) < len(visit.run.scene.labels)):
        raise InputError("There is no such agent.")
    return int(row)
