"""The forms in which both models' theory gives its answers."""

import math
from collections.abc import Iterable, Mapping
from typing import Any, Literal, NamedTuple

import numpy as np

type Verdict = Literal["holds", "fails", "estimated only"]


class Assumption(NamedTuple):
    name: str
    """Such as "Assumption 3: strong monotonicity"."""
    verdict: Verdict
    value: float | None
    """The number behind the verdict."""
    detail: str
    """One plain sentence that says what the number is."""


class Curve(NamedTuple):
    """What theory says of one column of the series."""

    measure: str
    label: str
    """A few words for a legend."""
    kind: Literal["exact", "limit", "bound"]
    values: np.ndarray
    """One for each round that was asked about, and NaN where the result does not apply."""


def plain(value: Any) -> Any:
    """The value in JSON's own types, with None for any number that is not finite."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if value is None or isinstance(value, int | str):
        return value
    if hasattr(value, "_asdict"):
        value = value._asdict()
    if isinstance(value, Mapping):
        return {str(key): plain(entry) for key, entry in value.items()}
    return [plain(entry) for entry in value] if isinstance(value, Iterable) else str(value)
