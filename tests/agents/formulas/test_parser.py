import math
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from netgames.agents import InputError
from netgames.agents.formulas import names, parse

XY = {"x": None, "y": None}


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("x^2 + y**2", 13),
        ("-x^2", -4),
        ("x^y^2", 512),
        ("x^-1", 0.5),
        ("12/x/y", 2),
        ("x - y - 1", -2),
        ("2*-x + .5e1", 1),
        ("max(x, y, 1) - min(x, y)", 1),
        ("ln(x) + cos(pi)", math.log(2) - 1),
        ("(x +\n y) * 2", 10),
        ("x − y × 2 · 1", -4),
    ],
)
def test_precedence_is_that_of_arithmetic(text, value):
    assert parse(text, XY).value(2.0, 3.0) == pytest.approx(value, rel=1e-15)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("dot(x, y)", 11),
        ("norm(x)", 5),
        ("sum(a*x - y)", 11),
        ("mean(x) + x[1]*y[0]", 7.5),
        ("max(x) - min(y) + sum(max(x - 3.5, 0))", 3.5),
    ],
)
def test_vectors_work_by_component(text, value):
    formula = parse(text, {"x": 2, "y": 2, "a": None})
    assert formula.value(np.array([3.0, 4.0]), (1.0, 2.0), 2.0) == value


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("9**9**9", "too large"),
        ("x^9^9", "too large"),
        ("((x^9)^9)^9", "too large"),
        ("1e999*x", "too large"),
        ("exp(exp(9))", "too large"),
        ("x+" * 1000 + "x", "too long"),
        ("(" * 500 + "x" + ")" * 500, "too deep"),
        ("-" * 500 + "x", "too deep"),
        ("x^" * 500 + "x", "too deep"),
        ("x/(y - y)", "divides by zero"),
        ("x + sqrt(-1)", "not a real number"),
        ("open('notes')", 'unknown function "open"'),
        ("x.real", '"." is not allowed'),
        ("x if y else 1", "operator is missing"),
        ("x²", "Write x^2"),
        ("2x", "Write 2*x"),
        ("e^x", "Write exp(...)"),
        ("tanhh(x)", 'Did you mean "tanh"?'),
        ("x[1]", "from 0 to 0"),
        ("log(x, 2)", "one argument"),
        ("(x + y", 'expected ")" (at the end'),
        ("x + * y", "character 5"),
        ("", "expected a number"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_text_is_refused_with_its_cause(text, message):
    with pytest.raises(InputError, match=re.escape(message)):
        parse(text, XY)


@pytest.mark.parametrize(
    ("text", "message"),
    [("x*2", "gives 256 numbers"), ("dot(x, y)", "do not match"), ("sum(x*x)+" * 9 + "1", "long")],
)
def test_vectors_must_match_and_reduce_to_a_number(text, message):
    with pytest.raises(InputError, match=message):
        parse(text, {"x": 256, "y": 2})


def test_names_leave_out_functions():
    assert names("b*log(1 + s) + β") == {"b", "s", "β"}


WORDS = [*"xy+-*/^(),[]019.", "**", "log(", "max(", "norm(", "dot(", "exp(", "1e99", " "]


@given(st.lists(st.sampled_from(WORDS), max_size=12).map("".join) | st.text(max_size=12))
def test_any_text_is_a_formula_or_an_input_error(text):
    try:
        formula = parse(text, XY)
    except InputError as error:
        assert "near" in str(error)
    else:
        assert isinstance(formula.value(0.0, -1.0), float)
        assert isinstance(formula.gradient("x")(0.0, -1.0)[0], float)
