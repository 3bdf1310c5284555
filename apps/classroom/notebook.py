"""The app inside a notebook, around a model that the user built."""

from typing import Any

import reacton
from IPython.display import display

from ...model.experiments.experiment import Experiment
from ...model.running.clock import RoundsModel
from .lessons import Lesson, Script
from .page import Page
from .visit import Visit


class Classroom:
    """Shows `model` and plays that very object, so later cells can read it.

    Reset, or a setting that restarts the run, builds a new model of the same class with the same
    kind of agents. `self.model` is always the one on show.
    """

    def __init__(self, model: RoundsModel) -> None:
        def rebuild(experiment: Experiment) -> RoundsModel:
            options: dict[str, Any] = {"rounds_per_step": model.rounds_per_step}
            if model.agent_class is not model.stock_class:
                options[f"{model.stock_class.__name__.lower()}_class"] = model.agent_class
            return type(model)(experiment, **options)  # pyright: ignore

        experiment = model.experiment
        script = Script(title=type(model).__name__, question=experiment.description)
        lessons = {"model": Lesson("model", script, experiment)}
        self.visit = Visit(lessons, model=model, builder=rebuild)

    @property
    def model(self) -> RoundsModel:
        assert self.visit.run.model is not None
        return self.visit.run.model

    def _ipython_display_(self) -> None:
        # Solara's own way to display a component would report to its makers.
        display(reacton.render(Page(self.visit), handle_error=False)[0])
