from typing import NamedTuple

import numpy as np

from netgames.agents import equation
from netgames.model.kernels import kernel


class Scaled(NamedTuple):
    factor: float

    @equation
    def amount(self, x):
        return self.factor * x


class Labelled(NamedTuple):
    amount: float
    label: str


def weigh(scaled, labelled, values):
    return scaled.amount(labelled.amount) * len(labelled.label) + values[1]


def test_a_record_may_hold_text_and_a_field_named_like_anothers_method():
    arguments = Scaled(2.0), Labelled(3.0, "five!"), np.array([0.0, 1.0])
    call = kernel(equation(weigh), *arguments)
    assert [call(*arguments) for _ in range(50)] == [31.0] * 50
