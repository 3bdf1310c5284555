import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy import cos, cosh, exp, log, sin, sinh, sqrt

from netgames.agents.formulas import parse
from netgames.agents.formulas.convexity import is_convex

XY = {"x": None, "y": None}


@pytest.mark.parametrize(
    ("text", "slope"),
    [
        ("x^3/3 - y*x", lambda x, y: x**2 - y),
        ("x/(x + y)", lambda x, y: y / (x + y) ** 2),
        ("x^y + y^x", lambda x, y: y * x ** (y - 1) + y**x * log(y)),
        ("x^x", lambda x, y: x**x * (1 + log(x))),
        ("x*log(x) + log1p(x*y)", lambda x, y: log(x) + 1 + y / (1 + x * y)),
        ("sqrt(x*y) + exp(-x^2)", lambda x, y: sqrt(y / x) / 2 - 2 * x * exp(-(x**2))),
        ("sin(x)*cos(x) + tan(x/4)", lambda x, y: cos(2 * x) + 0.25 / cos(x / 4) ** 2),
        ("sinh(x) + 2*cosh(x) + tanh(x)", lambda x, y: cosh(x) + 2 * sinh(x) + cosh(x) ** -2),
        ("atan(x/y) + cos(x)", lambda x, y: y / (x**2 + y**2) - sin(x)),
        ("abs(x - y) + 2*max(x, y) + 8*min(y, x)", lambda x, y: np.where(x > y, 3, 7)),
        ("max(y, x) - 3*min(x, y)", lambda x, y: np.where(x > y, 1, -3)),
    ],
)
def test_gradients_match_closed_forms(text, slope):
    x, y = np.random.default_rng(1).uniform(0.1, 3, (2, 50))
    assert parse(text, XY).gradient("x")(x, y)[0] == pytest.approx(slope(x, y), rel=1e-12)


def test_vector_gradient_matches_its_closed_form():
    x, y = np.array([1.0, -2.0, 2.0]), np.array([0.5, 1.0, 3.0])
    formula = parse("norm(x) + log(sum(exp(x))) + dot(x, y) + x[0]*x[2]", {"x": 3, "y": 3})
    slope = x / 3 + exp(x) / exp(x).sum() + y + [2, 0, 1]
    assert formula.gradient("x")(x, y) == pytest.approx(slope, rel=1e-14)


@pytest.mark.parametrize(
    ("text", "value", "slope"),
    [("abs(x)", 0, 0), ("norm(x)", 0, 0), ("sqrt(x*y)", 0, 0), ("x*log(x)", 0, -np.inf)],
)
def test_kinks_and_edges_have_their_limits(text, value, slope):
    formula = parse(text, XY)
    assert (formula.value(0.0, 0.0), formula.gradient("x")(0.0, 0.0)[0]) == (value, slope)


@pytest.mark.parametrize(
    ("text", "degree"), [("exp(y)", 0), ("x*sin(y)/y", 1), ("(x + y)^2*x", 3), ("1/x", np.inf)]
)
def test_degrees(text, degree):
    assert parse(text, XY).degree("x") == degree


def _texts(unary, binary):
    def grow(inner):
        one = st.builds(str.format, st.sampled_from(unary), inner)
        return one | st.builds(str.format, st.sampled_from(binary), inner, inner)

    return st.recursive(st.sampled_from(["x", "y", "(x - y)", "(1 - 2*x)"]), grow, max_leaves=6)


SUMS = ["({} + {})", "({} - {})", "({} * {})"]


@given(_texts(["sin({})", "tanh({})", "({})**2", "exp(cos({}))", "1/(2 + sin({}))"], SUMS))
def test_gradients_match_the_complex_step(text):
    rise = eval(text, vars(np) | {"x": 0.3 + 1e-30j, "y": 0.7})
    slope = parse(text, XY).gradient("x")(0.3, 0.7)[0]
    assert slope == pytest.approx(np.imag(rise) * 1e30, rel=1e-9, abs=1e-12)


def _is_convex(formula):
    return is_convex(formula.term, formula.variables["x"], {})


@pytest.mark.parametrize(
    "text", ["x^4 - x*sin(y)", "x^2 - log(1 + x + y)", "x*log(x)", "max(abs(x), exp(x))", "x^1.5"]
)
def test_familiar_convex_costs_are_recognised(text):
    assert _is_convex(parse(text, XY))


BENDS = ["-{}", "exp({})", "abs({})", "({})^2", "({})^3", "({})^1.5", "sqrt(1 + {})", "log(2 + {})"]


@given(_texts(BENDS, [*SUMS, "max({}, {})", "min({}, {})"]), st.floats(-2, 2))
def test_a_proof_of_convexity_is_never_wrong(text, y):
    formula = parse(f"{text} + x", XY)
    values = formula.value(np.linspace(-2, 2, 81), y) + np.zeros(81)
    with np.errstate(all="ignore"):
        bent_down = np.diff(values, 2) < -1e-9 * (1 + np.abs(values[1:-1]))
    assert not (_is_convex(formula) and bent_down.any())
