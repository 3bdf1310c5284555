"""Lessons: a question, an experiment to try it on, and the explanation. Each is one TOML file."""

import re
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from pydantic import Field, ValidationError

from ...agents.errors import InputError
from ...agents.parts import Part, suggest
from ...data import FOLDER
from ...model.experiments.catalogue import bundled, parse
from ...model.experiments.experiment import Experiment, explained
from ...model.experiments.keys import flatten
from ...model.experiments.loading import Described, load
from ...model.sources import Source
from .controls import CONTROLS, SPEEDS


class Script(Part):
    """The keys of a lesson's file."""

    title: str
    question: str = ""
    setting: str = ""
    attempt: list[str] = Field(default=[])
    explanation: str = ""
    controls: list[str] = Field(default=[])
    speed: int = Field(default=20, ge=SPEEDS[0], le=SPEEDS[-1])
    axis: Literal["linear", "logarithmic"] | None = None
    experiment: str | dict[str, Any] = Field(default={})
    set: dict[str, Any] = Field(default={})


@dataclass(frozen=True, eq=False)
class Lesson:
    name: str
    script: Script
    source: Described = field(repr=False)
    folder: Path = Path()

    @property
    def teaches(self) -> bool:
        """False for an experiment that is only there to be explored."""
        return bool(self.script.attempt or self.script.explanation)

    @cached_property
    def experiment(self) -> Experiment:
        def beside(name: Any) -> Source:
            return Source.read(self.folder / name)

        opener = beside if isinstance(self.source, dict) else None
        loaded = load(self.source, flatten(self.script.set), opener)
        return loaded.updated({"replicas": 1, "seed": 1 if loaded.seed is None else loaded.seed})


def read_lesson(path: Path) -> Lesson:
    """A number before the file's name sets its place in the list, and is no part of its name."""
    try:
        script = Script.model_validate(parse(Source.read(path)))
    except ValidationError as error:
        raise InputError(f"{path.name}: {explained(error)}") from None
    if unknown := [key for key in script.controls if key not in CONTROLS]:
        hint = suggest(unknown[0], CONTROLS)
        raise InputError(f'{path.name}: controls: there is no control "{unknown[0]}". {hint}')
    source = script.experiment
    if isinstance(source, str) and (path.parent / source).is_file():
        source = path.parent / source
    return Lesson(re.sub(r"^\d+-", "", path.stem), script, source, path.parent)


def unscripted(name: str, source: Described, description: str = "") -> Lesson:
    return Lesson(name, Script(title=name, question=description), source)


def syllabus(experiment: str | None = None, folder: Path | None = None) -> dict[str, Lesson]:
    """All that a visitor can open, by name, with the one that opens first at the head."""
    found = []
    if folder is not None:
        found = [read_lesson(path) for path in sorted(folder.glob("*.toml"))]
        if not found:
            raise InputError(f"{folder} holds no lesson. A lesson is a file that ends in .toml.")
        for lesson in found:
            try:
                lesson.experiment.engine()
            except InputError as error:
                raise InputError(f"Lesson {lesson.name}: {error}") from None
    found += [read_lesson(path) for path in sorted((FOLDER / "lessons").glob("*.toml"))]
    for name, path in bundled().items():
        found.append(unscripted(name, path, parse(Source.read(path)).get("description", "")))
    if experiment is not None:
        named = [lesson for lesson in found if lesson.name == experiment]
        if not named or Path(experiment).is_file():
            loaded = load(experiment)
            named = [unscripted(Path(experiment).stem, loaded, loaded.description)]
        found.insert(0, named[0])
    lessons: dict[str, Lesson] = {}
    for lesson in found:
        lessons.setdefault(lesson.name, lesson)
    return lessons
