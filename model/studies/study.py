"""What a study asks for, from a study file, keyword arguments or both."""

import difflib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import Field, ValidationError, field_validator

from ...agents.errors import InputError
from ...agents.parts import Part
from ..experiments.catalogue import bundled, locate, parse
from ..experiments.experiment import Experiment, explained
from ..experiments.keys import assign, flatten
from ..experiments.loading import Described, load
from ..sources import Source
from .design import Sampling
from .values import MOST_POINTS

BUDGET = "budget"


class StudyFile(Part):
    """The keys of a study file."""

    description: str = ""
    experiment: Any = None
    """A bundled name, a path relative to this file, or the experiment's own tables."""
    set: dict[str, Any] = Field(default={})
    vary: dict[str, Any] = Field(default={})
    sample: Sampling | None = None
    samples: int = Field(default=64, ge=1, le=MOST_POINTS)
    paired: bool = True
    """Whether every point has the same seed, and so the same random numbers."""
    theory: bool = True
    policy: bool = False
    """Whether to answer the policy questions, for which `budget` can be varied like a key."""
    plot: list[str] = Field(default=[])

    @field_validator("set", "vary")
    @classmethod
    def _dotted(cls, table: dict[str, Any]) -> dict[str, Any]:
        return flatten(table)

    @classmethod
    def checked(cls, settings: Mapping[str, Any]) -> "StudyFile":
        try:
            return cls.model_validate(settings)
        except ValidationError as error:
            raise explained(error) from None


@dataclass(frozen=True)
class Study:
    """An experiment, and how it is varied."""

    experiment: Experiment
    options: StudyFile
    folders: Mapping[str, Path]
    """For each varied key, the folder that a path among its values is relative to."""


def read_study(
    described: Described,
    vary: Mapping[str, Any] | None = None,
    changes: Mapping[str, Any] | None = None,
    **options: Any,
) -> Study:
    """A study or an experiment, with further keys varied or set. An option of None is not given."""
    if not isinstance(vary, Mapping | None):
        raise InputError('vary: it must be a dict, such as {"rounds": [100, 200]}.')
    vary, changes = flatten(vary or {}), dict(changes or {})
    vary |= {key: list(values) for key, values in vary.items() if isinstance(values, Iterator)}
    if both := [key for key in vary if key in changes]:
        raise InputError(f"{both[0]}: it is both set and varied. Choose one.")
    written, folder = _written(described)
    inherited = {key: values for key, values in written.vary.items() if key not in changes}
    given = {name: value for name, value in options.items() if value is not None}
    merged = StudyFile.checked(written.given() | given | {"vary": inherited | vary})
    if not merged.vary:
        raise InputError(
            "Nothing is varied. Give a key and its values, such as --vary rounds=100,200 "
            '(vary={"rounds": [100, 200]} in Python).'
        )
    if "samples" in merged.given() and not merged.sample:
        raise InputError("samples: choose a sample too, sobol or latin-hypercube.")
    if "model" in merged.vary or ("seed" in merged.vary and not merged.paired):
        key = "model" if "model" in merged.vary else "seed"
        raise InputError(f"{key}: a study has one model, and an unpaired one chooses its seeds.")
    if BUDGET in merged.vary and not merged.policy:
        raise InputError("budget: it is spent on policy, so add --policy (policy=True in Python).")
    experiment = _experiment(written, folder, changes)
    if merged.policy and experiment.model != "gradient-play":
        raise InputError("policy: these questions are about gradient play, and not about teams.")
    return Study(
        experiment, merged, {key: Path() if key in vary else folder for key in merged.vary}
    )


def _written(described: Described) -> tuple[StudyFile, Path]:
    """The study file and its folder. An experiment stands for a study that varies nothing yet."""
    tables, folder = described, Path()
    if isinstance(described, str | Path):
        known = {} if Path(described).is_file() else bundled("studies")
        path = known.get(str(described).lower()) or _located(described, known)
        tables, folder = parse(Source.read(path)), path.parent
    if isinstance(tables, Mapping) and ("vary" in tables or "experiment" in tables):
        return StudyFile.checked(tables), folder
    return StudyFile(experiment=described), Path()


def _located(name: str | Path, studies: Mapping[str, Path]) -> Path:
    try:
        return locate(name)
    except InputError:
        if close := difflib.get_close_matches(str(name), studies, n=1, cutoff=0.8):
            raise InputError(f'There is no study "{name}". Did you mean "{close[0]}"?') from None
        raise


def _experiment(written: StudyFile, folder: Path, changes: Mapping[str, Any]) -> Experiment:
    """Each path is relative to the file that holds it, or else to the working folder."""
    experiment, home = written.experiment, folder
    if isinstance(experiment, str | Path):
        path = locate(folder / experiment if (folder / experiment).is_file() else experiment)
        experiment, home = parse(Source.read(path)), path.parent
    if written.set and isinstance(experiment, Mapping | None):
        experiment = assign(dict(experiment or {}), written.set)
    else:
        changes = {**written.set, **changes}
    folders = dict.fromkeys(map(str, written.set.values()), folder)
    folders |= {str(value): Path() for value in changes.values() if isinstance(value, str | Path)}

    def read(name: Any) -> Source:
        return Source.read(folders.get(str(name), home) / str(name).replace("\\", "/"))

    return load(experiment, changes, read)
