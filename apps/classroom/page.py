"""The page, as Solara components. Each Vue template only lays out the data that it is given."""

# pyright: reportPrivateImportUsage=false

from collections.abc import Callable
from typing import Any

import numpy as np
import reacton.core
import solara

from . import actions, panels, plots
from .controls import SPEEDS, spell
from .downloads import download
from .drawing.network import legend
from .fields import Field, fields_of, menu, restoring, scale, settings_of, slider
from .projector import Projector
from .visit import Visit

type Act = Callable[..., None]
"""Takes [name, value] and, for an upload, its buffers."""

_MOST_LISTED = 200
_FIRST_STEPS = "Press Play. Change anything under Settings, and click an agent to look inside it."


_projector = reacton.core.ComponentWidget(Projector)


def _template(name: str) -> Any:
    return solara.component_vue(f"browser/{name}.vue", vuetify=False)


@_template("bar")
def Bar(lessons: list, lesson: str, playing: bool, query: str, event_act: Act) -> None: ...
@_template("buttons")
def Buttons(buttons: list, look: str, event_act: Act) -> None: ...
@_template("fields")
def Fields(fields: list[Field], actions: int, event_act: Act) -> None: ...
@_template("lesson")
def LessonText(lesson: dict) -> None: ...
@_template("report")
def Report(blocks: list[panels.Block], event_act: Act) -> None: ...
@_template("share")
def Share(query: str, note: str, file: dict, event_fetch: Callable[[str], None]) -> None: ...
@_template("stage")
def Stage(legend: list, message: Any, waiting: bool, event_act: Act) -> None: ...
@_template("inspector")
def Inspection(found: dict, event_act: Act) -> None: ...
@_template("charts")
def Charts(charts: list) -> None: ...


def _box(look: str, *children: Any) -> solara.Element:
    return solara.v.Html(tag="div", class_=look, children=[c for c in children if c is not None])


@solara.component
def Page(visit: Visit) -> solara.Element:
    revision, revise = solara.use_state(0)
    done, count_action = solara.use_state(0)
    pulse = solara.use_reactive(0)
    solara.use_effect(lambda: visit.close, [visit])

    def act(request: list, buffers: list | None = None) -> None:
        name, value = request
        actions.act(visit, str(name), value, bytes(buffers[0]) if buffers else b"")
        count_action(lambda count: count + 1)

    def tell(everything: bool) -> None:
        revise(lambda count: count + 1) if everything else pulse.set(pulse.peek() + 1)

    def fields(*listed: Field) -> solara.Element:
        return Fields(fields=list(listed), actions=done, event_act=act)

    scene, served = visit.run.scene, visit.staff.shared
    speed = slider("speed", "Speed", scale(SPEEDS, " rounds/s"), spell(visit.speed))
    pin = {"action": ["pin", ""], "label": "Unpin" if visit.pinned else "Pin this run"}
    bar = _box(
        "ng-bar",
        Bar(
            lessons=_lesson_menu(visit),
            lesson=visit.lesson.name,
            playing=visit.playing,
            query=visit.query if served else "",
            event_act=act,
        ),
        _box("ng-speed", fields(speed)),
        _box("ng-round", _projector(visit=visit, revision=done, tell=tell)),
        Buttons(buttons=[pin], look="ng-pins", event_act=act),
    )
    tabs = [
        {"action": ["tab", tab], "label": tab, "pressed": tab == visit.tab}
        for tab in actions.TABS
        if tab != "Policy" or visit.base.model == "gradient-play"
    ]
    side = _box(
        "ng-side ng-card",
        Buttons(buttons=tabs, look="ng-tabs", event_act=act),
        _box("ng-panel ng-stack", *_panel(visit, fields, act, tell)).key(visit.tab),
    )
    rows = sorted({*range(min(len(scene.labels), _MOST_LISTED)), visit.chosen or 0})
    agents = {"": "nobody"} | {str(row): scene.labels[row][:30] for row in rows}
    heading = solara.v.Html(tag="h3", children=["This round's network"])
    choices = fields(
        menu("inspect", "Inspect", agents, spell(visit.chosen)),
        menu("axis", "Time axis", {axis: axis for axis in actions.AXES}, visit.axis),
    )
    stage = _box(
        "ng-stage ng-card",
        _box("ng-top ng-row ng-spread ng-wrap", heading, choices),
        Stage(
            legend=legend(scene),
            message=visit.message and visit.message._asdict(),
            waiting=visit.is_preparing,
            event_act=act,
        ),
        None if visit.chosen is None else Inspector(visit, (revision, done), pulse, act),
    )
    charts = Charts(charts=[{"title": c.title, "legend": c.legend()} for c in plots.charts(visit)])
    return _box("ng-root" + " ng-served" * served, _box("ng-page", bar, side, stage, charts))


def _lesson_menu(visit: Visit) -> list:
    lessons = [lesson for lesson in visit.lessons.values() if lesson.teaches]
    numbered = [(lesson.name, f"{n}. {lesson.script.title}") for n, lesson in enumerate(lessons, 1)]
    others = [(name, name) for name, lesson in visit.lessons.items() if not lesson.teaches]
    return [group for group in (("Lessons", numbered), ("Experiments", others)) if group[1]]


def _panel(visit: Visit, fields: Callable[..., Any], act: Act, tell: Callable) -> list[Any]:
    script, settings = visit.lesson.script, visit.run.settings
    match visit.tab:
        case "Lesson":
            text = script.model_dump(include={"title", "question", "setting", "attempt"})
            text["attempt"] = text["attempt"] or [_FIRST_STEPS]
            shown = fields_of(settings, script.controls)
            folded = [{"folded": script.explanation.split("\n\n")}] if script.explanation else []
            explanation = Report(blocks=folded, event_act=act).key(visit.lesson.name)
            return [LessonText(lesson=text), fields(*shown, *restoring(visit)), explanation]
        case "Settings":
            note = "A control marked ↺ starts the run again. The others act on it as it plays."
            return [Report(blocks=[{"note": note}], event_act=act), fields(*settings_of(visit))]
        case "Theory":
            return [Report(blocks=panels.assumptions(visit), event_act=act)]
        case "Policy":
            words = "The limit on the sum of the squared changes."
            budget = slider("budget", "Budget", scale(actions.BUDGETS), spell(visit.budget))
            report = Report(blocks=panels.policy(visit), event_act=act)
            asked = [budget | {"help": words}] if visit.theory.policy.answer else []
            return [report, fields(*asked)]
    return [Sharing(visit, visit.query if visit.staff.shared else "", tell)]


@solara.component
def Sharing(visit: Visit, query: str, tell: Callable[[bool], None]) -> solara.Element:
    file, offer = solara.use_state(dict[str, Any](count=0))

    def fetch(kind: str) -> None:
        with visit.reporting():
            name, content = download(visit, kind)
            offer({"count": file["count"] + 1, "name": name, "content": content})
        tell(True)

    note = "It restores the settings, and starts from round 0."
    if visit.base is not visit.lesson.experiment:
        note = "A link cannot carry an uploaded network. The experiment's download does."
    return Share(query=query, note=note, file=file, event_fetch=fetch)


@solara.component
def Inspector(visit: Visit, revision: tuple, pulse: solara.Reactive, act: Act) -> solara.Element:
    """A component of its own, so that a `pulse` renews its numbers and leaves the rest alone."""
    assert visit.chosen is not None
    _, contest, children = pulse.value, visit.run.contest, []
    if contest and contest.agent == visit.chosen:
        held = float(visit.run.scene.values()[contest.agent])
        stops = scale(sorted({*np.linspace(*contest.span, 101).tolist(), held}))
        field = slider("strategy", "Your strategy", stops, spell(held))
        children = [Fields(fields=[field], actions=revision[1], event_act=act)]
    found = {"name": "This agent cannot be shown."}
    with visit.reporting(), np.errstate(all="ignore"):
        found = panels.inspection(visit, visit.chosen)
    return _box("ng-inspector", Inspection(found=found, event_act=act), *children)
