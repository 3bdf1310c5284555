import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from netgames.agents.errors import InputError
from netgames.model import Markov
from netgames.model.studies.design import Design


def values(given, whole=False, **options):
    return [point["k"] for point in Design({"k": given}, is_whole=lambda *_: whole, **options)]


@pytest.mark.parametrize(
    ("given", "wanted"),
    [
        ("0.2, .8", [0.2, 0.8]),
        ("0.1:0.5:5", [0.1, 0.2, 0.3, 0.4, 0.5]),
        ("-0.1:0.2:4", [-0.1, 0, 0.1, 0.2]),
        ("1e-3:1:4:log", [0.001, 0.01, 0.1, 1]),
        ("10:20:11", list(range(10, 21))),  # which TOML would read as a time of day
        ("0,3:1:3,1.0", [0, 3, 2, 1]),
        ("gradient,best-response,true", ["gradient", "best-response", True]),
        ("[1, 2],[3, 4]", [[1, 2], [3, 4]]),
        ('max(s, z),"a,b",{kind = "ring"}', ["max(s, z)", "a,b", {"kind": "ring"}]),
        ("C:/data/a.csv", ["C:/data/a.csv"]),
        (np.arange(3), [0, 1, 2]),
        ([Markov(mean_absence=3)], [{"kind": "markov", "mean_absence": 3}]),
        (0.5, [0.5]),
    ],
)
def test_values_are_read(given, wanted):
    assert values(given) == wanted


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ("", "missing"),
        ("1,,2", "missing"),
        ([], "no values"),
        ("0:1:0.1", "FIRST:LAST:COUNT"),
        ("0:1:1", "2 or more"),
        ("0:inf:3", "not a range"),
        ("0:1:5:log", "above 0"),
        ("0:1", "needs a count"),
        ("0:1:1000000000000", "limit"),
        ([object()], "cannot be a cell"),
    ],
)
def test_bad_values_name_the_key(given, words):
    with pytest.raises(InputError, match=f"^k: .*{words}"):
        values(given)


def test_whole_keys_are_rounded_and_not_repeated():
    assert values("1:10:7:log", whole=True) == [1, 2, 3, 5, 7, 10]


def test_the_last_key_of_a_grid_changes_fastest():
    points = [tuple(point.values()) for point in Design({"a": [1, 2], "b": "x,y"})]
    assert points == [(1, "x"), (1, "y"), (2, "x"), (2, "y")]


def test_a_grid_past_the_limit_is_refused_without_being_listed():
    with pytest.raises(InputError, match="number of points is 1,000,000,000"):
        Design(dict.fromkeys("abc", "0:1:1000"))


@given(st.integers(-50, 50), st.integers(1, 50), st.integers(2, 12))
def test_halving_the_spacing_keeps_every_point(first, span, count):
    ends = f"{first / 10}:{(first + span) / 10}"
    assert values(f"{ends}:{2 * count - 1}")[::2] == values(f"{ends}:{count}")


@given(st.sampled_from(["sobol", "latin-hypercube"]), st.integers(0, 1000))
def test_a_sample_has_one_point_in_each_stratum_of_each_key(sample, seed):
    points = list(Design({"a": "2:4", "b": "1:65536:log"}, sample, 16, seed))
    assert sorted(int(8 * (point["a"] - 2)) for point in points) == list(range(16))
    assert sorted(int(np.log2(point["b"])) for point in points) == list(range(16))


def test_a_sample_of_a_whole_key_reaches_both_ends_equally():
    design = Design({"a": "1:4", "b": "0:1"}, "sobol", 32, is_whole=lambda key, _: key == "a")
    assert np.bincount([point["a"] for point in design]).tolist() == [0, 8, 8, 8, 8]


def test_a_longer_sobol_sample_extends_a_shorter():
    assert values("0:1", sample="sobol", samples=20)[:5] == values("0:1", sample="sobol", samples=5)


def test_listed_values_each_get_the_same_sample():
    points = list(Design({"a": "0:1", "rule": "x,y"}, "latin-hypercube", 4))
    assert [point["rule"] for point in points] == list("xxxxyyyy")
    assert [point["a"] for point in points[:4]] == [point["a"] for point in points[4:]]
