"""The forms in which both models' theory gives its answers."""

from typing import Literal, NamedTuple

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
